"""Fuzzy c-means (ica-fcm, equations 13 to 16)."""

import numpy as np
from scipy.spatial.distance import cdist

from waymoot.arrays import Floats

TOLERANCE = 1e-6
MAX_STEPS = 500


def memberships(points: Floats, centres: Floats, m: float) -> Floats:
    """u_ik = 1 / sum_j (d_ik / d_jk)^(2 / (m - 1)). A point exactly on a centre belongs to it alone."""
    squared = np.maximum(cdist(points, centres, "sqeuclidean"), np.finfo(float).tiny)
    closeness = (squared.min(axis=1, keepdims=True) / squared) ** (1 / (m - 1))
    return closeness / closeness.sum(axis=1, keepdims=True)


def fuzzy_c_means(points: Floats, centres: Floats, m: float = 2) -> tuple[Floats, Floats]:
    """Centres, and points-by-clusters memberships. Repeats v_i = sum_k u_ik^m x_k / sum_k u_ik^m until they rest."""
    for _ in range(MAX_STEPS):
        weights = memberships(points, centres, m) ** m
        totals = weights.sum(axis=0)[:, None]
        before, centres = centres, np.divide(weights.T @ points, totals, out=centres.copy(), where=totals > 0)
        if np.abs(centres - before).max(initial=0) < TOLERANCE:
            break
    return centres, memberships(points, centres, m)
