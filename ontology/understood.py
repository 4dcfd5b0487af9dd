"""What CorAg made of a request's `text`. The proposers get it in the call, and the asker in the answer."""

from typing import Any

from pydantic import Field

from ontology.content import Strict
from ontology.fields import OMITTED, Ids


def unless_empty(empty: Any) -> Any:
    """The default of a field that stays out of the JSON while it is empty."""
    return Field(default=empty, exclude_if=lambda value: not value)


class Term(Strict):
    words: str
    """As they were typed, without letter case or accents."""
    means: str
    """In plain words."""


class Filter(Term):
    """A place passes if it meets any one of the conditions. If the filter `excludes`, it must meet none."""

    kinds: list[str] = unless_empty([])
    """Names in the table of kinds. Each covers those that belong to it."""
    good_for: list[str] = unless_empty([])
    """Occasions in the table of kinds, such as `lunch`."""
    categories: list[str] = unless_empty([])
    attributes: dict[str, list[str]] = unless_empty({})
    outdoor: bool | None = OMITTED
    places: Ids = unless_empty([])
    excludes: bool = unless_empty(False)


class Name(Term):
    """The places whose names match. Only these are offered, even if they are visited, closed or far."""

    exact: Ids
    """Those that have just that name."""
    partial: Ids


class Understood(Strict):
    filters: list[Filter] = []
    """Every place of the answer passes them all."""
    name: Name | None = OMITTED
    preferences: list[Term] = []
    """Words that set a field of the request, such as `when` or `weather`."""
    corrected: dict[str, str] = {}
    """Words that were taken for typos, and what they were read as."""
    unknown: list[str] = []
    """Words that had no effect: they were not understood, or no place of the kind asked for fits them."""

    @property
    def terms(self) -> list[Term]:
        return [*filter(None, [self.name]), *self.filters, *self.preferences]

    @property
    def is_nothing(self) -> bool:
        """Whether some words are unknown, and no other says anything. No place can then be called a match."""
        return bool(self.unknown) and not self.terms

    @property
    def wants_sights(self) -> bool:
        return any("sightseeing" in each.good_for and not each.excludes for each in self.filters)
