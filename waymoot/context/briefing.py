"""Describing the situation of a request. Without `forecasts`, nothing leaves the machine."""

from collections.abc import Sequence

from ontology.negotiation import Briefing
from ontology.recommendation import Request
from waymoot.store.database import Store
from waymoot.world.situation import worked_out
from waymoot.world.weather import Forecasts, Reading


def brief(store: Store, forecasts: Forecasts | None, requests: Sequence[Request]) -> list[Briefing]:
    """Each request's situation, with the version of the store that its answer must reflect."""
    briefings, version = [], store.version()
    for request, found in zip(requests, weather_for(forecasts, requests), strict=True):
        situation = worked_out(request)
        if isinstance(found, Reading):
            situation = situation.model_copy(update={"weather": found.weather})
        briefings.append(Briefing(situation=situation, version=version, notes=[found] * isinstance(found, str)))
    return briefings


def weather_for(forecasts: Forecasts | None, requests: Sequence[Request]) -> list[Reading | str | None]:
    """For each request that has a position and states no weather: the weather, or a note of why there is none."""
    wanted = {
        number: (request.at, time)
        for number, request in enumerate(requests)
        if request.at and not request.weather and (time := worked_out(request).local_time)
    }
    found = dict(zip(wanted, forecasts.look_up(list(wanted.values())), strict=True)) if forecasts else {}
    return list(map(found.get, range(len(requests))))
