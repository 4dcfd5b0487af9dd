"""The moment that a request is about."""

from datetime import UTC, datetime

from ontology.recommendation import Request, Situation
from waymoot.clock import DAYTIME_OF_HOUR, in_zone, season_of, zone_at


def stated(request: Request) -> Situation:
    """The request's own fields, with nothing worked out."""
    return Situation(local_time=request.when, weather=request.weather, mood=request.mood)


def worked_out(request: Request) -> Situation:
    """The clock plays a part only if the request gives a position or a time. A season needs the hemisphere."""
    time, season = request.when, None
    if request.at:
        time = in_zone(time or datetime.now(UTC).replace(microsecond=0), zone_at(*request.at))
        season = season_of(time.month, southern=request.at[0] < 0)
    daytime = DAYTIME_OF_HOUR[time.hour] if time else None
    return stated(request).model_copy(update={"local_time": time, "daytime": daytime, "season": season})
