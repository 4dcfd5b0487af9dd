"""Which places are in which categories."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array, vstack

from waymoot.arrays import Indices, Mask


def category_key(category: str) -> str:
    """The form in which categories are compared: without letter case or accents, and with a space for - and _."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", category.casefold()))
    return re.sub(r"[\s_-]+", " ", plain).strip()


class Categories:
    def __init__(self, names: dict[str, str], matrix: csr_array) -> None:
        self.keys, self.names = list(names), list(names.values())
        """Each category's `category_key`, and its spelling in lower case."""
        self.matrix = matrix
        """Places by categories. A place's row is in the order of the keys, and sums to 1, or to 0 if it has none."""
        self.sizes: Indices = np.bincount(matrix.indices, minlength=len(names))
        self._numbers = dict(zip(names, range(len(names)), strict=True))

    @classmethod
    def of(cls, cells: Sequence[Any], private: Mask) -> "Categories":
        """From each place's cell of `categories`. A public place's spelling is preferred."""
        public_first = private.argsort(kind="stable")
        codes, distinct = pd.factorize(np.array(cells, dtype=object)[public_first], use_na_sentinel=False)
        names = dict(sorted(_spellings(distinct).items()))
        return cls(names, _matrix(distinct, names)[codes[public_first.argsort()]])

    def replaced(self, places: Indices, cells: Sequence[Any], count: int) -> "Categories":
        """The categories of `count` places, of which some have these cells. A new category comes last."""
        names = dict(zip(self.keys, self.names, strict=True))
        names |= {key: name for key, name in _spellings(cells).items() if key not in names}
        old = self.matrix
        old = csr_array((old.data, old.indices, old.indptr), shape=(old.shape[0], len(names)))
        rows = np.arange(count)
        rows[places] = old.shape[0] + np.arange(len(places))
        return Categories(names, vstack([old, _matrix(cells, names)], format="csr")[rows])

    def holding(self, categories: Iterable[str]) -> Mask:
        """The places in any of these categories, however they are spelled."""
        mask, members = np.zeros(self.matrix.shape[0], dtype=bool), self._members
        for number in map(self._numbers.get, map(category_key, categories)):
            if number is not None:
                mask[members.indices[members.indptr[number] : members.indptr[number + 1]]] = True
        return mask

    def spelling(self, key: str) -> str:
        return self.names[self._numbers[key]]

    @cached_property
    def _members(self) -> csc_array:
        return self.matrix.tocsc()


def _split(cell: Any) -> list[str]:
    return cell.split(";") if isinstance(cell, str) else []


def _spellings(cells: Iterable[Any]) -> dict[str, str]:
    """The first spelling of each category, by its key."""
    spellings: dict[str, str] = {}
    for category in dict.fromkeys(category for cell in cells for category in _split(cell)):
        spellings.setdefault(category_key(category), category.lower())
    return spellings


def _matrix(cells: Sequence[Any], keys: Iterable[str]) -> csr_array:
    numbers = {key: number for number, key in enumerate(keys)}
    key_of = {category: category_key(category) for category in {each for cell in cells for each in _split(cell)}}
    rows = [sorted(set(map(key_of.__getitem__, _split(cell)))) for cell in cells]
    sizes = np.array(list(map(len, rows)), dtype=int)
    columns = np.array([numbers[key] for row in rows for key in row], dtype=int)
    return csr_array((1 / sizes.repeat(sizes), columns, np.append(0, sizes.cumsum())), shape=(len(rows), len(numbers)))
