from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import cdist, pdist
from skfuzzy import cmeans
from sklearn.metrics import davies_bouldin_score

from tests.support.data import evidence, load, public_data
from waymoot.clustering.fcm import fuzzy_c_means, memberships
from waymoot.clustering.features import place_features
from waymoot.clustering.ica import World, active, find_centres, power
from waymoot.clustering.validity import Partitions, cs_measure, davies_bouldin
from waymoot.demo.town import generate
from waymoot.paper.clusters import PaperClusters
from waymoot.settings import Paper, Settings
from waymoot.store.importing import import_tables
from waymoot.store.mirror import Mirror

COSTS = ["davies-bouldin", "cs"]


def blobs(count, dimensions, seed):
    """Forty points each, with the nearest two centres ten standard deviations apart."""
    random = np.random.default_rng(seed)
    while pdist(centres := random.random((count, dimensions))).min() < 0.25:
        pass
    points = random.normal(np.repeat(centres, 40, axis=0), pdist(centres).min() / 10)
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize(("count", "dimensions"), [(3, 2), (5, 2), (8, 2), (8, 6)])
def test_ica_finds_the_number_of_separated_blobs_for_nine_seeds_of_ten(cost, count, dimensions):
    found = [len(find_centres(blobs(count, dimensions, seed), Paper(cost=cost, seed=seed))[0]) for seed in range(10)]
    assert found.count(count) >= 9, found


@pytest.mark.parametrize("cost", COSTS)
def test_an_outlier_is_not_split_off_as_a_cluster(cost):
    points = np.vstack([np.random.default_rng(0).random((87, 2)) / 5, [1, 1]])
    assert np.bincount(cdist(points, find_centres(points, Paper(cost=cost))[0]).argmin(axis=1)).min() >= 4


def test_at_least_two_centres_are_active():
    countries = np.array([[[0.1], [0.3], [0.2]], [[0.9], [0.6], [0.51]]])
    assert active(countries).tolist() == [[False, True, True], [True, True, True]]


def test_power_is_the_normalised_lead_over_the_weakest():
    assert power(np.array([1.0, 3, 4])) == approx([0.75, 0.25, 0])


def test_empires_collapse_and_every_one_left_has_a_colony():
    world = World(blobs(3, 2, 0), Paper(), np.random.default_rng(0))
    assert (len(world.imperialists), len(world.colonies)) == (5, 45)
    for _ in range(100):
        world.compete()
        assert set(world.ruler[world.colonies]) == set(world.imperialists)
    assert len(world.imperialists) < 5


@pytest.mark.parametrize("seed", range(5))
def test_davies_bouldin_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    points, labels = random.random((60, 4)), random.choice([0, 2, 3, 7], size=(3, 60))
    assert davies_bouldin(Partitions(points, labels, 12)) == approx(
        [davies_bouldin_score(points, row) for row in labels]
    )


def test_cs_agrees_with_a_value_worked_by_hand():
    # {0, 1, 5}: farthest fellows 5, 4, 5 and centre 2. {10, 12}: 2, 2 and centre 11. {20}: 0. Nearest centres: 9, 9, 9.
    partition = Partitions(np.array([[0.0], [1], [5], [10], [12], [20]]), np.array([[0, 0, 0, 2, 2, 3]]), 5)
    assert cs_measure(partition) == approx([(14 / 3 + 2 + 0) / 27])


@pytest.mark.parametrize(("seed", "m"), [(0, 2), (1, 2), (2, 1.5), (3, 3)])
def test_fuzzy_c_means_agrees_with_scikit_fuzzy(seed, m):
    points = blobs(4, 3, seed)
    start = points[[0, 40, 80, 120]] + 0.01
    centres, degrees = fuzzy_c_means(points, start, m)
    their_centres, their_degrees, *_ = cmeans(points.T, 4, m, 1e-9, 1000, init=memberships(points, start, m).T)
    assert centres == approx(their_centres, abs=1e-4)
    assert degrees == approx(their_degrees.T, abs=1e-4)


def test_identical_places_make_one_cluster_and_a_place_on_a_centre_belongs_to_it():
    alike = np.full((3, 2), 0.5)
    assert fuzzy_c_means(alike, find_centres(alike, Paper())[0])[1].tolist() == [[1], [1], [1]]
    points = np.array([[0.0], [0], [1]])
    assert memberships(points, np.array([[0.0], [1]]), 2) == approx(np.array([[1, 0], [1, 0], [0, 1]]))


def test_features_are_the_usual_context_coded_and_scaled():
    def visit(place, count=1, **context):
        return {"user": "u", "place": place, "count": count, **context}

    known = evidence(
        places=[("sydney", None, -33.9, 151.2), ("paris", None, 48.9, 2.35), ("oslo", None, 59.9, 10.7)],
        checkins=[
            visit("sydney", time=datetime(2026, 1, 5, 22), weather="sunny", temperature=30),  # 09:00, in summer
            visit("paris", time=datetime(2026, 1, 5, 22), weather="rainy", count=3, temperature=0),  # 23:00, in winter
            visit("paris", weather="snowy", temperature=20),
            visit("oslo", time=datetime(2026, 1, 5, 22), weather="cold", daytime="evening", season="autumn"),
        ],
    )
    features = place_features(known, known.places.find(["sydney", "paris", "oslo"]))
    assert features.drop(columns=["lat", "lon"]).to_dict("list") == {
        "visits": [0, 1, 0],
        "weather": [0, 0.5, 1],
        "daytime": [0, 1, 2 / 3],
        "season": [0, 1, 0.5],
        "temperature": [1, 0, 0.5],
    }


def largest_share(store, cost):
    clusters = PaperClusters(Settings(paper=Paper(cost=cost))).learn(Mirror(store).latest())["cluster"]
    return np.bincount(clusters).max() / len(clusters)


@pytest.mark.parametrize("cost", COSTS)
def test_no_cluster_holds_most_of_the_demo(store, cost):
    import_tables(store, generate())
    assert largest_share(store, cost) <= 0.8


@pytest.mark.parametrize("cost", COSTS)
def test_no_cluster_holds_most_of_melbourne(store, cost):
    folder = public_data("melbourne")
    places = pd.read_csv(folder / "poi-Melb-all.csv")[["poiID", "poiLat", "poiLon"]]
    photos = pd.read_csv(folder / "userVisits-Melb.csv", sep=";").query("946684800 < dateTaken < 1420070400")
    visits = photos.drop_duplicates(["userID", "poiID", "seqID"])[["userID", "poiID", "dateTaken"]]
    load(
        store,
        places=places.to_csv(index=False, header=["id", "lat", "lon"]),
        checkins=visits.to_csv(index=False, header=["user", "place", "time"]),
    )
    assert largest_share(store, cost) <= 0.8
