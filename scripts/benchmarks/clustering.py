"""Times fuzzy c-means and ICA on the features of a town's places, against scikit-fuzzy and mealpy."""

from functools import partial
from time import perf_counter

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.report import row
from benchmarks.society import seconds
from waymoot.arrays import Floats
from waymoot.clustering import ica
from waymoot.clustering.fcm import fuzzy_c_means, memberships
from waymoot.clustering.features import place_features
from waymoot.evidence import Evidence
from waymoot.settings import Paper

SEEDS = range(5)


def compare(evidence: Evidence) -> None:
    points = place_features(evidence, np.flatnonzero(evidence.offered)).to_numpy(dtype=float)
    ours, theirs = np.mean(
        [_time_fuzzy_c_means(points, ica.find_centres(points, Paper(seed=seed))[0]) for seed in SEEDS], axis=0
    )
    row("Fuzzy c-means, to the same objective", ours, "s", "scikit-fuzzy", theirs, faster=True)
    sample = points[np.random.default_rng(0).choice(len(points), Paper().sample, replace=False)]
    ours, theirs = np.mean([_time_ica(sample, seed) for seed in SEEDS], axis=0)
    row("ICA, to the cost that both reach", ours[0], "s", "mealpy", theirs[0], faster=True)
    row(f"ICA, all 100 rounds, to a cost of {ours[2]:.3f}", ours[1], "s", f"mealpy, {theirs[2]:.3f}", theirs[1], True)


def _time_fuzzy_c_means(points: Floats, start: Floats) -> Floats:
    """Our seconds and scikit-fuzzy's, from the same start and in turns. It uses the tolerance of its own example."""
    from skfuzzy import cmeans

    def objective(centres: Floats) -> float:
        return float((memberships(points, centres, 2) ** 2 * cdist(points, centres, "sqeuclidean")).sum())

    ours = partial(fuzzy_c_means, points, start)
    theirs = partial(cmeans, points.T, len(start), 2, error=0.005, maxiter=1000, init=memberships(points, start, 2).T)
    if objective(ours()[0]) > objective(theirs()[0]) * (1 + 1e-6):
        raise RuntimeError("fuzzy c-means stopped short of scikit-fuzzy's objective")
    return np.median([(seconds(ours), seconds(theirs)) for _ in range(5)], axis=0)


def _time_ica(points: Floats, seed: int) -> tuple[list[float], list[float]]:
    """For our ICA and for mealpy's: the seconds to a cost that both reach, the seconds for all rounds, the final cost.

    Both have the same cost function, countries, empires and rounds.
    """
    from mealpy import ICA, FloatVar

    settings = Paper(seed=seed)
    shape = 1, settings.centres, points.shape[1] + 1
    tried: list[tuple[float, float]] = []

    def cost(country: Floats) -> float:
        tried.append((ica.cost(points, country.reshape(shape), settings)[0], perf_counter()))
        return tried[-1][0]

    bounds = FloatVar(lb=np.zeros(shape).ravel(), ub=np.ones(shape).ravel())
    model = ICA.OriginalICA(epoch=settings.rounds, pop_size=settings.countries, empire_count=settings.imperialists)
    problem, started = {"obj_func": cost, "bounds": bounds, "minmax": "min", "log_to": None}, perf_counter()
    theirs = seconds(lambda: model.solve(problem, seed=seed))
    costs = ica.find_centres(points, settings)[1][:, 0]
    both = max(costs[-1], min(tried)[0])
    enough = Paper(seed=seed, rounds=max(int((costs <= both).argmax()), 1))
    ours = [seconds(partial(ica.find_centres, points, chosen)) for chosen in (enough, settings)]
    return [*ours, costs[-1]], [next(at for reached, at in tried if reached <= both) - started, theirs, min(tried)[0]]
