"""What ContextAg adds to a request or a visit: the words for its time and, where it may ask, the weather."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ontology.negotiation import Briefing
from ontology.recommendation import Request
from ontology.records import Record, Visit
from waymoot.situation import worked_out
from waymoot.store.database import Store
from waymoot.store.recording import position
from waymoot.weather import Forecasts, Reading


@dataclass(frozen=True)
class Filling:
    """What a visit left out, and could be worked out."""

    columns: dict[str, str | float] = field(default_factory=dict)
    note: str | None = None


class Context:
    """Without `forecasts`, nothing leaves the machine."""

    def __init__(self, store: Store, forecasts: Forecasts | None) -> None:
        self.store = store
        self.forecasts = forecasts

    def brief(self, requests: Sequence[Request]) -> list[Briefing]:
        briefings, version = [], self.store.version()
        for request, found in zip(requests, self._weather(requests), strict=True):
            situation = worked_out(request)
            if isinstance(found, Reading):
                situation = situation.model_copy(update={"weather": found.weather})
            briefings.append(Briefing(situation=situation, version=version, notes=[found] * isinstance(found, str)))
        return briefings

    def fill(self, acts: Sequence[Record]) -> list[Filling]:
        """A visit is in the situation of a request made at its place and time."""
        visits = {number: act for number, act in enumerate(acts) if isinstance(act, Visit) and not act.remove}
        requests = [
            Request(user=visit.user, at=position(self.store, visit), when=visit.time, weather=visit.weather)
            for visit in visits.values()
        ]
        fillings = [Filling()] * len(acts)
        for (number, visit), request, found in zip(visits.items(), requests, self._weather(requests), strict=True):
            known = worked_out(request).model_dump(include={"season", "daytime"})
            known |= vars(found) if isinstance(found, Reading) else {}
            gaps = {name: value for name, value in known.items() if value is not None and getattr(visit, name) is None}
            fillings[number] = Filling(gaps, found if isinstance(found, str) else None)
        return fillings

    def _weather(self, requests: Sequence[Request]) -> list[Reading | str | None]:
        """For those that have a position and state none: the weather, or a note of why there is none."""
        wanted = {
            number: (request.at, time)
            for number, request in enumerate(requests)
            if request.at and not request.weather and (time := worked_out(request).local_time)
        }
        found = dict(zip(wanted, self.forecasts.look_up(list(wanted.values())), strict=True)) if self.forecasts else {}
        return list(map(found.get, range(len(requests))))
