"""Signing in to the page, and what holds for all its views. Against `waymoot up --demo`."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, amend, check_look, excuse, go, opened, tap
from tests.support.waiting import until
from waymoot.world.geo import spoken

SCRIPT = "<script>alert(1)</script>"


def test_http_and_ask_give_the_same_answers(demo, http):
    where = {"at": [35.92, 0.12], "when": "2026-07-04T18:30", "weather": "Rain", "ballots": True}
    requests = [{"user": u, "method": m} | w for u in ("ana", "sam") for m in ("tuned", "paper") for w in ({}, where)]
    singly = [http.post("/api/recommendations", json=request).json() for request in requests]
    batched = http.post("/api/recommendations/batch", json=requests).json()
    by_ask, *by_http = (
        [a | {"conversation": ""} for a in answers] for answers in (demo.ask_batch(requests), singly, batched)
    )
    assert by_http == [by_ask, by_ask]


def test_the_link_that_up_prints_signs_in_once_and_no_token_is_in_a_url_or_the_output(demo, http, browser):
    link = until(lambda: re.search(r"http://\S+#code=\S+", demo.output.read_text()))[0]
    assert http.post("/api/session", json={"code": link.partition("=")[2]}).json()["token"]
    with opened(browser, link) as page:
        expect(page.get_by_role("alert")).to_contain_text("used or expired")
        assert "401" in page.problems.pop()
        check_look(page)
        token = http.headers["authorization"].split()[1]
        page.get_by_label("Your link").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".card")).to_have_count(10)
        secrets = token, page.evaluate("localStorage['waymoot-session']")
        assert not any(secret in text for secret in secrets for text in (*page.urls, page.url, demo.output.read_text()))
        assert page.problems == []
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.close()
        excuse(page, "401")  # to the map's call, if under way


def test_a_used_link_says_who_is_still_signed_in_until_that_is_dismissed(page, demo, http):
    link = demo.run("link").stdout.strip()
    http.post("/api/session", json={"code": link.partition("=")[2]}).raise_for_status()
    page.goto(link)
    message = re.compile("still operator.*used or expired")
    expect(page.get_by_role("alert")).to_contain_text(message)
    assert "401" in page.problems.pop()
    go(page, "Vote")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text(message)
    check_look(page)
    page.get_by_role("button", name="Dismiss").click()
    page.reload()
    expect(page.locator(".winners li")).to_have_count(10)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_markup_in_a_name_shows_as_that_text(page, http):
    http.put("/api/places/x", json={"name": SCRIPT, "lat": 0, "lon": 0}).raise_for_status()
    try:
        page.get_by_label("User").fill(SCRIPT)
        tap(page, "Where")
        page.get_by_label("Street or place").fill("0, 0")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=f"Places for {SCRIPT}")).to_be_visible()
        expect(page.locator(".card h3").first).to_have_text(SCRIPT)
        expect(page.locator(".label", has_text=SCRIPT)).to_be_visible()
        go(page, "Mine")
        expect(page.locator("h1")).to_contain_text(SCRIPT)
        go(page, "Vote")
        expect(page.locator(".winners li").first).to_contain_text(SCRIPT)
        go(page, "Negotiation")
        expect(page.locator(".detail h2")).to_contain_text(SCRIPT)
    finally:
        http.delete("/api/places/x")


def test_the_page_words_a_distance_as_a_reason_does(page):
    metres = [0, 4, 5, 15, 25, 145, 994, 995, 1049, 1050, 1150, 1250, 8350, 99_949, 99_950, 100_500, 4_752_500]
    kms = [each / 1000 for each in metres]
    shown = page.evaluate("async (kms) => kms.map((await import('./page/lib/format.js')).distance)", kms)
    assert shown == list(map(spoken, kms))
    assert (shown[3], shown[-1]) == ("20 m", "4,753 km")


@pytest.mark.parametrize(
    ("typed", "position"),
    [
        ("35.92, 0.12", [35.92, 0.12]),
        ("35.92°N 0.12°E", [35.92, 0.12]),
        ("0.12 W, 35.92 S", [-35.92, -0.12]),
        ("35°30'N 0°6'W", [35.5, -0.1]),
        ("geo:-35.92,0.12", [-35.92, 0.12]),
        ("95, 0", None),
        ("harbour", None),
    ],
)
def test_a_position_is_read_as_people_type_it(browser, link, typed, position):
    with opened(browser, link.partition("#")[0]) as page:
        read = "async (text) => (await import('./page/lib/position.js')).readPosition(text)"
        assert page.evaluate(read, typed) == position


def test_a_card_hides_no_warning_and_shows_no_stars_where_none_are_expected(page):
    reasons = [{"kind": "taste", "text": f"{n} people liked it", "users": [], "by": "RatAg"} for n in range(3, 8)]
    reasons.append({"kind": "friends-disliked", "text": "2 of your friends disliked it", "users": ["bo"], "by": "FrAg"})
    amend(page, "recommendations", lambda answer: answer["places"][0].update(rating=None, reasons=reasons))
    tap(page, "Ask")
    shown = [each["text"] for each in (*reasons[:3], reasons[-1])]
    expect(page.locator(".card").first.locator(".why li")).to_contain_text(shown)
    expect(page.locator(".card").first).not_to_contain_text("expected")


def test_the_maps_credit_stays_text_and_links_to_the_copyright_page_of_openstreetmap(page):
    tiles = {"url": "page/icon.svg?{z}/{x}/{y}", "credit": f"{SCRIPT} © OpenStreetMap contributors"}
    amend(page, "session", lambda session: session.update(tiles=tiles))
    page.reload()
    corner = page.locator(".leaflet-control-attribution")
    expect(corner).to_contain_text(tiles["credit"])
    expect(corner.get_by_role("link")).to_have_attribute("href", "https://www.openstreetmap.org/copyright")
    check_look(page)

    worded = "async (tiles) => (await import('./page/lib/credits.js')).tileCredit(tiles).textContent"
    assert page.evaluate(worded, {"url": "https://tiles.example/{z}", "credit": "Ours"}) == "Ours"
    assert "OpenStreetMap" in page.evaluate(worded, {"url": "https://tile.openstreetmap.org/{z}", "credit": "Ours"})


def test_another_tab_follows_a_change_of_account_and_signs_out_too(page, demo):
    demo.run("account", "add", "laptop", "--role", "person", "--user", "noor")
    try:
        other, printed = page.context.new_page(), demo.run("link", "laptop")
        assert "▄" in printed.stderr and "A phone cannot reach this address" in printed.stderr
        other.goto(printed.stdout.strip())
        expect(page.get_by_role("heading", name="Places for you")).to_be_visible()
        expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Ask", "Mine"])
        expect(page.get_by_label("User")).to_have_count(0)
        tap(other, "Sign out")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        expect(page.locator(".card")).to_have_count(0)
        page.close()
        excuse(page, "401")  # to a call under way
    finally:
        demo.run("account", "remove", "laptop")


@pytest.mark.parametrize(("size", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_every_view_is_accessible_and_fits_the_screen(browser, link, size, scheme):
    signs = {"Ask": ".card", "Mine": ".stars", "Vote": ".ballot", "Negotiation": ".diagram", "Society": ".summaries li"}
    with opened(browser, link, color_scheme=scheme, **size) as page:
        for chip in ("Where", "When", "Filters", "With friends"):
            tap(page, chip)
            check_look(page)
        for view, sign in signs.items():
            go(page, view)
            expect(page.locator(sign).first).to_be_visible()
            check_look(page)
