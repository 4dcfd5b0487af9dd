"""The views for a teacher and an operator, against `waymoot up --demo`."""

import os
import re
import signal
from math import ceil, log

from playwright.sync_api import expect

from tests.support.browser import answered, check_look, go, opened, stand_at, tap

WHEN = "2026-07-04T12:30+00:00"


def names(http, **request):
    answer = http.post("/api/recommendations", json={"user": "ana", "when": WHEN} | request).json()
    return [place["name"] for place in answer["places"]]


def winners(page, title):
    return page.locator(".panel", has_text=title).locator(".winners .name > :first-child")


def test_another_voter_rule_weight_or_method_is_shown_beside_the_societys_own(page, http):
    go(page, "Vote")
    expect(page.locator(".ballots[aria-label=Ballots] .ballot")).to_have_count(5)
    other = winners(page, "As you would have it")
    page.get_by_role("checkbox", name="RatAg").uncheck()
    expect(other).to_have_text(names(http, voters=["TrAg", "FrAg", "ClusterAg", "ContextAg"]))
    expect(winners(page, "As the society votes")).to_have_text(names(http))
    expect(page.get_by_role("status").filter(has_text="dropped out")).to_be_visible()
    tap(page, "Reset")
    page.locator("[name=rule]").select_option("plurality")
    expect(other).to_have_text(names(http, rule="plurality"))
    expect(page.locator(".steps")).to_contain_text("put it first")
    tap(page, "Reset")
    page.locator("[name=method]").select_option("paper")
    expect(page.get_by_label("Weight of RatAg")).to_have_value("1")
    page.get_by_label("Weight of FrAg").fill("5")
    page.keyboard.press("Tab")
    weights = dict.fromkeys(("RatAg", "TrAg", "ClusterAg", "ContextAg"), 1) | {"FrAg": 5}
    expect(other).to_have_text(names(http, method="paper", weights=weights))
    expect(page.locator(".steps")).to_contain_text("Rank r of k earns")
    check_look(page)


def test_the_rule_on_screen_gives_the_points_on_the_ballot(page):
    go(page, "Vote")
    expect(page.locator(".steps")).to_contain_text("Equal points go to")
    said = re.search(r"So (\w+)'s rank 8 earns about 1000 . (\S+) . \S+: (\d+)", page.locator(".steps").inner_text())
    assert abs(ceil(1000 * float(said[2]) * log(101 / 8) / log(101)) - int(said[3])) <= 1
    expect(page.locator(f".ballot[data-voter={said[1]}] .points").nth(7)).to_have_text(f"+{said[3]}")


def test_a_rating_that_arrives_while_vote_is_open_is_not_blamed_on_a_switch(page, http):
    go(page, "Vote")
    expect(winners(page, "Winners")).to_have_count(10)
    first = http.post("/api/recommendations", json={"user": "ana", "when": WHEN}).json()["places"][0]
    row = {"user": "ana", "place": first["id"]}
    http.post("/api/ratings", json=row | {"rating": 3}).raise_for_status()
    try:
        page.get_by_role("checkbox", name="TrAg").uncheck()
        expect(winners(page, "As the society votes")).to_have_text(names(http))
        expect(page.locator(".outcomes")).not_to_contain_text(first["name"])
    finally:
        http.delete("/api/ratings", params=row)


def test_a_negotiation_is_followed_live_also_after_escape_and_says_when_it_is_paused(page, demo, http):
    go(page, "Negotiation")
    state = page.locator(".live")
    expect(state).to_have_text("Live")
    conversation = http.post("/api/recommendations", json={"user": "zed", "k": 4}).json()["conversation"]
    expect(page.locator(".detail h2")).to_have_text("top 4 for zed")
    assert page.url.endswith(conversation)
    tap(page, re.compile("TrAg to CorAg refuse"))
    expect(page.get_by_role("dialog")).to_contain_text(
        re.compile(f"fipa-contract-net.*{conversation}.*trusts nobody", re.S)
    )
    check_look(page)
    page.keyboard.press("Escape")
    expect(state).to_have_text("Paused")
    for _ in range(20):
        http.post("/api/recommendations", json={"user": "zed", "k": 5}).raise_for_status()
    page.get_by_role("link", name="Follow the latest").click()
    expect(state).to_have_text("Live")
    expect(page.locator(".detail h2")).to_have_text("top 5 for zed")
    tap(page, "Older")
    expect(state).to_have_text("Paused")
    page.get_by_label("Find a conversation").fill("top 4 for zed")
    page.locator(".conversations a", has_text=conversation).click()
    page.reload()
    expect(page.locator(".detail h2")).to_have_text("top 4 for zed")


