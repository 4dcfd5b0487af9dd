"""Variety: a step after the count, which holds a place back while the list has enough like it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence, row
from waymoot.evidence.categories import category_key
from waymoot.evidence.kind_hours import learn_kind_hours
from waymoot.evidence.lifts import learn_lifts
from waymoot.kinds.table import kind_table
from waymoot.kinds.words import words_of
from waymoot.proposer import Model, Query

PAGE = 10
MOST = {"chain": 1, "kind": 5, "saved": 3}
"""How many of each PAGE places may be of one chain, of one most specific kind, and saved by the user."""
FARTHER, NEAR_KM = 2, 3
"""A place gives way only to one that is near: within NEAR_KM, or at most FARTHER times as far."""
ABSURD = -2
"""Nor does it give way to one whose log chance is so much lower by common sense, weather and tastes."""
Group = tuple[str, int | str]
"""A key of MOST, with a chain's name or a feature's number."""


def learn_habits(evidence: Evidence) -> Model:
    """For CorAg's model: what visits show of the situations that places suit. It overrules common sense here too."""
    return learn_lifts(evidence) | learn_kind_hours(evidence)


class Variety:
    """Goes down an order of places. Its first n never depend on how many are wanted, so pages fit together."""

    def __init__(self, query: Query, places: Indices) -> None:
        self.query = query
        self.catalogue = query.evidence.places
        self.places = places
        self._groups: dict[int, list[Group]] = {}

    def pick(self, count: int) -> tuple[list[str], dict[str, str]]:
        """The ids of the first `count` places in the varied order; and of those that were held back, with why."""
        waiting, picked, held = list(range(len(self.places))), list[int](), dict[int, str]()
        while waiting and len(picked) < count:
            taken = Counter(group for each in picked[len(picked) // PAGE * PAGE :] for group in self._groups_of(each))
            full = {group for group, times in taken.items() if times >= MOST[group[0]]}
            fitting = (each for each in self._stand_ins(waiting) if full.isdisjoint(self._groups_of(each)))
            picked.append(chosen := next(fitting, waiting[0]))
            for passed in waiting[: waiting.index(chosen)]:
                if passed not in held and (group := self._first_of(full, passed)) is not None:
                    held[passed] = self._why(passed, group)
            waiting.remove(chosen)
        ids = [self.catalogue.ids[place] for place in self.places.tolist()]
        return [ids[each] for each in picked], {ids[each]: why for each, why in held.items()}

    def _stand_ins(self, waiting: list[int]) -> Iterator[int]:
        """The first place, and then those to which it may give way."""
        yield (first := waiting[0])
        later = np.array(waiting[1:], dtype=int)
        may: Mask = self._sense[later] > self._sense[first] + ABSURD
        if self.query.request.at:
            km = self.query.choices.km(self.places)
            may &= km[later] <= max(NEAR_KM, FARTHER * km[first])
        yield from later[may].tolist()

    @cached_property
    def _sense(self) -> Floats:
        query, places = self.query, self.places
        logs = query.common_sense.signals(places) | query.leanings.signals(places)
        return sum(logs.values(), query.lifts.logs(places).get("weather", np.zeros(len(places))))

    def _first_of(self, groups: set[Group], position: int) -> Group | None:
        return next(filter(groups.__contains__, self._groups_of(position)), None)

    def _groups_of(self, position: int) -> list[Group]:
        if position not in self._groups:
            place = int(self.places[position])
            groups: list[Group] = [("kind", kind) for kind in self._kinds(place) if not self._asked_for(place)]
            groups += [("chain", chain)] if (chain := " ".join(words_of(self._brand(place)))) else []
            self._groups[position] = groups + [("saved", "")] * (place in self.query.own.saved)
        return self._groups[position]

    def _brand(self, place: int) -> str:
        return self.catalogue.attributes(place).get("brand") or self.catalogue.names[place] or ""

    def _kinds(self, place: int) -> list[int]:
        """Its most specific kinds. If the table knows none of its categories, those stand for kinds."""
        kinds = self.catalogue.place_kinds
        features = row(kinds.specific, kinds.profile[place])[0].tolist()
        return [number for number in features if number < len(kinds.kinds)] or features

    def _asked_for(self, place: int) -> bool:
        return not self._wanted.isdisjoint(self._kinds(place))

    @cached_property
    def _wanted(self) -> set[int]:
        """The features that the request asks for: by a filter, or by the places that it wants more of."""
        request, table, features = self.query.request, kind_table(), self.catalogue.place_kinds.features
        filters = [each for each in (request.understood.filters if request.understood else ()) if not each.excludes]
        words = [*(request.categories or ()), *(word for each in filters for word in (*each.kinds, *each.categories))]
        words += [value for values in (request.where or {}).values() for value in values]
        names = [kind.name if (kind := table.of_category(word)) else category_key(word) for word in words]
        liked = (feature for place in self.query.own.examples.tolist() for feature in self._kinds(place))
        return {*(features[name] for name in names if name in features), *liked}

    def _why(self, position: int, group: Group) -> str:
        match group:
            case ("kind", int(feature)):
                what = f"{MOST['kind']} of the kind {list(self.catalogue.place_kinds.features)[feature]}"
            case ("chain", _):
                what = self._brand(int(self.places[position]))
            case _:
                what = f"{MOST['saved']} saved places"
        return f"its ten already have {what[:120]}"
