"""Names for the kinds of array, and the one way to put scores in order."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

DECIMALS = 9
"""Scores that agree this far are equal, so that rounding noise never settles a tie."""


def spans(indptr: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """For some rows of a compressed matrix: the positions of all their entries, and which of the rows each is in."""
    sizes = indptr[rows + 1] - indptr[rows]
    which = np.repeat(np.arange(len(rows)), sizes)
    return np.arange(len(which)) + (indptr[rows] - sizes.cumsum() + sizes)[which], which


def best(indices: Indices, scores: Floats, count: int) -> Indices:
    """The positions of the `count` highest scores, highest first. Ties go to the smaller index."""
    keys = -scores.round(DECIMALS)
    near = np.arange(len(keys))
    if len(keys) > count:
        near = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return near[np.lexsort((indices[near], keys[near]))[:count]]
