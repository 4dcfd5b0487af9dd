"""Finding places by any of their names, in its own script or in Latin letters."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain, zip_longest
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np
from anyascii import anyascii

from waymoot.arrays import Indices, Mask, among, ranges
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue
from waymoot.kinds.words import words_of
from waymoot.text.spelling import Groups, Vocabulary

OTHER_NAME = re.compile(r'"(?:(?:(?:alt|int|loc|official|old|short)_)?name(?::[\w-]{2,7})?|brand)": "((?:[^"\\]|\\.)+)')
"""Finds a place's further names in the stored text of its attributes."""
NOWHERE = np.zeros(0, dtype=int)
Match = Callable[[Vocabulary, str], Groups]


class Postings:
    """The places that have each word."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._word, self._place = array("i"), array("i")

    def add(self, place: int, words: set[str]) -> None:
        self._word.extend([self._numbers.setdefault(word, len(self._numbers)) for word in words])
        self._place.extend([place] * len(words))

    def close(self) -> None:
        """Sort what was added, so that it can be searched."""
        self.vocabulary = Vocabulary(self._numbers)
        word = np.array(list(map(self._numbers.__getitem__, self.vocabulary.words)), dtype=int).argsort()[self._word]
        self._places, self._sizes = np.array(self._place)[word.argsort(kind="stable")], np.bincount(word)
        self._starts = self._sizes.cumsum() - self._sizes
        del self._numbers, self._word, self._place

    def places(self, word: str, match: Match) -> list[Indices]:
        """The places of each group of words that match."""
        return [
            self._places[ranges(self._starts[group], self._sizes[group])[0]] for group in match(self.vocabulary, word)
        ]


class NameIndex:
    def __init__(self, places: Iterable[tuple[int, str | None, str | None]]) -> None:
        """From each place's index, name and stored attributes."""
        self.words, self.whole = Postings(), Postings()
        """The words of each name, and the name as one word."""
        for place, name, attributes in places:
            others = (each for found in OTHER_NAME.findall(attributes or "") for each in found.split(";"))
            spellings = [words for each in {name or "", *others} for words in _spellings(each) if words]
            self.words.add(place, set(chain(*spellings)))
            self.whole.add(place, set(map("".join, spellings)))
        self.words.close()
        self.whole.close()


_INDICES: WeakKeyDictionary[Catalogue, NameIndex] = WeakKeyDictionary()
"""Cached apart from the evidence, since most writes and compactions keep the catalogue."""


def name_index(evidence: Evidence) -> NameIndex:
    """Of a compacted catalogue's places, or of an edited one's changed places."""
    if (places := evidence.places) not in _INDICES:
        changed = ((place, places.attributes.text(place)) for place in places.changed.tolist())
        texts = places.attributes.of_all() if places.base is places else changed
        _INDICES[places] = NameIndex((place, places.names[place], text) for place, text in texts)
    return _INDICES[places]


class Names:
    """The names of the places that one asker may be told of."""

    def __init__(self, evidence: Evidence, visible: Mask) -> None:
        self.evidence = evidence
        self.visible = visible

    def whole(self, words: list[str], typos: bool = False) -> Indices:
        """The places that have just that name, however it is spaced."""
        return self._best("".join(words), attrgetter("whole"), Vocabulary.resembling if typos else Vocabulary.exactly)

    def having(self, words: list[str], typos: bool = False) -> Indices:
        """The places whose names contain all the words. A typo is allowed in a word that no name contains."""

        def with_word(word: str) -> Indices:
            found = self._best(word, attrgetter("words"), Vocabulary.containing)
            return self._best(word, attrgetter("words"), Vocabulary.resembling) if typos and not len(found) else found

        return reduce(np.intersect1d, map(with_word, words)) if words else NOWHERE

    def _best(self, word: str, postings: Callable[[NameIndex], Postings], match: Match) -> Indices:
        """The best group of matches that has a visible place: as the word was typed, or else in Latin letters."""
        places, evidence = self.evidence.places, self.evidence
        for spelling in dict.fromkeys(map("".join, _spellings(word))):
            groups = postings(evidence.statistic(name_index)).places(spelling, match)
            later = [] if places.base is places else postings(name_index(evidence)).places(spelling, match)
            for old, new in zip_longest(groups, later, fillvalue=NOWHERE):
                found = np.append(old[~among(old, places.changed, len(places))], new)
                if len(found := np.unique(found[self.visible[found]])):
                    return found
        return NOWHERE


def _spellings(name: str) -> Iterator[list[str]]:
    """A name's words, and the same in Latin letters."""
    yield (words := words_of(name))
    if not (plain := " ".join(words)).isascii():
        yield words_of(anyascii(plain))
