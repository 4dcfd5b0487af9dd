"""Names for the kinds of array, and the one way to put scores in order."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

DECIMALS = 9
"""Scores that agree this far are equal, so that rounding noise never settles a tie."""


def best(indices: Indices, scores: Floats, count: int) -> Indices:
    """The positions of the `count` highest scores, highest first. Ties go to the smaller index."""
    keys = -scores.round(DECIMALS)
    near = np.arange(len(keys))
    if len(keys) > count:
        near = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return near[np.lexsort((indices[near], keys[near]))[:count]]
