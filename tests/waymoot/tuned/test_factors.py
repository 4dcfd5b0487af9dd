"""ClusterAg's factors, from who rates which places."""

import numpy as np
import pytest
from pytest import approx

from tests.support.data import ballot, evidence, query
from waymoot.tuned import factors
from waymoot.tuned.clusters import TunedClusters


@pytest.fixture(scope="module")
def ratings():
    """Two crowds, each of which likes its own forty places."""
    random = np.random.default_rng(0)
    return [
        (f"{side}-{user}", f"{side}{place}", 5)
        for side in ("east", "west")
        for user in range(60)
        for place in random.choice(40, 12, replace=False)
    ]


def test_a_newcomers_ratings_bring_the_places_of_their_crowd_without_a_tuning(ratings):
    model = factors.learn(evidence(ratings=ratings))
    known = evidence(ratings=[*ratings, *(("ana", f"west{n}", 5) for n in range(3))])
    assert {place[:4] for place in ballot(TunedClusters(), known, model=model, method="tuned").places[:20]} == {"west"}


@pytest.mark.parametrize("name", factors.VARIANTS)
def test_conjugate_gradients_reach_the_solution_of_the_normal_equations(name):
    variant, random = factors.VARIANTS[name], np.random.default_rng(1)
    rated, fixed = (random.random((5, 9)) < 0.5) * 1.0, random.normal(size=(9, 3))
    ridges = variant.ridges(2, rated.sum(axis=1), rated.sum(axis=1).mean(), 9)
    exact = [
        np.linalg.solve(
            (fixed.T * (1 + variant.alpha * r)) @ fixed + ridge * np.eye(3), (1 + variant.alpha) * r @ fixed
        )
        for r, ridge in zip(rated, ridges, strict=True)
    ]
    assert factors._improved(variant, 2, factors.csr_array(rated), np.zeros((5, 3)), fixed, 3) == approx(
        np.array(exact)
    )


def test_check_ins_are_not_read(ratings):
    plain, visited = (
        factors.learn(evidence(ratings=ratings, checkins=rows))
        for rows in ([], [("zed", "east0"), ("east-0", "west0")])
    )
    assert all(np.array_equal(plain[key], visited[key]) for key in plain)


def test_a_place_that_a_crowd_goes_to_and_dislikes_scores_below_those_that_it_likes(ratings):
    low = [(f"west-{user}", "trap", 5 if user < 2 else 1) for user in range(60)]
    known = evidence(ratings=[*ratings, *low, *(("ana", f"west{n}", 5) for n in range(3))])
    places = known.places.find(["trap", *(f"west{n}" for n in range(3, 40))])
    for scores in factors.scores(query(known, model=factors.learn(known), method="tuned"), places).values():
        assert scores[0] < np.quantile(scores[1:], 0.1)
