"""From the phrases of a text to filters that some place can pass."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np

from ontology.understood import Filter
from waymoot.arrays import Mask
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.filters import passing
from waymoot.kinds.table import kind_table
from waymoot.text.phrases import Phrase, is_kind


class Conditions:
    def __init__(self, places: Catalogue, visible: Mask) -> None:
        self.places = places
        self.visible = visible

    def met(self, filters: Iterable[Filter | None]) -> Mask:
        """The places that the asker may see, and that pass them all."""
        return reduce(np.logical_and, (passing(self.places, each) for each in filters if each), self.visible)

    def of(self, phrases: list[Phrase]) -> list[Filter]:
        """A filter for each wish. Alternatives, such as two kinds with "and" or "or" between them, are one."""
        filters: list[Filter] = []
        for phrase in phrases:
            if wanted := phrase.filter:
                is_alternative = filters and self._are_alternatives(filters[-1], wanted, phrase.after)
                filters.append(_either(filters.pop(), wanted) if is_alternative else wanted)
        return filters

    def eased(self, filters: list[Filter], named: Callable[[str], list[str]]) -> tuple[list[Filter], list[str]]:
        """The filters, eased if no place passes them all, and the words that then have no effect.

        A kind that no place has gives way to the places with its word in their name, or else to a broader kind. An
        occasion, or a kind that is still unmet, gives way to a kind. A quality never does, as someone may depend on it.
        """
        if self.met(filters).any():
            return filters, []
        filters = [
            self._widened(each, named) if is_kind(each) and not self.met([each]).any() else each for each in filters
        ]
        unmet = [each for each in filters if is_kind(each) and not self.met([each]).any()]
        kept = [each for each in filters if each.excludes or not (each.good_for or each in unmet)]
        if self.met(filters).any() or not any(is_kind(each) and not each.excludes for each in kept):
            return filters, []
        return kept, [each.words for each in filters if each not in kept]

    def _widened(self, wanted: Filter, named: Callable[[str], list[str]]) -> Filter:
        if ids := named(wanted.words):
            return Filter(words=wanted.words, means=f"{wanted.means}, going by names", places=ids)
        kinds = kind_table().kinds
        for kind in map(kinds.__getitem__, kinds[wanted.kinds[0]].line[1:-1] if wanted.kinds else ()):
            means = f"{kind.noun}, as none is known to be {wanted.means}"
            if kind.outing and self.met([broader := Filter(words=wanted.words, means=means, kinds=[kind.name])]).any():
                return broader
        return wanted

    def _are_alternatives(self, one: Filter, other: Filter, between: str) -> bool:
        if one.excludes or other.excludes:
            return False
        if between == "or" or (between == "and" and all(each.good_for or is_kind(each) for each in (one, other))):
            return True
        are_kinds = is_kind(one) and is_kind(other)
        return are_kinds and all(self.met([each]).any() for each in (one, other)) and not self.met([one, other]).any()


def _either(one: Filter, other: Filter) -> Filter:
    lists = {name: getattr(one, name) + getattr(other, name) for name in ("kinds", "good_for", "categories")}
    return Filter(
        words=f"{one.words} or {other.words}",
        means=f"{one.means} or {other.means}",
        attributes=one.attributes | other.attributes,
        outdoor=other.outdoor if one.outdoor is None else one.outdoor,
        **lists,
    )
