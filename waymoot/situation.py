"""The moment that a request is about."""

from ontology.recommendation import Request, Situation
from waymoot.clock import DAYTIME_OF_HOUR, WEEKDAYS, in_zone, now, season_of, zone_at


def stated(request: Request) -> Situation:
    """The request's own fields. The clock plays a part only if it gives `at`, `when` or `open_now`."""
    time = request.when or (now() if request.at or request.open_now else None)
    if time and request.at:
        time = in_zone(time, zone_at(*request.at))
    return Situation(local_time=time, weather=request.weather, mood=request.mood)


def worked_out(request: Request) -> Situation:
    """With the words for the time, if the request tells what its clock shows. A season needs the hemisphere."""
    situation = stated(request)
    if not (time := situation.local_time) or not request.has_clock:
        return situation
    season = season_of(time.month, southern=request.at[0] < 0) if request.at else None
    words = {"daytime": DAYTIME_OF_HOUR[time.hour], "weekday": WEEKDAYS[time.weekday()], "season": season}
    return situation.model_copy(update=words)
