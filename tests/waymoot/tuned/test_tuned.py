"""What the default method does for users, from the first row on."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from pytest import approx

from tests.support.data import answer_of, ballot, evidence, query, society_of, stars, town
from waymoot.evaluation import splits
from waymoot.evaluation.comparison import SOCIETY, compare
from waymoot.proposer import give_reasons
from waymoot.settings import Settings
from waymoot.skills import SKILLS, ContextSkill, TasteSkill, TrustSkill
from waymoot.tuned import linear
from waymoot.tuned.stars import predict

TWENTY_ROWS = {
    "places": [(place, None, 48 + number / 100, 2) for number, place in enumerate("abcdefg")],
    "ratings": stars("bo: a5 b5 c1; cy: a4 b4 g5; di: c5 d5 g4; ed: c4 d4"),
    "friends": [("noor", "di")],
    "trust": [("noor", "ed")],
}


def ids(answer):
    return [place.id for place in answer.places]


def tuned(proposer, known, **fields):
    return ballot(proposer, known, method="tuned", **fields)


@pytest.mark.parametrize("is_tuned", [False, True])
def test_a_store_of_twenty_rows_serves_a_stranger_and_a_newcomer_with_ties(is_tuned):
    society = society_of(evidence(**TWENTY_ROWS), is_tuned)
    stranger, newcomer = answer_of(society, "sam"), answer_of(society, "noor")
    assert (len(stranger.places), "not personal" in stranger.notes[0]) == (7, True)
    assert (set(ids(newcomer)[:2]), newcomer.notes, {"FrAg", "TrAg"} <= set(newcomer.weights)) == ({"c", "d"}, [], True)
    for place in stranger.places + newcomer.places:
        assert place.rating is None if place.id in "ef" else 1 <= place.rating <= 5
        assert sum(place.points_by.values()) == place.points


def test_a_users_first_rating_changes_what_else_they_are_offered():
    def top_after(rating):
        return ids(
            answer_of(society_of(evidence(**TWENTY_ROWS | {"ratings": TWENTY_ROWS["ratings"] + stars(rating)}), False))
        )[0]

    assert (top_after("ana: a5"), top_after("ana: d5")) == ("b", "c")


def test_a_new_place_with_only_a_position_and_a_category_is_found():
    places = [(f"{kind}{n}", None, 48 + n / 100, 2, kind) for kind in ("cafe", "bar") for n in range(4)]
    new = [
        ("new bar", None, 48, 2.001, "bar"),
        ("new cafe", None, 48, 2.001, "cafe"),
        ("far cafe", None, 10, 2, "cafe"),
    ]
    checkins = [("ana", f"cafe{n}") for n in range(4)] + [("bo", f"bar{n}") for n in range(4)]
    offered = ids(answer_of(society_of(evidence(places + new, checkins=checkins))))
    assert offered.index("new cafe") < min(offered.index("new bar"), offered.index("far cafe"))


def test_a_thin_overlap_counts_for_less():
    own = [f"p{n}" for n in range(20)]
    ratings = [
        (user, place, 5)
        for user, places in {"ana": own, "close": [*own, "z"], "thin": [*own[:2], "a"]}.items()
        for place in places
    ]
    assert tuned(TasteSkill(), evidence(ratings=ratings)).places == ["z", "a"]


def test_a_low_rating_is_never_evidence_for_a_place():
    others = ["bo", "cy"]
    ratings = stars("ana: s5") + [(user, place, value) for user in others for place, value in (("s", 5), ("A", 1))]
    known = evidence("ABUs", [*ratings, ("bo", "B", 5)], [(user, "A") for user in others])
    society = society_of(known)
    assert ids(answer_of(society))[0] == "B"
    assert [voter for voter in SKILLS if "A" in ids(answer_of(society, voters=[voter]))] == ["ContextAg"]
    assert ids(answer_of(society, voters=["ContextAg"])) == ["B", "U", "A"]


def test_trag_reaches_those_whom_the_trusted_trust_and_reads_no_check_in():
    rows = {"ratings": stars("bo: z5; cy: a5"), "trust": [("ana", "bo"), ("bo", "cy")]}
    assert tuned(TrustSkill(), evidence(**rows)).places == ["z", "a"]
    busy = evidence(**rows, checkins=[(user, place) for user in ("bo", "cy", "di") for place in "ak"])
    assert tuned(TrustSkill(), busy).places == ["z", "a"]


def test_a_reason_does_not_name_another_users_private_place():
    known = evidence(["x", {"id": "h", "name": "Bo's flat", "private_to": "bo"}], stars("ana: h5; bo: h5 x5"))
    assert give_reasons(TasteSkill(), query(known, method="tuned"), ["x"]).reasons == {}


def test_ratag_does_not_follow_those_who_liked_a_place_that_the_user_disliked():
    assert "liked no place" in tuned(TasteSkill(), evidence(ratings=stars("ana: a1; bo: a5 x5"))).refused


def test_an_untried_place_that_fits_is_shortlisted_among_hundreds_of_popular_ones():
    places = [(f"p{n}", None, 48 + n / 1e5, 2, "cafe" if n < 5 else "bar") for n in range(300)]
    checkins = [(user, place[0]) for user in "wxyz" for place in places] + [("ana", f"p{n}") for n in range(5)]
    known = evidence([*places, ("new", None, 48, 2, "cafe")], checkins=checkins)
    assert "new" in tuned(ContextSkill(), known).places


def test_contextag_prefers_where_people_go_next():
    places = [("here", None, 0, 0), ("east", None, 0, 0.005), ("west", None, 0, -0.005)]
    noon, hour = datetime(2026, 1, 5, 12), timedelta(hours=1)
    day = {"here": noon, "west": noon + hour, "east": noon + 169 * hour}
    known = evidence(places, checkins=[(user, place, time) for user in "xyz" for place, time in day.items()])
    assert tuned(ContextSkill(), known, at=(0, 0), exclude=["here"]).places == ["west", "east"]


def test_ease_agrees_with_ridge_regression_column_by_column():
    known = town(users=40, places=30, ratings=500, checkins=0)
    history = known.history
    model = linear.ease(history, known.places)
    block = known.places.find(model["ease places"])
    seen, liked = known.visits.sign()[:, block].toarray(), history.matrix(history.preference)[:, block].toarray()
    ridge = 50 + 5 * seen.sum(axis=0).mean()
    others = np.delete(seen, 3, axis=1)
    expected = np.linalg.solve(others.T @ others + ridge * np.eye(len(block) - 1), others.T @ liked[:, 3])
    assert model["ease"][:, 3] == approx(np.insert(expected, 3, 0), abs=1e-3)


def test_stars_follow_the_users_bias_and_the_people_who_agree_with_them():
    ratings = stars("ana: a5 b1 c5 d1; bo: a5 b1 c5 d1 x5 y1; cy: a1 b5 c1 d5 x1 y5; harsh: a2 b1 c2 d1")
    known = evidence(ratings=ratings)
    x, y = predict(query(known), known.places.find("xy"))
    assert x > 3 > y
    assert predict(query(known, "harsh"), known.places.find("x")) < x


def test_the_vote_beats_popularity_and_the_papers_method_on_a_generated_town():
    split = splits.at_random(town(users=400, places=800, ratings=9000, checkins=3000), 0).split(200, 0)
    figures = (
        compare([split], "", 10, Settings(), {}).figures().query("group == 'all users'").set_index(["metric", "system"])
    )
    for rival in ("Popularity Rank", "society (paper)"):
        assert figures.loc[("ndcg", SOCIETY), "low"] > figures.loc[("ndcg", rival), "high"]
    assert figures.loc[("rmse", SOCIETY), "high"] < figures.loc[("rmse", "MSRPRA"), "low"]
