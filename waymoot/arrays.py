"""Type names for arrays, the one way to sort scores, and fast reads of a few rows of a sparse matrix."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # a command that only prints a distance need not load SciPy
    from scipy.sparse import csr_array

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]

DECIMALS = 9
"""Scores that agree this far are equal, so that rounding noise never settles a tie."""


def spans(indptr: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """Where some rows of a compressed matrix keep their entries.

    Returns each entry's position in `data` and `indices`, and `which`: the position in `rows` of the row that it is in.
    """
    starts = indptr[rows]
    return ranges(starts, indptr[rows + 1] - starts)


def ranges(starts: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Some ranges of numbers, one after the other, and for each number the position of its range."""
    positions = (starts + sizes - sizes.cumsum()).repeat(sizes)
    positions += np.arange(len(positions))
    return positions, np.arange(len(starts)).repeat(sizes)


def padded(values: NDArray[Any], size: int) -> NDArray[Any]:
    """A copy, filled up to that size with zeros."""
    return np.concatenate([values, np.zeros(size - len(values), values.dtype)])


def at_or_zero(values: NDArray[Any], indices: Indices) -> NDArray[Any]:
    """`values[indices]`, with zeros for those beyond the end."""
    if indices.max(initial=-1) < len(values):
        return values[indices]
    found = np.zeros((len(indices), *values.shape[1:]), values.dtype)
    found[indices < len(values)] = values[indices[indices < len(values)]]
    return found


def best(order: Indices | Floats, scores: Floats, count: int) -> Indices:
    """The positions of the `count` highest scores, highest first. Ties go to the smaller key in `order`."""
    keys = -scores.round(DECIMALS)
    if len(keys) <= count:
        return np.lexsort((order, keys))
    (near,) = (keys <= np.partition(keys, count - 1)[count - 1]).nonzero()
    return near[np.lexsort((order[near], keys[near]))[:count]]


def rows_times(matrix: "csr_array", rows: Indices, vector: Floats) -> Floats:
    """`matrix[rows] @ vector`. For a few rows, SciPy's slicing costs ten times the arithmetic."""
    positions, which = spans(matrix.indptr, rows)
    return np.bincount(which, matrix.data[positions] * vector[matrix.indices[positions]], len(rows)).astype(
        float, copy=False
    )


def times_rows(weights: Floats, matrix: "csr_array", rows: Indices) -> Floats:
    """`weights @ matrix[rows]`, without SciPy's slicing."""
    positions, which = spans(matrix.indptr, rows)
    sums = np.bincount(matrix.indices[positions], weights[which] * matrix.data[positions], matrix.shape[1])
    return sums.astype(float, copy=False)


def column_counts(matrix: "csr_array", rows: Indices) -> Indices:
    """For each column, how many of these rows have an entry in it."""
    return np.bincount(matrix.indices[spans(matrix.indptr, rows)[0]], minlength=matrix.shape[1])


def among(indices: Indices, members: Indices, size: int) -> Mask:
    """`np.isin` for indices below `size`, without its sorting."""
    mask = np.zeros(size, dtype=bool)
    mask[members] = True
    return mask[indices]


def numbered(indices: Indices, size: int) -> tuple[int, Indices]:
    """Number the distinct indices from 1.

    Returns how many there are, and an array with the number of each index below `size`, or 0 if it is absent.
    """
    present = np.zeros(size, dtype=bool)
    present[indices] = True
    (distinct,) = present.nonzero()
    numbers = np.zeros(size, dtype=np.int32)
    numbers[distinct] = np.arange(1, len(distinct) + 1)
    return len(distinct), numbers
