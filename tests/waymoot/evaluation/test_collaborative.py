import numpy as np
import pytest
from pytest import approx
from scipy.sparse import csr_array

from tests.support.data import ballot, evidence, stars
from waymoot.evaluation import collaborative
from waymoot.evaluation.collaborative import EASE, UserKNN


def visits_of(users, places):
    return (np.random.default_rng(0).random((users, places)) < np.linspace(0.6, 0.1, places)).astype(np.float32)


def textbook_ease(x, ridge):
    precision = np.linalg.inv(x.T @ x + ridge * np.eye(x.shape[1]))
    return x @ (np.eye(x.shape[1]) - precision / np.diag(precision))


@pytest.mark.parametrize("shape", [(40, 30), (30, 40)])
def test_ease_is_the_textbooks_whether_users_or_places_are_fewer(shape):
    x = visits_of(*shape)
    new = x[5] == 0
    assert EASE().fit(csr_array(x), 30)(5)[new] == approx(textbook_ease(x, 30)[5, new], abs=1e-4)


def test_beyond_its_limit_ease_covers_the_most_visited_places(monkeypatch):
    monkeypatch.setattr(collaborative, "WIDEST", 12)
    x = visits_of(40, 50)
    covered = np.argsort(-x.sum(axis=0), kind="stable")[:12]
    expected = np.zeros(50)
    expected[covered] = textbook_ease(x[:, covered], 30)[5]
    assert EASE().fit(csr_array(x), 30)(5)[x[5] == 0] == approx(expected[x[5] == 0], abs=1e-4)


def test_user_knn_sums_the_cosines_of_the_nearest_users():
    x = np.array([[1, 1, 0, 0, 0], [1, 1, 1, 1, 0], [1, 0, 1, 0, 0], [0, 1, 1, 1, 1]], dtype=np.float32)
    assert UserKNN().fit(csr_array(x), 2)(0)[2:] == approx([2 / 8**0.5 + 1 / 2, 2 / 8**0.5, 0])


@pytest.mark.parametrize("kind", [EASE, UserKNN])
def test_a_user_gets_what_the_like_minded_chose_and_a_stranger_what_is_popular(kind):
    known = evidence(ratings=stars("ana: a5; bo: a5 b5; cy: c5; di: c5; ed: c5"))
    peer = kind()
    peer.learn(known)
    assert (ballot(peer, known).places[0], ballot(peer, known, "stranger").places[0]) == ("b", "c")


@pytest.mark.parametrize("kind", [EASE, UserKNN])
def test_a_baseline_can_learn_from_the_liked_places_when_there_are_none(kind):
    known = evidence(ratings=stars("ana: a1; bo: a1 b2"))
    assert ballot(kind().train(known, collaborative.Choice(True, 50)), known).places == ["b"]
