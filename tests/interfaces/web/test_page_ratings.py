"""Rating places on the page, and undoing it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, check_look, excuse, go, opened, tap
from tests.support.waiting import until

EARLIER = {"rating": 2, "time": "2024-03-05T13:10", "weather": "snowy", "mood": "happy", "temperature": -3.5}


@pytest.fixture
def rows(http):
    """The ratings of a user who is new to the demo, without their `seq`."""

    def read(user="wren"):
        return [row | {"seq": None} for row in http.get("/api/ratings", params={"user": user}).json()["items"]]

    yield read
    for row in read():
        http.delete("/api/ratings", params={"user": "wren", "place": row["place"]}).raise_for_status()


@pytest.fixture
def phone(browser, link):
    with opened(browser, link, **PHONE) as page:
        yield page


def ask_as(page, typed, user="wren"):
    """Type a user's name and ask. Returns the answer's first place."""
    page.get_by_label("User").fill(typed)
    with page.expect_response(lambda response: user in (response.request.post_data or "")) as answered:
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=f"Places for {user}")).to_be_visible()
    expect(page.locator(".results[aria-busy]")).to_have_count(0)
    return answered.value.json()["places"][0]


def star(within, value):
    return within.get_by_role("button", name=f"{value} star")


def give(within, value):
    star(within, value).click()
    expect(star(within, value)).to_have_attribute("aria-pressed", "true")


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def undo(page):
    page.locator(".notice").get_by_role("button", name="Undo").click()
    expect(page.locator(".notice.done")).to_contain_text(re.compile("again|taken back"))


def test_taps_on_one_spot_rate_one_place_with_the_last_however_late_it_comes(phone, rows):
    place, card = ask_as(phone, "wren"), phone.locator(".card").first
    card.scroll_into_view_if_needed()
    spots = {value: middle(star(card, value)) for value in (1, 3, 5)}
    for values in ([3, 3], [1, 5], [1]):
        for value in values:
            phone.touchscreen.tap(*spots[value])
        expect(star(card, values[-1])).to_have_attribute("aria-pressed", "true")
        assert [(row["place"], row["rating"]) for row in rows()] == [(place["id"], values[-1])]
        assert {value: middle(star(card, value)) for value in spots} == spots
    check_look(phone)


def test_a_slow_first_write_does_not_overtake_the_second_and_one_undo_takes_back_both(page, rows):
    ask_as(page, "wren")
    card, held = page.locator(".card").first, []
    page.clock.set_fixed_time("2026-07-04T12:00:00")
    page.route("**/api/ratings?", lambda route: held.append(route), times=1)
    star(card, 1).click()
    star(card, 5).click()
    until(lambda: page.title() and held)[0].continue_()
    expect(star(card, 5)).to_have_attribute("aria-pressed", "true")
    assert [row["rating"] for row in rows()] == [5]
    card.get_by_role("button", name="Undo").dblclick()
    expect(card.locator("[aria-pressed=true]")).to_have_count(0)
    assert rows() == []


def test_a_rated_place_stays_until_the_next_question(page, rows):
    name = ask_as(page, "wren")["name"]
    give(page.locator(".card").first, 4)
    expect(page.locator(".card h3").first).to_have_text(name)
    tap(page, "Ask")
    expect(page.get_by_role("heading", name=name, exact=True)).to_have_count(0)
    expect(page.locator(".notice.done")).to_contain_text(f"You gave {name} 4 stars.")


def test_undo_restores_the_earlier_rating_whole_after_another_mood_view_and_a_reload(page, http, rows):
    place = ask_as(page, "wren")
    http.post("/api/ratings", json={"user": "wren", "place": place["id"]} | EARLIER).raise_for_status()
    before = rows()
    give(page.locator(".card").first, 5)
    tap(page, "Filters")
    page.get_by_label("Mood").select_option("tired")
    go(page, "Vote")
    go(page, "Ask")
    page.reload()
    expect(page.locator(".notice.done")).to_contain_text("5 stars, in place of 2")
    undo(page)
    assert rows() == before


def test_a_rating_shows_that_it_is_busy_and_counts_once_though_its_reply_is_lost(page, rows):
    ask_as(page, "wren")
    card, held = page.locator(".card").first, []
    page.route("**/api/ratings?", lambda route: held.append(route), times=1)
    star(card, 4).click()
    expect(card.get_by_role("status")).to_have_text("Saving…")
    call = until(lambda: page.title() and held)[0]
    call.fetch()
    call.abort()
    expect(star(card, 4)).to_have_attribute("aria-pressed", "true")
    excuse(page, "ERR_FAILED")
    assert [row["rating"] for row in rows()] == [4]
    tap(card, "Undo")
    expect(card.locator("[aria-pressed=true]")).to_have_count(0)
    assert rows() == []


def test_undo_goes_back_one_change_at_a_time(page, rows):
    ask_as(page, "wren")
    card = page.locator(".card").first
    for minute, value in enumerate((4, 2)):
        page.clock.set_fixed_time(f"2026-07-04T12:0{minute}:00")
        give(card, value)
    card.get_by_role("button", name="Undo").click()
    expect(star(card, 4)).to_have_attribute("aria-pressed", "true")
    assert [row["rating"] for row in rows()] == [4]
    card.get_by_role("button", name="Undo").click()
    expect(card.locator("[aria-pressed=true]")).to_have_count(0)
    assert rows() == []


def test_an_undo_that_fails_halfway_can_be_tried_again(page, http, rows):
    place = ask_as(page, "wren")
    http.post("/api/ratings", json={"user": "wren", "place": place["id"]} | EARLIER).raise_for_status()
    before = rows()
    give(page.locator(".card").first, 5)
    page.reload()
    away = {"status": 503, "json": {"error": "no ContextAg"}}
    page.route("**/api/ratings?", lambda route: route.fulfill(**away), times=1)
    tap(page.locator(".latest"), "Undo")
    expect(page.locator(".toast")).to_contain_text("cannot answer just now")
    assert "503" in page.problems.pop()
    page.reload()
    undo(page)
    assert rows() == before


def test_undo_after_a_refused_change_leaves_the_rating_that_stands(page, http, rows):
    place = ask_as(page, "wren")
    http.post("/api/ratings", json={"user": "wren", "place": place["id"]} | EARLIER).raise_for_status()
    before = rows()
    page.route("**/api/ratings?", lambda route: route.fulfill(status=404, json={"error": "there is no such place"}))
    star(page.locator(".card").first, 5).click()
    expect(page.locator(".toast")).to_contain_text("no such place")
    assert "404" in page.problems.pop()
    page.reload()
    undo(page)
    assert rows() == before


def test_undo_leaves_a_rating_that_was_since_changed_elsewhere(page, http, rows):
    place, card = ask_as(page, "wren"), page.locator(".card").first
    give(card, 5)
    http.post("/api/ratings", json={"user": "wren", "place": place["id"], "rating": 3}).raise_for_status()
    card.get_by_role("button", name="Undo").click()
    expect(page.locator(".toast")).to_contain_text("changed elsewhere")
    assert [row["rating"] for row in rows()] == [3]


def test_a_rating_from_another_day_can_be_found_removed_and_brought_back(phone, http, rows):
    oldest, *others = http.get("/api/places?limit=11").json()["items"]
    for place in (oldest, *others):
        http.post("/api/ratings", json={"user": "wren", "place": place["id"]} | EARLIER).raise_for_status()
    *_, before = rows()
    ask_as(phone, "wren")
    go(phone, "Mine")
    phone.get_by_role("button", name="Older").tap()
    expect(phone.locator(".rows .stars")).to_have_count(11)
    row = phone.locator(".rows li:has(.stars)").last
    expect(row).to_contain_text(oldest["name"])
    check_look(phone)
    row.get_by_role("button", name="Remove").tap()
    expect(row.get_by_role("button", name="Undo")).to_be_visible()
    assert len(rows()) == 10
    row.get_by_role("button", name="Undo").press("Enter")  # a tap so soon would be the second of a double tap
    expect(star(row, 2)).to_have_attribute("aria-pressed", "true")
    assert rows()[0] == before


def test_a_what_if_is_not_stored_with_a_rating(page, rows):
    tap(page, "When")
    page.get_by_label("Time", exact=True).fill("09:30")
    tap(page, "Filters")
    page.get_by_label("Weather").select_option("rainy")
    page.get_by_label("Mood").select_option("tired")
    ask_as(page, "wren")
    give(page.locator(".card").first, 4)
    [row] = rows()
    assert (row["weather"], row["mood"]) == (None, None)
    assert not row["time"].startswith("2026-07-04")


def test_spaces_around_a_typed_user_make_no_second_user(page, rows):
    ask_as(page, "\N{NO-BREAK SPACE}wren \N{ZERO WIDTH SPACE}")
    give(page.locator(".card").first, 4)
    assert [row["rating"] for row in rows()] == [4]


def test_a_known_user_is_offered_for_a_new_one_who_differs_by_case_or_spaces(page, http):
    row = {"user": "Odd ", "place": ask_as(page, "wren")["id"]}
    http.post("/api/ratings", json=row | {"rating": 3}).raise_for_status()
    try:
        for typed, known in {"Ana": "ana", "odd": "Odd "}.items():
            ask_as(page, typed, typed)
            with page.expect_request("**/api/recommendations?") as asked:
                page.locator(".notice", has_text="is a new user").get_by_role("button").click()
            assert asked.value.post_data_json["user"] == known
            expect(page.get_by_text("is a new user")).to_have_count(0)
    finally:
        http.delete("/api/ratings", params=row)


def test_a_tap_after_typing_another_user_does_not_rate_for_the_one_before(page, rows):
    ask_as(page, "wren")
    page.get_by_label("User").fill("noor")
    star(page.locator(".card").first, 1).click()
    expect(page.get_by_role("heading", name="Places for noor")).to_be_visible()
    assert rows() == rows("noor") == []
