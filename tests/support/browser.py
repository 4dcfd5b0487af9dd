"""The page in a real Chromium, watched for errors and for requests to other hosts."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import ROOT
from tests.support.waiting import PATIENCE_S

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
expect.set_options(timeout=1000 * PATIENCE_S)


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)
    if not (program and AXE.exists()):
        pytest.skip("it needs Chromium on PATH, and `npm ci`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def opened(browser, link, **options):
    """`page.problems` must be empty when the block ends."""
    with browser.new_context(reduced_motion="reduce", **options) as context:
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
        assert [url for url in page.urls if not url.startswith((site, "data:"))] == []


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
