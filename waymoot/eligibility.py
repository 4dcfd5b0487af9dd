"""Which places may answer a request. Every proposer and CorAg go by this one function."""

from ontology.recommendation import Request, Situation
from waymoot.arrays import Mask
from waymoot.evidence import Evidence, row
from waymoot.geo import distance_km


def eligible(evidence: Evidence, request: Request, situation: Situation) -> Mask:
    places = evidence.places
    mask = evidence.offered & places.visible_to(request.user)
    if request.candidates is not None:
        mask &= places.mask(request.candidates)
    elif not request.revisit:
        visited, _ = row(evidence.visits, evidence.user(request.user))
        mask[visited] = False
    if request.exclude:
        mask[places.find(request.exclude)] = False
    if request.categories:
        mask &= places.in_categories(request.categories)
    if request.at and request.radius_km:
        mask &= distance_km(request.at, places.lat, places.lon) <= request.radius_km
    if request.wants_open and situation.local_time:
        mask &= ~places.hours.closed(situation.local_time, request.has_clock)
    return mask
