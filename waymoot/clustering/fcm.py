"""Fuzzy c-means (ica-fcm, equations 13 to 16)."""

import numpy as np
from scipy.spatial.distance import cdist

from waymoot.arrays import Floats

TOLERANCE = 3e-5
MAX_STEPS = 500
BLOCK = 4096
"""Points are taken this many at a time, so that all passes over them stay within the processor's cache."""
NEAR = 1e-12


def memberships(points: Floats, centres: Floats, m: float) -> Floats:
    """u_ik = 1 / sum_j (d_ik / d_jk)^(2 / (m - 1)). A point exactly on a centre belongs to it alone."""
    squared = np.maximum(cdist(points, centres, "sqeuclidean"), np.finfo(float).tiny)
    closeness = (squared.min(axis=1, keepdims=True) / squared) ** (1 / (m - 1))
    return closeness / closeness.sum(axis=1, keepdims=True)


def fuzzy_c_means(points: Floats, centres: Floats, m: float = 2) -> tuple[Floats, Floats]:
    """The centres, and the memberships as points by clusters.

    It repeats v_i = sum_k u_ik^m x_k / sum_k u_ik^m until no centre moves by TOLERANCE.
    """
    # With each point as (x, 1, |x|^2), one product gives the squared distances, and another both sums.
    lifted = np.column_stack([points, np.ones(len(points)), (points**2).sum(axis=1)])
    blocks = [np.ascontiguousarray(lifted[start : start + BLOCK].T) for start in range(0, len(points), BLOCK)]
    for _ in range(MAX_STEPS):
        lifted_centres = np.column_stack([-2 * centres, (centres**2).sum(axis=1) + NEAR, np.ones(len(centres))])
        sums = np.sum([_weights(lifted_centres @ block, m) @ block[:-1].T for block in blocks], axis=0)
        before, centres = centres, np.divide(sums[:, :-1], sums[:, -1:], out=centres.copy(), where=sums[:, -1:] > 0)
        if np.abs(centres - before).max(initial=0) < TOLERANCE:
            break
    return centres, memberships(points, centres, m)


def _weights(squared: Floats, m: float) -> Floats:
    """u^m, clusters by points, from their squared distances, which it may overwrite."""
    u = np.reciprocal(squared, out=squared) if m == 2 else (squared.min(axis=0) / squared) ** (1 / (m - 1))
    u *= 1 / u.sum(axis=0)
    u **= m
    return u
