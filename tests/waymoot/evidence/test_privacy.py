"""Strangers' check-ins back a place only where three agree, and no one of them decides."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from pytest import approx

from tests.support import snooping
from tests.support.data import ballot, evidence, explained, query, society_of, stars
from waymoot.demo.town import Size, generate
from waymoot.evaluation.sources import as_stored
from waymoot.evidence import Evidence, privacy
from waymoot.skills import ContextSkill, FriendsSkill, TasteSkill
from waymoot.tuned import context, linear, taste
from waymoot.tuned.timing import Timing

NOON = datetime(2026, 1, 5, 12)


def tuned(proposer, known, **fields):
    return ballot(proposer, known, method="tuned", **fields)


def outings(users, *places):
    return [(user, place, NOON + timedelta(hours=hour)) for user in users for hour, place in enumerate(places)]


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    before, victims = snooping.plant(as_stored(generate(Size(300, 1600, 2500, 9000))), 40, random)
    return before, snooping.take_bait(before, victims, random), victims


@pytest.mark.xdist_group("planted")
@pytest.mark.parametrize("is_tuned", [False, True])
def test_snoops_find_under_a_twentieth_of_the_planted_check_ins(planted, is_tuned):
    found = snooping.share_found(society_of(Evidence.of(planted[1]), is_tuned), *planted)
    assert len(found) == 36
    assert max(found.values()) < 0.05, found


@pytest.mark.xdist_group("planted")
def test_without_the_rule_the_same_snoops_find_most_of_them(planted, monkeypatch):
    monkeypatch.setattr(privacy, "CROWD", 1)
    before, after, victims = planted
    found = snooping.share_found(society_of(Evidence.of(after), tuned=False), before, after, victims[:10])
    assert min(found["RatAg, top ten"], found["RatAg, two orders"]) > 0.5
    assert min(found["vote, top ten"], found["vote, top ten, by like"]) > 0.25


@pytest.mark.xdist_group("planted")
@pytest.mark.parametrize("kind", ["save", "open"])
def test_snoops_find_under_a_twentieth_of_their_friends_planted_feedback_and_without_the_rule_a_quarter(
    planted, kind, monkeypatch
):
    before, after = (snooping.as_feedback(tables, kind) for tables in planted[:2])
    society = society_of(Evidence.of(after), tuned=False)
    found = snooping.share_found(society, before, after, planted[2])
    assert max(found.values()) < 0.05, found
    monkeypatch.setattr(privacy, "CROWD", 1)
    assert snooping.share_found(society, before, after, planted[2][:10])["RatAg, top ten, by like"] > 0.25


def test_a_friends_tastes_change_nothing_in_a_snoops_answers():
    places = [{"id": f"{kind}{n}", "categories": kind} for kind in ("cafe", "pub", "museum") for n in range(4)]
    rows = {"ratings": [("ana", "cafe0", 5), ("bo", "cafe0", 5)], "friends": [("ana", "bo")], "trust": [("ana", "bo")]}

    def answers(*tastes):
        society = society_of(evidence(places, tastes=tastes, **rows))
        return [explained(society, user="ana", **fields) for fields in ({}, {"like": ["cafe1"]})]

    assert answers() == answers(("bo", "pub", True), ("bo", "museum", False))


def test_a_sum_needs_three_people_and_leaves_out_the_two_largest():
    groups, amounts = (
        np.array([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4]),
        np.array([9, 9, 9, 100, 2, 1, 9, 9, 0.0, 7, 7, 7, 7]),
    )
    assert privacy.trimmed_sums(groups, amounts, 6).tolist() == [0, 0, 1, 0, 14, 0]


@pytest.mark.parametrize(("strangers", "offered"), [("v", False), ("vw", False), ("vwx", True)])
def test_ratag_follows_strangers_check_ins_only_where_three_agree(strangers, offered):
    cast = tuned(TasteSkill(), evidence(checkins=[("ana", "a"), *outings(strangers, "a", "secret")]))
    assert cast.places == ["secret"] if offered else "too few" in cast.refused


def test_ratag_follows_one_friends_check_ins_and_one_strangers_ratings():
    assert tuned(
        TasteSkill(), evidence(checkins=[("ana", "a"), *outings(["bo"], "a", "x")], friends=[("ana", "bo")])
    ).places
    assert tuned(TasteSkill(), evidence(ratings=stars("ana: a5; zed: a5 x5"))).places == ["x"]


def test_a_strangers_ratings_do_not_give_away_where_they_checked_in():
    ratings = stars("ana: a5 b5; yan: b5 y5; zed: b5 z5")

    def ratio(checkins):
        values = taste.TunedTaste().signals(query(evidence(ratings=ratings, checkins=checkins), method="tuned")).values
        return {name: values[name][0] / values[name][1] for name in ("user knn", "ridge")}

    assert ratio([("zed", "a")]) == approx(ratio([("zed", "elsewhere")]))
    assert (
        "too few" in tuned(TasteSkill(), evidence(ratings=stars("ana: a5; zed: z5"), checkins=[("zed", "a")])).refused
    )


def test_one_strangers_many_links_to_a_place_count_as_one_person():
    own = [f"p{n}" for n in range(4)]
    assert (
        "too few"
        in tuned(TasteSkill(), evidence(checkins=outings(["ana"], *own) + outings("v", *own, "secret"))).refused
    )


def test_people_from_the_askers_other_places_do_not_make_up_the_three_for_a_lone_stranger():
    def offered(secret):
        checkins = outings(["ana"], "p", "lair") + outings("bcd", "p", *"ABCD") + outings("v", "lair", secret)
        return tuned(
            TasteSkill(), evidence(checkins=checkins + [("w", x) for x in "ABCD" if x != secret], places="ABCD")
        ).places

    assert offered("D") == offered("B") == list("ABCD")


def test_moves_from_the_next_street_do_not_make_up_the_three_for_a_lone_stranger():
    places = [
        ("lair", None, 60, 25),
        ("near", None, 60.005, 25),
        ("A", None, 60.002, 25.01),
        ("B", None, 60.002, 24.99),
    ]
    checkins = outings("bcd", "near", "A") + outings("efg", "near", "B") + outings("v", "lair", "B")
    asked = query(evidence(places, checkins=checkins), method="tuned", at=(60, 25), candidates=["A", "B"])
    assert np.ptp(context.TunedContext().signals(asked).values["next from nearby"]) == approx(0)


def test_a_places_time_profile_needs_three_besides_the_asker_and_a_regular_counts_once():
    regular = [("v", "a", NOON + timedelta(weeks=week)) for week in range(30)]
    at_midnight = [(user, "a", NOON + timedelta(hours=12)) for user in ("ana", "x", "y")]
    assert not Timing(evidence(checkins=regular + at_midnight[:2])).time_profile.any()
    assert Timing(evidence(checkins=regular + at_midnight)).time_profile[0, 0] == approx((3 - 1) / (4 + 4))


def test_frag_hears_friends_of_friends_check_ins_only_where_three_agree():
    friends = [("bo", user) for user in ("ana", "x", "y", "z")]
    checkins = [("bo", "shared"), *outings("xyz", "shared", "three"), ("x", "two"), ("y", "two")]
    assert tuned(FriendsSkill(), evidence(checkins=checkins, friends=friends)).places == ["shared", "three"]


def test_one_strangers_check_in_does_not_open_frags_ballot_to_their_ratings():
    known = evidence(ratings=stars("bo: a5; zed: x5"), checkins=[("zed", "a")], friends=[("ana", "bo")])
    assert tuned(FriendsSkill(), known).places == ["a"]


@pytest.mark.parametrize(("movers", "first"), [("v", "east"), ("vw", "east"), ("vwx", "west")])
def test_where_strangers_went_next_counts_only_where_three_did_however_often(movers, first):
    places = [("here", None, 0, 0), ("east", None, 0, 0.005), ("west", None, 0, -0.005)]
    day = {"here": NOON, "west": NOON + timedelta(hours=1), "east": NOON + timedelta(hours=169)}
    checkins = [(u, p, time + timedelta(weeks=w)) for u in movers for p, time in day.items() for w in (0, 2, 4)]
    known, fields = evidence(places, checkins=checkins), {"at": (0, 0), "exclude": ["here"]}
    assert tuned(ContextSkill(), known, **fields).places[0] == first
    values = context.TunedContext().signals(query(known, method="tuned", **fields)).values
    assert {np.ptp(values[name]) > 0 for name in ("next", "next from nearby", "same outing")} == {first == "west"}


@pytest.mark.parametrize(("people", "linked"), [(["ana", "v", "w"], False), (["ana", "v", "w", "x"], True)])
def test_a_model_links_two_places_only_through_three_people_besides_the_asker(people, linked):
    known = evidence(checkins=outings(people, "a", "b"))
    assert linear.ease(known.history, known.places)["ease"].any() == linked
