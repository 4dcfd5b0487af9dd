"""Learning how much each signal counts, from lists in which the right places are known."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from waymoot.arrays import Floats, Mask

FEWEST_LISTS = 30
RIDGE = 20.0
"""How firmly weights are held to their prior: about as firmly as by that many lists."""


def fit(lists: Sequence[tuple[Floats, Mask]], prior: Floats, lowest: Floats) -> Floats:
    """The weights w, each at least `lowest`, under which a softmax over each list's rows x favours its right ones.

    It minimises  sum_lists sum_right (log sum_j exp(x_j . w) - x_right . w) / sqrt(rights) + RIDGE |w - prior|^2 / 2,
    with w measured in standard deviations of its signal. That is convex, so every machine finds the same weights.
    """
    lists = [(rows, right) for rows, right in lists if right.any() and not right.all()]
    if len(lists) < FEWEST_LISTS:
        return prior
    x = np.concatenate([rows - rows.mean(axis=0) for rows, _ in lists], dtype=float)
    spread = np.where(x.std(axis=0) > 1e-6, x.std(axis=0), 1)
    x /= spread
    sizes = np.array([len(right) for _, right in lists])
    starts = sizes.cumsum() - sizes
    target = np.concatenate([right / np.sqrt(right.sum()) for _, right in lists])
    mass = np.add.reduceat(target, starts)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = x @ weights
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        from_prior = weights - prior * spread
        value = mass @ np.log(totals) - target @ scores + RIDGE * from_prior @ from_prior / 2
        return value, (odds * np.repeat(mass / totals, sizes) - target) @ x + RIDGE * from_prior

    bounds = [(low, None) for low in lowest * spread]
    found = minimize(loss, prior * spread, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-10})
    return (found.x / spread).round(3)
