"""Letdowns, coverage of the catalogue, novelty and variety, against values worked by hand."""

import numpy as np
from pytest import approx

from tests.support.data import evidence
from waymoot.evaluation import metrics
from waymoot.evaluation.beyond_accuracy import novelty, variety

STARS = {"good": 3.5, "fine": 5, "middling": 3, "poor": 2.5, "awful": 1}
LIKED = {"good", "fine"}


def summary(trials, reference=None):
    return metrics.summarise(trials, [f"u{number:04}" for number in range(len(trials))], reference)


def test_letdowns_count_the_users_who_were_offered_no_liked_place_too():
    lists = [["good", "fine", "poor", "middling", "unrated"], ["poor", "awful"], ["good", "fine"]]
    (figure,) = summary([metrics.letdowns(places, LIKED, STARS) for places in lists])
    assert (figure.value, figure.trials) == (3 / 4, 3)
    assert figure.low == 0 and 2 <= figure.high <= 6


def test_letdowns_have_no_figure_if_no_liked_place_was_offered():
    assert summary([metrics.letdowns(["poor"], LIKED, STARS), metrics.letdowns(["poor"], (), STARS)]) == []


def test_the_test_of_letdowns_is_wrong_one_time_in_twenty_and_sees_a_difference_among_users_without_a_hit():
    random = np.random.default_rng(0)

    def trials(disliked, liked):
        return [{"letdowns": pair} for pair in zip(disliked, liked, strict=True)]

    def drawn():
        return trials(random.poisson(0.2, 150), random.poisson(0.7, 150))

    assert np.mean([summary(drawn(), drawn())[0].p < 0.05 for _ in range(300)]) == approx(0.05, abs=0.03)
    liked = np.arange(100) % 2
    assert summary(trials(1 - liked, liked), trials(0 * liked, liked))[0].p < 0.001


def test_coverage_of_the_catalogue_counts_each_place_once():
    (figure,) = metrics.catalogue([["a", "b"], ["b", "c"], []], set("abcde"))
    assert (figure.value, figure.p, figure.trials) == (0.6, None, 2)


def test_novelty_is_the_mean_number_of_bits_and_an_unvisited_place_counts_one_visitor():
    checkins = [
        (user, place) for user, places in {"u": "aab", "v": "ab", "w": "a", "x": "a"}.items() for place in places
    ]
    known = evidence(places="abc", checkins=checkins, friends=[("u", "never out")])
    assert [novelty(known, ids)["novelty"][0] for ids in ("a", "b", "c", "abc")] == [0, 1, 2, 1]
    assert novelty(known, []) == {}


def test_variety_is_the_mean_cosine_distance_between_the_places_that_have_categories():
    kinds = {"a": "cafe", "b": "Café", "c": "cafe;bar;pub;club", "d": "park", "e": None}
    known = evidence(places=[{"id": place, "categories": kind} for place, kind in kinds.items()])
    assert [variety(known, ids)["variety"][0] for ids in ("ab", "ac", "ad", "acde")] == approx([0, 0.5, 1, 2.5 / 3])
    assert variety(known, "ae") == {}
