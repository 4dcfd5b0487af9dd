"""Filling in the season, time of day and weather that a check-in leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ontology.fields import Position
from ontology.recommendation import Request
from ontology.records import CheckIn, Record
from waymoot.context.briefing import weather_for
from waymoot.store.database import Store
from waymoot.store.places import is_known, position
from waymoot.world.clock import now
from waymoot.world.situation import is_date_alone, visit_words
from waymoot.world.weather import Forecasts, Reading


@dataclass(frozen=True)
class Filling:
    """What a check-in left out, and could be worked out."""

    columns: dict[str, str | float] = field(default_factory=dict)
    note: str | None = None


def fill(store: Store, forecasts: Forecasts | None, records: Sequence[Record]) -> list[Filling]:
    """What each check-in's place and time tell of it. A rating gets nothing, as its time is not that of the visit."""
    checkins = {
        number: record
        for number, record in enumerate(records)
        if isinstance(record, CheckIn) and not (record.remove or record.is_listed_row or record.is_undated)
    }
    fillings = [Filling()] * len(records)
    positions = [_position(store, checkin) for checkin in checkins.values()]
    weather = weather_for(forecasts, list(map(_weather_request, checkins.values(), positions)))
    for (number, checkin), at, found in zip(checkins.items(), positions, weather, strict=True):
        known = visit_words(checkin.time or now(), at) | (vars(found) if isinstance(found, Reading) else {})
        gaps = {name: word for name, word in known.items() if word is not None and getattr(checkin, name) is None}
        fillings[number] = Filling(gaps, found if isinstance(found, str) else None)
    return fillings


def _position(store: Store, checkin: CheckIn) -> Position | None:
    """The position of a check-in's place, if it has one and the visitor may know of it."""
    with store.reading() as connection:
        return position(connection, checkin.place) if is_known(connection, checkin.place, checkin.user) else None


def _weather_request(checkin: CheckIn, at: Position | None) -> Request:
    """A request with the check-in's weather. A date alone has no hour to look up, so it gets no position."""
    has_hour = not (checkin.time and is_date_alone(checkin.time, at))
    return Request(user=checkin.user, at=at if has_hour else None, when=checkin.time, weather=checkin.weather)
