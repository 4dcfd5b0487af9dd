"""An answer's notes: why it has no places, what was not understood, and which places are far."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

import numpy as np

from ontology.fields import Position
from ontology.recommendation import Request, Situation
from waymoot.arrays import Indices, Mask, column_counts
from waymoot.evidence import Evidence
from waymoot.evidence.categories import category_key
from waymoot.evidence.eligibility import REACH_KM, Choices, eligible
from waymoot.evidence.feedback import DISMISSED
from waymoot.evidence.filters import passing
from waymoot.evidence.own_places import OwnPlaces
from waymoot.world.geo import distance_km, spoken

NAMED = 10
"""A note names at most this many ids or words."""


class Notes:
    def __init__(self, evidence: Evidence, request: Request, situation: Situation) -> None:
        self.evidence = evidence
        self.places = evidence.places
        self.request = request
        self.situation = situation

    def on(self, winners: Indices) -> list[str]:
        notes = [*self._unknown_words(), *self._unknown_categories(), *self._unmet(winners), *self._distance(winners)]
        if not len(winners):
            notes = [*notes, *filter(None, [self._why_empty()])] or ["no place passes the request's filters"]
        return [*notes, *self._unknown_candidates(), *self._examples(winners), *self._paper_pages()]

    @cached_property
    def _known(self) -> Mask:
        """The places that this user may see. No note may mention any other."""
        return self.evidence.offered & self.places.visible_to(self.request.user)

    def _eligible(self, **changes: object) -> Mask:
        """The places that would be eligible if these fields of the request were changed."""
        return eligible(self.evidence, self.request.model_copy(update=changes), self.situation)

    def _why_empty(self) -> str | None:
        if not self.evidence.offered.any():
            return "the store holds no places yet: import a town, places.csv or ratings.csv with `waymoot import`"
        if self.request.offset and (count := self._eligible().sum()):
            return f"the list ends before this page: {count} {'place fits' if count == 1 else 'places fit'}"
        if self._eligible().any():
            return "none of the voters asked for had anything to propose"
        if self.request.objections and self._eligible(objections=None).any():
            return "the objections leave no place; ask afresh, without `follows`"
        if self._eligible(open_now=False).any():
            return "every place that fits is closed then; set `open_now` to false to see them"
        if self._eligible(open_now=False, revisit=True).any():
            return "this user has been to every place that fits; set `revisit` to see those again"
        if (
            len(self.evidence.feedback.places_of(self.evidence.user(self.request.user), DISMISSED))
            and self._eligible(user=None, open_now=False).any()
        ):
            return "this user has dismissed every place that fits"
        return None

    def _unknown_words(self) -> Iterator[str]:
        if (said := self.request.understood) and said.unknown:
            words = ", ".join(f'"{word}"' for word in said.unknown[:NAMED])
            advice = '; try a kind of place, such as "coffee" or "things to see", or a name' if said.is_nothing else ""
            yield f"could make no use of {words}{advice}"

    def _unmet(self, winners: Indices) -> Iterator[str]:
        """For an empty answer, each condition that no place meets by itself."""
        if len(winners) or not self._known.any():
            return
        for key, values in (self.request.where or {}).items():
            if not (self._known & self.places.attributes.having(key, values)).any():
                yield f'no place has the attribute "{key}" as {" or ".join(value[:60] for value in values[:NAMED])}'
        for each in self.request.understood.filters if self.request.understood else ():
            if not (self._known & passing(self.places, each)).any():
                yield f'no place is known to fit "{each.words}"'

    def _unknown_candidates(self) -> Iterator[str]:
        index = self.places.index
        if unknown := [id_ for id_ in self.request.candidates or () if id_ not in index or not self._known[index[id_]]]:
            yield f"left out, as the store lists no such place: {', '.join(unknown[:NAMED])}"

    def _examples(self, winners: Indices) -> Iterator[str]:
        if not self.request.like:
            return
        examples, kinds = OwnPlaces(self.evidence, self.request).examples, self.places.place_kinds
        seen = {self.places.ids[place] for place in examples}
        if unknown := [id_ for id_ in self.request.like if id_ not in seen]:
            yield f"ignored in `like`, as the store lists no such place: {', '.join(unknown[:NAMED])}"
        wanted = column_counts(kinds.specific, kinds.profile[examples])
        if seen and self.request.method == "paper":
            yield "the papers have no `like`, so those places are only left out"
        elif wanted.any() and len(winners) and not wanted @ column_counts(kinds.matrix, kinds.profile[winners]):
            yield "none of these is of the same kind as a place in `like`; such places may be closed or far"

    def _paper_pages(self) -> Iterator[str]:
        if self.request.offset and self.request.method == "paper":
            yield "under `paper` a longer list is another vote, so this page may repeat places of an earlier one"

    def _unknown_categories(self) -> Iterator[str]:
        named = [*(self.request.categories or ()), *(self.request.not_categories or ())]
        holds_each = ((self._known & self.places.in_categories([word])).any() for word in named)
        if all(holds_each) or not self._known.any():
            return
        in_use = (self._known @ self.places.kinds).nonzero()[0]
        known = dict(sorted((self.places.categories.keys[n], self.places.categories.names[n]) for n in in_use))
        unknown = {key: word for word in named if (key := category_key(word)) not in known}
        for key, word in islice(unknown.items(), NAMED):
            nearest = get_close_matches(key, known) or get_close_matches(key, known, n=1, cutoff=0)
            advice = f"the nearest known: {', '.join(map(known.__getitem__, nearest))}"
            yield f'no place has the category "{word}"; {advice if known else "the places have no categories"}'

    def _distance(self, winners: Indices) -> Iterator[str]:
        if not (at := self.request.at):
            return
        km = distance_km(at, self.places.lat[winners], self.places.lon[winners])
        far = km[km > REACH_KM]
        if (km <= REACH_KM).any():
            if len(far):
                are = "is" if len(far) == 1 else "are"
                yield f"{len(far)} of these places {are} far: {spoken(far.min())} away or more"
        elif REACH_KM < (nearest := self._nearest_km(at)) < np.inf:
            swapped = abs(at[1]) <= 90 and self._nearest_km((at[1], at[0])) < nearest / 10
            hint = "; latitude and longitude may be swapped" if swapped else ""
            yield f"nothing is near: the nearest place is {spoken(nearest)} away{hint}"
        elif len(far):
            yield f"no place that fits is near: these are {spoken(far.min())} away or more"

    def _nearest_km(self, at: Position) -> float:
        anything = Request(user=self.request.user, at=at, revisit=True, open_now=False)
        located = Choices(self.evidence, anything, self.situation).nearest(1)
        return float(distance_km(at, self.places.lat[located], self.places.lon[located]).min(initial=np.inf))
