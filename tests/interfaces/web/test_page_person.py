"""What a person can do on the page, and what a hurried hand and a bad connection do. In an invented town."""

import json
import re
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    PHONE,
    answered,
    check_look,
    check_map,
    check_words,
    excuse,
    go,
    opened,
    operators_client,
    persons_link,
    search,
    stand_at,
    tap,
)
from tests.support.osm import LAT, LON, node, small_town, way, write_pbf
from tests.support.processes import Society
from tests.support.waiting import until

pytestmark = pytest.mark.xdist_group("person")
MARKUP = "<img src=x onerror=alert(1)>"
LONG = ["Кофейня возле старого моста " * 4, "مقهى الجسر القديم في وسط المدينة", "東京駅前の長い名前の喫茶店", "W" * 90]
NUMBERS = count()


@pytest.fixture(scope="module")
def society(tmp_path_factory):
    """Far to the north, a gallery with hostile tags, and ten libraries with long names at one position."""
    folder = tmp_path_factory.mktemp("person")
    elements = [*small_town(), *way(30, MARKUP, (500.4, -9), (500.4, 9), highway="residential")]
    tags = {"tourism": "gallery", "addr__street": MARKUP}
    elements += [node(100, "Odd Gallery", 500, website="javascript:alert(1)", **tags)]
    elements += [node(101, "Plain Gallery", 500, 1, website="example.org/plain", **tags)]
    elements += [node(110 + n, f"{n} {LONG[n % 4]}", 900, amenity="library") for n in range(10)]
    society = Society(folder / "home")
    society.run("import", write_pbf(folder / "town.osm.pbf", elements))
    with society.up():
        yield society


@pytest.fixture(scope="module")
def http(society):
    with operators_client(society) as client:
        yield client


@pytest.fixture
def user():
    return f"person{next(NUMBERS)}"


@pytest.fixture
def rows(http, user):
    return lambda table: http.get(f"/api/{table}", params={"user": user}).json()["items"]


@pytest.fixture
def page(browser, society, http, user):
    """A new person's phone, which asks about lunch tomorrow. Nothing that it is left showing is for programmers."""
    with opened(browser, persons_link(society, http, user), **PHONE) as page:
        expect(page.locator(".card")).to_have_count(10)
        tap(page, "When")
        answered(page, lambda: tap(page, "Tomorrow at lunch"))
        yield page
        check_words(page)


