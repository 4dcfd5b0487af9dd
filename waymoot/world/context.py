"""What ContextAg adds to a request or a check-in: the words for its time and, where it may ask, the weather."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ontology.fields import Position
from ontology.negotiation import Briefing
from ontology.recommendation import Request
from ontology.records import CheckIn, Record
from waymoot.store.database import Store
from waymoot.store.places import is_offered, position
from waymoot.world.clock import now
from waymoot.world.situation import is_date_alone, visit_words, worked_out
from waymoot.world.weather import Forecasts, Reading


@dataclass(frozen=True)
class Filling:
    """What a check-in left out, and could be worked out."""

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
        """What a check-in's place and time tell of it. The time of a rating tells nothing of the visit."""
        checkins = {
            number: act
            for number, act in enumerate(acts)
            if isinstance(act, CheckIn) and not (act.remove or act.is_listed_row or act.is_undated)
        }
        fillings = [Filling()] * len(acts)
        places = [self._position(checkin) for checkin in checkins.values()]
        requests = list(map(_asking_for_weather, checkins.values(), places))
        for (number, checkin), at, found in zip(checkins.items(), places, self._weather(requests), strict=True):
            known = visit_words(checkin.time or now(), at) | (vars(found) if isinstance(found, Reading) else {})
            gaps = {name: word for name, word in known.items() if word is not None and getattr(checkin, name) is None}
            fillings[number] = Filling(gaps, found if isinstance(found, str) else None)
        return fillings

    def _position(self, checkin: CheckIn) -> Position | None:
        """Of its place, if that has one and the visitor may know of it."""
        with self.store.reading() as connection:
            return position(connection, checkin.place) if is_offered(connection, checkin.place, checkin.user) else None

    def _weather(self, requests: Sequence[Request]) -> list[Reading | str | None]:
        """For those that have a position and state none: the weather, or a note of why there is none."""
        wanted = {
            number: (request.at, time)
            for number, request in enumerate(requests)
            if request.at and not request.weather and (time := worked_out(request).local_time)
        }
        found = dict(zip(wanted, self.forecasts.look_up(list(wanted.values())), strict=True)) if self.forecasts else {}
        return list(map(found.get, range(len(requests))))


def _asking_for_weather(checkin: CheckIn, at: Position | None) -> Request:
    """A request with the check-in's weather. A date alone has no hour to look up, so it gets no position."""
    has_hour = not (checkin.time and is_date_alone(checkin.time, at))
    return Request(user=checkin.user, at=at if has_hour else None, when=checkin.time, weather=checkin.weather)
