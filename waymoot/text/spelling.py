"""Finding words despite typos."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import islice

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from waymoot.arrays import Indices
from waymoot.kinds.words import UNSPACED

MOST_PARTS = 2000
Groups = list[list[int]]
"""The numbers of some words, the best matches first."""


def typos_allowed(word: str) -> int:
    """A typo is a letter that is added, lost or changed, or two that are swapped."""
    if word.isdigit():
        return 0
    return 2 if len(word) >= 9 else 1 if len(word) >= (3 if UNSPACED.search(word) else 4) else 0


class Vocabulary:
    """Distinct words, numbered in the order of their lengths."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted(set(words), key=lambda word: (len(word), word))
        self._text = "\n".join(self.words)
        self._ends = np.cumsum([len(word) + 1 for word in self.words], dtype=int)
        self._letters = _letters(self.words)

    def exactly(self, word: str) -> Groups:
        at = bisect_left(self.words, (len(word), word), key=lambda other: (len(other), other))
        return [[at]] if self.words[at : at + 1] == [word] else []

    def containing(self, word: str) -> Groups:
        """The shortest words that it is part of, as of a compound. Three letters are too few, if spaces end words."""
        if len(word) < (2 if UNSPACED.search(word) else 4):
            return self.exactly(word)
        starts = (found.start() for found in re.finditer(re.escape(word), self._text))
        return [self._ends.searchsorted(list(islice(starts, MOST_PARTS)), side="right").tolist()]

    def resembling(self, word: str) -> Groups:
        """The words that are no typo away, then one, and so on, as far as is allowed."""
        allowed = typos_allowed(word)
        start = bisect_left(self.words, len(word) - allowed, key=len)
        end = bisect_right(self.words, len(word) + allowed, key=len)
        near = start + (np.bitwise_count(self._letters[start:end] ^ _letters([word])) <= 2 * allowed).nonzero()[0]
        alike = {number: self.words[number] for number in near.tolist()}
        found = process.extract(word, alike, scorer=OSA.distance, score_cutoff=allowed, limit=None)
        return [[number for _, distance, number in found if distance == typos] for typos in range(allowed + 1)]


def _letters(words: list[str]) -> Indices:
    """For each word, 64 bits for the letters that it has. A typo changes at most two, so few need comparing."""
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    sizes = np.array(list(map(len, words)), dtype=int)
    return np.bitwise_or.reduceat(np.uint64(1) << (codes % 64).astype(np.uint8), sizes.cumsum() - sizes)
