"""The page in a real browser, watched for errors and for requests to other hosts."""

import re
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import combinations

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from agents.common.enrolment import enrol
from ontology.accounts import Role
from tests.support.processes import ROOT
from tests.support.waiting import HTTP_OPTIONS, PATIENCE_S
from waymoot.store.database import Store

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PROGRAMS = {"chromium": ("chromium", "google-chrome", "chromium-browser"), "firefox": ("firefox-esr",)}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
NOON = datetime(2026, 7, 4, 12, 30, tzinfo=UTC)
"""The browser's clock starts here, so that places are open whenever the tests run."""
FOR_PROGRAMMERS = re.compile(r"\w+_\w+|`|Authorization|waymoot \w+|\wAg\b|LatLng|undefined|NaN|null|\[object")
expect.set_options(timeout=1000 * PATIENCE_S)


@contextmanager
def launched(name="chromium"):
    program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if not (program and AXE.exists()):
        pytest.skip(f"it needs {PROGRAMS[name][0]} on PATH, and `npm ci`")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None  # a stock Firefox, driven by WebDriver BiDi
        with getattr(playwright, name).launch(executable_path=program, channel=channel) as browser:
            yield browser


def operators_client(society):
    web = society.json("status")["web"]
    return httpx.Client(base_url=web["url"], headers={"Authorization": f"Bearer {web['token']}"}, **HTTP_OPTIONS)


def link_of(http, token=None):
    """A link with a token for its code, as `waymoot link` takes a second."""
    return f"{str(http.base_url).rstrip('/')}/#code={token or http.headers['authorization'].split()[1]}"


def persons_link(society, http, user):
    return link_of(http, enrol(society.home, Store.open(society.home), user, Role.PERSON, user).token)


@contextmanager
def opened(browser, link, may_load=(), **options):
    """`page.problems` must be empty when the block ends."""
    with browser.new_context(reduced_motion="reduce", timezone_id="UTC", **options) as context:
        context.clock.set_system_time(NOON)
        page, site = context.new_page(), link.partition("#")[0]
        page.set_default_timeout(1000 * PATIENCE_S)
        page.problems, page.urls = [], []
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("dialog", lambda dialog: (page.problems.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: page.urls.append(request.url))
        page.goto(link)
        yield page
        assert page.problems == [], page.problems
        assert [url for url in page.urls if not url.startswith((site, "data:", "blob:", *may_load))] == []


def check_look(page):
    """axe finds nothing serious, and nothing is wider than the screen."""
    expect(page.locator("[aria-busy], .loading")).to_have_count(0)
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run()")
    assert len(found["passes"]) > 10
    serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def go(page, view):
    page.get_by_role("navigation").get_by_text(view).click()


def check_words(page):
    """Nothing on the screen names a field, a header, a command or an agent."""
    assert FOR_PROGRAMMERS.findall(page.locator("body").inner_text()) == []


def check_map(page):
    """No two of its labels and pins meet."""
    boxes = page.locator(".map :is(.label, .pin)").evaluate_all(
        "(all) => all.map((each) => ({ text: each.textContent, ...each.getBoundingClientRect().toJSON() }))"
    )
    meeting = [
        (one["text"], other["text"])
        for one, other in combinations(boxes, 2)
        if min(one["right"], other["right"]) - max(one["left"], other["left"]) > 0.5
        and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 0.5
    ]
    assert meeting == []


def tap(within, name, exact=False):
    within.get_by_role("button", name=name, exact=exact).click()


def answered(page, act):
    """Do something that asks the society, and wait for the new cards. Gives the request and the answer."""
    with page.expect_response("**/api/recommendations?") as waiting:
        act()
    expect(page.locator(".results[aria-busy]")).to_have_count(0)
    return waiting.value.request.post_data_json, waiting.value.json()


def search(page, text):
    page.get_by_role("searchbox", name="Search").fill(text)
    return answered(page, lambda: page.keyboard.press("Enter"))


def stand_at(page, where):
    tap(page, "Where")
    page.get_by_label("Street or place").fill(where)
    return answered(page, lambda: page.keyboard.press("Enter"))


def amend(page, route, change):
    """Let `change` edit the JSON that the server sends."""

    def relay(call):
        body = call.fetch().json()
        change(body)
        call.fulfill(json=body)

    page.route(f"**/api/{route}?", relay)


def excuse(page, *words):
    """Browsers report every failed call as an error in the console. Some are expected."""
    page.problems[:] = [problem for problem in page.problems if not any(word in problem for word in words)]