def test_a_shared_address_leads_to_its_conversation_through_signing_in(browser, link, http):
    conversation = http.post("/api/recommendations", json={"user": "zed", "k": 6}).json()["conversation"]
    http.post("/api/recommendations", json={"user": "zed"}).raise_for_status()
    with opened(browser, f"{link.partition('#')[0]}#/negotiation/{conversation}") as page:
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.goto(link)
        expect(page.locator(".detail h2")).to_have_text("top 6 for zed")


def test_a_groups_rounds_and_its_second_round_are_shown_and_can_be_played(page, http):
    tap(page, "When")
    answered(page, lambda: tap(page, "Tomorrow at lunch"))
    stand_at(page, "35.92, 0.12")
    tap(page, "With friends")
    for friend in ("eli", "nils"):
        page.get_by_label(friend).check()
    _, answer = answered(page, lambda: tap(page, "Ask for us"))
    expect(page.get_by_role("heading", name="Places for the 3 of you")).to_be_visible()
    _, second = answered(page, lambda: tap(page.locator(".card").nth(4), "Too far"))
    assert (second["conversation"], second["group"]["size"]) == (answer["conversation"], 3)
    page.get_by_role("link", name="See the negotiation").click()
    expect(page.locator(".rounds h3")).to_have_text([f"They go to {a['places'][0]['name']}" for a in (answer, second)])
    table = page.locator(".rounds table").first
    expect(table.get_by_role("columnheader")).to_contain_text(["ana", "eli", "nils"])
    expect(table.get_by_role("rowheader", name="Round")).to_have_count(answer["group"]["rounds"])
    expect(table).to_contain_text(re.compile("Opens with.*the least.*Gives way"))
    expect(page.get_by_role("heading", name=re.compile("Another round.*closer than"))).to_be_visible()
    check_look(page)

    tap(page.locator(".player"), "Next")
    expect(page.locator(".caption")).to_contain_text(re.compile(r"1 of \d+. web asks CorAg"))
    expect(page.locator(".diagram li:not(.later)")).to_have_count(1)
    tap(page.locator(".player"), "Play")
    expect(page.locator(".diagram li").nth(2)).not_to_have_class("later")


def test_an_agent_is_seen_to_freeze_to_die_and_to_return(page, demo):
    pid, tile = demo.pids()["TrAg"], page.locator(".agents li", has_text="TrAg")
    go(page, "Society")
    expect(tile).to_contain_text("Ready")
    expect(page.locator(".weights")).to_contain_text("TrAg")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Tuned .* on [\d,]+ rows.*had a place opened"))
    os.kill(pid, signal.SIGSTOP)
    try:
        expect(tile).to_contain_text("Missing")
        expect(page.locator(".weights")).not_to_contain_text("TrAg")
        go(page, "Vote")
        expect(page.locator(".panel", has_text="Did not vote")).to_contain_text(re.compile("TrAg.*Missing"))
        page.get_by_role("link", name="See the negotiation").click()
        expect(page.locator(".detail .notice")).to_contain_text(re.compile("TrAg was (missing|late)"))
        expect(page.locator(".parties .missing")).to_have_attribute("data-voter", "TrAg")
        go(page, "Society")
    finally:
        os.kill(pid, signal.SIGKILL)
        demo.run("status", "--wait", 120)
    expect(tile).to_contain_text(re.compile(r"ReadyRestarted (just now|\d+ seconds? ago)"))