def double_tap(page, element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_refused_position_says_what_to_do_and_a_street_a_place_or_a_tap_serves(page):
    search(page, "pizza near me")
    expect(page.get_by_role("alert")).to_contain_text("may not use your position")
    page.get_by_label("Street or place").fill("harbour")
    expect(page.locator(".found")).to_contain_text("No street or place here is called “harbour”")
    check_look(page)
    page.get_by_label("Street or place").fill("elm str")
    request, _ = answered(page, lambda: tap(page, "Elm Street"))
    assert request["at"][0] == pytest.approx(LAT - 0.0025)
    assert stand_at(page, "Oak Pizza")[0]["at"] == pytest.approx([LAT - 0.002, LON - 0.0025])
    request, _ = answered(page, lambda: page.locator(".map").tap(position={"x": 12, "y": 12}))
    assert request["at"] == pytest.approx([LAT, LON], abs=0.02)


def test_a_time_without_a_date_is_today_and_a_closed_town_offers_to_show_its_places(page):
    search(page, "pizza")
    tap(page, "When")
    request, _ = answered(page, lambda: page.get_by_label("Time", exact=True).fill("03:00"))
    assert request["when"] == "2026-07-04T03:00"
    expect(page.locator(".results")).to_contain_text("Everything that fits is closed")
    check_words(page)
    tap(page, "Show closed places")
    expect(page.locator(".card .closed")).to_have_count(5)


def test_filters_reach_the_request_and_one_that_nothing_meets_can_be_taken_back(page):
    stand_at(page, f"{LAT}, {LON}")
    tap(page, "Filters")
    answered(page, lambda: page.get_by_label("Within").select_option("0.3"))
    answered(page, lambda: page.get_by_label("Mood").select_option("tired"))
    request, _ = answered(page, page.get_by_label("Wi-Fi").check)
    assert (request["radius_km"], request["mood"], [*request["where"]]) == (0.3, "tired", ["internet_access"])
    check_words(page)
    tap(page, "Untick it")
    expect(page.locator(".card")).to_have_count(10)
    expect(page.get_by_label("Wi-Fi")).to_have_count(0)


def test_back_takes_back_a_search_or_an_objection_and_a_reload_keeps_them(page):
    stand_at(page, f"{LAT}, {LON}")
    _, pubs = search(page, "pub")
    _, nearer = answered(page, lambda: double_tap(page, page.locator(".card").last.get_by_text("Too far")))
    assert (nearer["conversation"], len(nearer["places"])) == (pubs["conversation"], 4)
    expect(page.get_by_role("button", name="Closer than")).to_have_count(1)
    page.reload()
    expect(page.locator(".card h3")).to_have_text([place["name"] for place in nearer["places"]])
    page.go_back()
    expect(page.locator(".card h3")).to_have_text([place["name"] for place in pubs["places"]])
    stand_at(page, "Elm Street")
    page.go_back()
    expect(page.get_by_role("searchbox", name="Search")).to_have_value("")
    expect(page.locator(".card")).to_have_count(10)
    expect(page.get_by_role("button", name="Where: Elm Street")).to_be_visible()
    assert [*page.evaluate("history.state")] == ["step"]


def test_more_like_this_and_more_places(page):
    tap(page, "More places")
    expect(page.locator(".card")).to_have_count(20)
    assert len(set(page.locator(".card h3").all_inner_texts())) == 20
    search(page, "Oak Pub")
    _, answer = answered(page, lambda: tap(page.locator(".card").first, "More like this"))
    assert answer["places"][0]["kind"] == "pub"


def test_double_taps_save_visit_and_dismiss_once_and_mine_takes_each_back(page, rows):
    first, second = page.locator(".card").nth(0), page.locator(".card").nth(1)
    names = page.locator(".card h3").all_inner_texts()
    for card, label in ((first, "Save"), (first, "I was here"), (second, "Not for me")):
        double_tap(page, card.get_by_role("button", name=label))
    until(lambda: len(rows("feedback")) == 2)
    assert ([row["kind"] for row in rows("feedback")], len(rows("checkins"))) == (["dismiss", "save"], 1)
    assert rows("ratings") == []
    expect(second).to_contain_text("will not be offered again")
    search(page, names[0])
    expect(first.locator("[aria-pressed=true]")).to_have_text(["Save", "I was here"])
    go(page, "Mine")
    tap(page.locator(".panel", has_text="Saved"), f"Remove {names[0]}")
    tap(page, f"Offer again {names[1]}")
    visits = page.locator(".panel", has=page.get_by_role("heading", name="Visits"))
    tap(visits, "Remove")
    until(lambda: rows("feedback") == rows("checkins") == [])
    tap(visits, "Undo")
    until(lambda: rows("checkins"))


def test_a_visit_whose_reply_is_lost_counts_once_and_no_connection_is_said_in_plain_words(page, rows):
    page.route("**/api/checkins?", lambda route: (route.fetch(), route.abort()), times=1)
    tap(page.locator(".card").first, "I was here")
    expect(page.locator("[aria-pressed=true]:not([aria-busy])")).to_have_text("I was here")
    assert len(rows("checkins")) == 1
    page.context.set_offline(True)
    tap(page, "Ask")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    check_words(page)
    page.context.set_offline(False)
    tap(page, "Try again")
    expect(page.locator(".card")).to_have_count(10)
    excuse(page, "ERR_FAILED", "ERR_INTERNET_DISCONNECTED")


def test_a_session_that_has_ended_leads_to_signing_in(page, http):
    token = page.evaluate("localStorage['waymoot-session']")
    http.delete("/api/session", headers={"Authorization": f"Bearer {token}"}).raise_for_status()
    page.evaluate("document.querySelector('[role=search]')?.requestSubmit()")
    expect(page.get_by_role("alert")).to_have_text("Your session has ended. Sign in again to go on.")
    check_look(page)
    excuse(page, "401")


def test_tastes_friends_and_trust_are_changed_in_mine_and_a_friend_can_be_taken_along(page, http, user, rows):
    http.post("/api/friends", json={"user": "bo", "friend": user, "pending": True}).raise_for_status()
    go(page, "Mine")
    page.get_by_label("A kind of place").fill("museum")
    page.keyboard.press("Enter")
    page.get_by_label("museum").select_option("Dislike")
    tap(page, "Accept")
    page.get_by_label("Your trust in bo").select_option("Trust well")
    page.get_by_label("Friends may take me along").check()
    page.get_by_label("A friend's name").fill("cy ")
    tap(page, "Ask to be friends")
    expect(page.locator(".rows li", has_text="cy")).to_contain_text("has not answered yet")
    assert (rows("tastes")[0]["likes"], rows("trust")[0]["degree"], rows("consents")[0]["groups"]) == (False, 4, True)
    check_look(page)
    check_words(page)

    go(page, "Ask")
    tap(page, "With friends")
    page.get_by_label("bo").check()
    tap(page, "Ask for us")
    expect(page.get_by_role("alert")).to_contain_text("You cannot take bo along")
    check_words(page)
    excuse(page, "403")
    http.post("/api/consents", json={"user": "bo", "groups": True}).raise_for_status()
    tap(page, "Try again")
    expect(page.get_by_role("heading", name="Places for the 2 of you")).to_be_visible()
    expect(page.locator(".cards")).not_to_contain_text("Museum")
    go(page, "Mine")
    tap(page, "Remove bo")
    tap(page, "End it")
    until(lambda: rows("trust") == [])
    go(page, "Ask")
    tap(page, "Just me")
    expect(page.get_by_role("heading", name="Places for you")).to_be_visible()
    excuse(page, "403")


def test_a_person_downloads_their_data_and_erases_it(page, http, user, rows):
    http.post("/api/ratings", json={"user": "bo", "place": "node/1", "rating": 1}).raise_for_status()
    tap(page.locator(".card").first, "4 stars")
    go(page, "Mine")
    expect(page.locator(".rows .stars")).to_have_count(1)
    with page.expect_download() as download:
        tap(page, "Download")
    tables = json.loads(download.value.path().read_text())
    assert [(row["user"], row["rating"]) for row in tables["ratings"]] == [(user, 4)]
    tap(page, "Erase…")
    check_look(page)
    tap(page, "Keep it")
    assert rows("ratings")
    tap(page, "Erase…")
    tap(page, "Erase everything")
    expect(page.get_by_role("alert")).to_contain_text("has been erased")
    assert rows("ratings") == []


def test_attributes_and_street_names_stay_text_and_a_link_is_only_ever_to_the_web(page):
    stand_at(page, f"{LAT + 0.5}, {LON}")
    tap(page, "Filters")
    answered(page, lambda: page.get_by_label("Within").select_option("1"))
    expect(page.locator(".card .ways .muted")).to_have_text([MARKUP] * 2)
    expect(page.locator(".label.street")).to_have_text(MARKUP)
    expect(page.get_by_role("link", name="Website")).to_have_attribute("href", "https://example.org/plain")
    assert set(page.locator("main a").evaluate_all("(all) => all.map((link) => link.protocol)")) <= {"http:", "https:"}


def test_after_a_wide_answer_the_map_fits_a_close_one_where_ten_pins_and_long_names_are_all_readable(page):
    scale = page.locator(".leaflet-control-scale-line")
    search(page, "gallery or library")
    expect(scale).to_have_text(re.compile(r"\d\d km"))
    stand_at(page, f"{LAT + 0.9}, {LON}")
    search(page, "library")
    expect(scale).to_have_text(re.compile(r"\d m"))
    expect(page.locator(".map .pin")).to_have_count(10)
    check_map(page)
    check_look(page)
    page.locator(".map .pin").nth(9).tap()
    expect(page.locator(".card").nth(9)).to_be_focused()


def test_a_position_a_rating_and_an_objection_by_keyboard_alone(page, rows):
    def reach(element):
        until(lambda: element.evaluate("(each) => each === document.activeElement") or page.keyboard.press("Tab"))

    search(page, "pub")
    reach(page.locator(".map"))
    answered(page, lambda: page.keyboard.press("Enter"))
    card = page.locator(".card").first
    reach(card.get_by_role("button", name="1 star"))
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert until(lambda: rows("ratings"))[0]["rating"] == 3
    reach(card.get_by_role("button", name="Not for me"))
    page.keyboard.press("Enter")
    expect(card.get_by_role("button", name="Undo").last).to_be_focused()
    page.keyboard.press("Tab")
    request, _ = answered(page, lambda: page.keyboard.press("Enter"))
    assert request["objections"][0]["because"] == "kind"
