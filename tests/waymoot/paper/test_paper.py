"""msrpra's equations 1 to 5, against values worked by hand."""

from math import sqrt

import pytest
from pytest import approx

from tests.support.data import ballot, evidence, query, stars
from waymoot.paper.friends import PaperFriends
from waymoot.paper.neighbours import jaccard, pearson
from waymoot.paper.taste import PaperTaste
from waymoot.paper.trust import PaperTrust
from waymoot.proposer import give_reasons
from waymoot.settings import Paper, Settings

# Means: ana 3, bo 4, cy 3, di 3. Deviations on a, b, c: ana 2 0 -2, bo 1 -1 -1, cy 1 . -2, di -2 . 2.
RATINGS = stars("ana: a5 b3 c1; bo: a5 b3 c3 x5 y4; cy: a4 c1 x2 z5; di: a1 c5 w3")
BO, CY = 4 / (sqrt(8) * sqrt(3)), 6 / (sqrt(8) * sqrt(5))
# ana {f, g, h}, bo {f, g}, cy {h, i}.
FRIENDS = [("ana", "f"), ("ana", "g"), ("h", "ana"), ("bo", "f"), ("g", "bo"), ("cy", "h"), ("cy", "i")]


def similarities(measure, known):
    found = measure(known, known.user("ana"))
    return {
        known.users[user]: weight
        for user, weight in zip(*vars(found).values(), strict=True)
        if user != known.user("ana")
    }


def test_equation_1_correlates_shared_places_around_each_users_overall_mean():
    assert similarities(pearson, evidence(ratings=RATINGS)) == approx({"bo": BO, "cy": CY, "di": -1})


def test_equation_2_sums_over_the_positive_neighbours_who_rated_the_place():
    cast = ballot(PaperTaste(), evidence(ratings=RATINGS))
    assert cast.places == ["z", "y", "x"]
    assert cast.ratings == approx({"z": 3 + 2, "y": 3 + 0, "x": 3 + (BO - CY) / (BO + CY)}, abs=1e-4)


def test_only_the_n_most_similar_are_neighbours():
    assert ballot(PaperTaste(Settings(paper=Paper(neighbours=1))), evidence(ratings=RATINGS)).ratings == {
        "z": 5,
        "x": 2,
    }


def test_equation_3_is_shared_friends_over_all_friends():
    assert similarities(jaccard, evidence(friends=FRIENDS)) == approx({"bo": 2 / 3, "cy": 1 / 4})


def test_equation_4_weighs_deviations_by_jaccard():
    cast = ballot(PaperFriends(), evidence(ratings=RATINGS, friends=FRIENDS))
    assert cast.ratings == approx({"z": 5, "x": 3 + (2 / 3 - 1 / 4) / (2 / 3 + 1 / 4), "y": 3}, abs=1e-4)


def test_for_a_newcomer_equation_4_starts_from_the_mean_of_all_ratings():
    known = evidence(ratings=stars("bo: x5 y3; zed: q1"), friends=FRIENDS)
    assert ballot(PaperFriends(), known).ratings == {"x": 3 + 1, "y": 3 - 1}


def test_equation_5_is_the_trust_weighted_mean():
    known = evidence(ratings=RATINGS, trust=[("ana", "bo", 4), ("ana", "cy", 1), ("di", "ana", 5)])
    assert ballot(PaperTrust(), known).ratings == approx({"z": 5, "x": (5 * 4 + 2 * 1) / 5, "y": 4})


def test_places_rank_by_the_unclipped_prediction_and_report_it_clipped():
    cast = ballot(PaperTaste(), evidence(ratings=stars("ana: a5 b4; bo: a3 b1 c1 x4 y5")))
    assert (cast.places[:2], cast.ratings["x"], cast.ratings["y"]) == (["y", "x"], 5, 5)


def test_a_tie_goes_to_the_smaller_id_whatever_the_rounding():
    known = evidence(ratings=stars("u: a3.3 b3.3; v: b3.3"), trust=[("ana", "u", 1.1), ("ana", "v", 2.2)])
    assert ballot(PaperTrust(), known).places == ["a", "b"]


@pytest.mark.parametrize("value", [4, 3.2857])
def test_ratings_that_are_all_the_same_correlate_with_nobody(value):
    flat = [("flat", place, value) for place in "abcdefg"]
    known = evidence(ratings=RATINGS + flat)
    assert "all the same" in ballot(PaperTaste(), known, user="flat").refused
    assert "flat" not in similarities(pearson, known)


def test_no_reason_praises_what_a_trusted_user_disliked():
    known = evidence(ratings=stars("bo: A1 B5"), trust=[("ana", "bo")], checkins=[("bo", "C")])
    assert ballot(PaperTrust(), known).places == ["B", "A"]
    reasons = give_reasons(PaperTrust(), query(known), ["A", "B"]).reasons
    assert {place: (why.text, why.users) for place, why in reasons.items()} == {
        "B": ("1 person you trust liked it", ["bo"])
    }


def test_a_reason_names_friends_and_only_counts_others():
    known = evidence(ratings=stars("bo: x5 y5 z1; f: x4"), friends=[*FRIENDS, ("f", "g")])
    reasons = give_reasons(PaperFriends(), query(known), ["x", "y", "z"]).reasons
    assert {place: (why.text, why.users) for place, why in reasons.items()} == {
        "x": ("1 of your friends liked it", ["f"]),
        "y": ("1 person with friends in common liked it", []),
    }


def test_a_pending_friendship_counts_for_nothing():
    known = evidence(ratings=RATINGS, friends=[("ana", "f", True), ("bo", "f")])
    assert ballot(PaperFriends(), known).refused == "this user has no friends yet"
