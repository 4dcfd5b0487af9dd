"""The moment that a request or a check-in is about."""

from datetime import datetime

from ontology.fields import Position
from ontology.recommendation import Request, Situation
from ontology.vocabulary import Daytime, Word
from waymoot.world.clock import DAYTIME_OF_HOUR, WEEKDAYS, daytime_as_written, in_zone, now, season_of, zone_at


def stated(request: Request) -> Situation:
    """The situation from the request's own fields. It has a time only if the request has `at`, `when` or `open_now`."""
    time = request.when or (now() if request.at or request.open_now else None)
    if time and request.at:
        time = in_zone(time, zone_at(*request.at))
    return Situation(local_time=time, weather=request.weather, mood=request.mood)


def worked_out(request: Request) -> Situation:
    """The stated situation, plus the time of day and weekday if the local time is known, and the season with `at`."""
    situation = stated(request)
    if not (time := situation.local_time) or not request.has_clock:
        return situation
    season = season_of(time.month, southern=request.at[0] < 0) if request.at else None
    words = {"daytime": DAYTIME_OF_HOUR[time.hour], "weekday": WEEKDAYS[time.weekday()], "season": season}
    return situation.model_copy(update=words)


def is_date_alone(time: datetime, at: Position | None) -> bool:
    """Whether it is midnight sharp on the place's clock, which is how a date without a time of day is kept."""
    return (in_zone(time, zone_at(*at)) if at and time.tzinfo else time).time() == datetime.min.time()


def visit_words(time: datetime, at: Position | None) -> dict[str, Word]:
    """The season and time of day of a check-in, as far as its time and its place's position tell them."""
    if not at:
        return {"daytime": Daytime(word)} if (word := daytime_as_written(time)) else {}
    local = in_zone(time, zone_at(*at))
    words: dict[str, Word] = {"season": season_of(local.month, southern=at[0] < 0)}
    return words if is_date_alone(time, at) else words | {"daytime": DAYTIME_OF_HOUR[local.hour]}
