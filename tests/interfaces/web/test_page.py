"""The page, against `waymoot up --demo`."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import check_look, go, opened
from tests.support.waiting import until
from waymoot.world.geo import spoken

SCRIPT = "<script>alert(1)</script>"


def names(http, **request):
    return [place["name"] for place in http.post("/api/recommendations", json=request).json()["places"]]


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
        page.get_by_label("Link, or an account's token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".card")).to_have_count(10)
        secrets = token, page.evaluate("localStorage['waymoot-session']")
        assert not any(secret in text for secret in secrets for text in (*page.urls, page.url, demo.output.read_text()))
        assert page.problems == []
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.close()
        page.problems = [text for text in page.problems if "401" not in text]  # to the map's call, if under way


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


def test_asking_by_map_and_fields_and_rating_by_keyboard(page, http):
    page.get_by_label("User").fill("noor")
    page.get_by_label("Local time").fill("2026-07-04T09:30")
    page.get_by_label("Weather").select_option("rainy")
    page.get_by_label("Mood").select_option("tired")
    page.locator(".map").click(position={"x": 300, "y": 30})
    at = list(map(float, page.get_by_label("Position").input_value().split(",")))
    before = names(http, user="noor", at=at, when="2026-07-04T09:30", weather="rainy", mood="tired")
    expect(page.locator(".card h3")).to_have_text(before)
    expect(page.locator(".card").first).to_contain_text(re.compile("open until.*People tend to"))
    expect(page.locator(".map .pin")).to_have_count(10)
    expect(page.locator(".map")).to_contain_text(re.compile(r"coloured by cluster.*\d+ k?m"))

    page.get_by_role("link", name="See the negotiation").focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name=before[0])).to_have_count(0)
    assert [row["rating"] for row in http.get("/api/ratings?user=noor").json()["items"]] == [4]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".card h3")).to_have_text(before)


def test_switching_a_voter_or_the_method_shows_what_changes(page, http):
    go(page, "Vote")
    winners = page.locator(".winners .name > :first-child")
    expect(page.locator(".ballot")).to_have_count(5)
    page.get_by_role("checkbox", name="RatAg").uncheck()
    expect(winners).to_have_text(names(http, user="ana", voters=["TrAg", "FrAg", "ClusterAg", "ContextAg"]))
    expect(page.locator(".ballot")).to_have_count(4)
    page.get_by_role("checkbox", name="RatAg").check()
    page.get_by_role("radio", name="paper").check()
    expect(winners).to_have_text(names(http, user="ana", method="paper"))
    expect(page.locator(".move").first).to_be_visible()
    expect(page.get_by_role("status").filter(has_text="dropped out")).to_be_visible()


def test_a_negotiation_is_followed_live_opened_found_and_linked_to(page, demo):
    go(page, "Negotiation")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    conversation = demo.json("ask", "--user", "zed", "-k", 4)["conversation"]
    expect(page.locator(".detail h2")).to_have_text("top 4 for zed")
    page.get_by_role("button", name=re.compile("TrAg to CorAg refuse")).click()
    expect(page.get_by_role("dialog")).to_contain_text(
        re.compile(f"fipa-contract-net.*{conversation}.*trusts nobody", re.S)
    )
    check_look(page)
    page.keyboard.press("Escape")
    page.get_by_label("Find a conversation").fill("for zed")
    expect(page.locator(".conversations a")).to_have_count(1)
    page.locator(".conversations a").click()
    demo.run("ask", "--user", "ana")
    page.reload()
    assert page.url.endswith(conversation)
    expect(page.locator(".detail h2")).to_have_text("top 4 for zed")


def test_an_agent_is_seen_to_go_missing_and_to_return(page, demo):
    pid, state = demo.pids()["TrAg"], page.locator(".agents li", has_text="TrAg")
    go(page, "Society")
    expect(state).to_contain_text("Ready")
    os.kill(pid, signal.SIGSTOP)
    try:
        expect(state).to_contain_text("Missing")
        go(page, "Vote")
        expect(page.locator(".panel", has_text="Did not vote")).to_contain_text(re.compile("TrAg.*Missing"))
        go(page, "Society")
    finally:
        os.kill(pid, signal.SIGCONT)
    expect(state).to_contain_text("Ready")


def test_markup_in_a_name_shows_as_that_text(page, http):
    http.put("/api/places/x", json={"name": SCRIPT, "lat": 0, "lon": 0}).raise_for_status()
    try:
        page.get_by_label("User").fill(SCRIPT)
        page.get_by_label("Position").fill("0, 0")
        page.keyboard.press("Enter")
        expect(page.locator(".card h3").first).to_have_text(SCRIPT)
        page.locator(".card").first.hover()
        expect(page.locator(".leaflet-tooltip", has_text=SCRIPT).first).to_be_visible()
        go(page, "Vote")
        expect(page.locator(".winners li").first).to_contain_text(SCRIPT)
        go(page, "Negotiation")
        expect(page.locator(".detail h2")).to_contain_text(SCRIPT)
    finally:
        http.delete("/api/places/x")


def test_a_failure_is_shown_and_can_be_tried_again(page):
    page.route("**/api/recommendations*", lambda route: route.fulfill(status=503, json={"error": "no CorAg"}), times=1)
    page.get_by_role("button", name="Ask").click()
    expect(page.get_by_role("alert")).to_contain_text("No CorAg")
    assert "503" in page.problems.pop()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".card")).to_have_count(10)


def amend(page, route, change):
    """Let `change` edit the JSON that the server sends."""

    def relay(call):
        body = call.fetch().json()
        change(body)
        call.fulfill(json=body)

    page.route(f"**/api/{route}?", relay)


def test_the_page_words_a_distance_as_a_reason_does(page):
    metres = [0, 4, 5, 15, 25, 145, 994, 995, 1049, 1050, 1150, 1250, 8350, 99_949, 99_950, 100_500, 4_752_500]
    kms = [each / 1000 for each in metres]
    shown = page.evaluate("async (kms) => kms.map((await import('./page/lib/format.js')).distance)", kms)
    assert shown == list(map(spoken, kms))
    assert (shown[3], shown[-1]) == ("20 m", "4,753 km")


def test_a_card_hides_no_reason_and_shows_no_stars_where_none_are_expected(page):
    reasons = [{"kind": "taste", "text": f"{n} people liked it", "users": [], "by": "RatAg"} for n in range(3, 8)]
    reasons.append({"kind": "friends-disliked", "text": "2 of your friends disliked it", "users": ["bo"], "by": "FrAg"})
    amend(page, "recommendations", lambda answer: answer["places"][0].update(rating=None, reasons=reasons))
    page.get_by_role("button", name="Ask").click()
    expect(page.locator(".card").first.locator(".reasons li")).to_contain_text([each["text"] for each in reasons])
    expect(page.locator(".card").first).not_to_contain_text("expected")


def test_weather_that_was_looked_up_links_to_open_meteo_and_stated_weather_does_not(page):
    credit = page.get_by_role("link", name="Weather data by Open-Meteo.com")
    amend(page, "recommendations", lambda answer: answer["situation"].update(weather="rainy"))
    for view in ("Vote", "Ask"):
        go(page, view)
        expect(credit).to_have_attribute("href", "https://open-meteo.com/")
        expect(page.get_by_role("link", name="CC BY 4.0")).to_be_visible()
        check_look(page)
    page.get_by_label("Weather").select_option("rainy")
    expect(credit).to_have_count(0)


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


def test_another_tab_follows_a_change_of_account(page, demo):
    demo.run("account", "add", "laptop", "--role", "person", "--user", "noor")
    try:
        other = page.context.new_page()
        other.goto(demo.run("link", "laptop").stdout.strip())
        expect(page.get_by_role("heading", name="10 places for noor")).to_be_visible()
        other.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.problems[:] = [problem for problem in page.problems if "401" not in problem]  # of a call under way
    finally:
        demo.run("account", "remove", "laptop")


def test_a_person_sees_only_their_own_view(demo, browser):
    demo.run("account", "add", "tablet", "--role", "person", "--user", "noor")
    try:
        with opened(browser, demo.run("link", "tablet").stdout.strip()) as page:
            expect(page.get_by_role("heading", name="10 places for noor")).to_be_visible()
            expect(page.get_by_label("User")).not_to_be_editable()
            expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Ask", "Vote"])
            go(page, "Vote")
            expect(page.locator(".winners li")).to_have_count(10)
            expect(page.locator(".ballot, [name=voter]")).to_have_count(0)
    finally:
        demo.run("account", "remove", "tablet")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_view_is_accessible_and_fits_the_screen(demo, browser, width, scheme):
    link = demo.run("link").stdout.strip()
    with opened(browser, link, viewport={"width": width, "height": 800}, color_scheme=scheme) as page:
        for view, sign in {
            "Ask": ".card",
            "Vote": ".ballot",
            "Negotiation": ".diagram",
            "Society": ".summaries li",
        }.items():
            go(page, view)
            expect(page.locator(sign).first).to_be_visible()
            check_look(page)
