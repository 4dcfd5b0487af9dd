"""Which places may answer a request. Every proposer and CorAg go by these two functions."""

import numpy as np

from ontology.recommendation import Request, Situation
from waymoot.arrays import Mask
from waymoot.evidence import Evidence, row
from waymoot.world.geo import chord_km, distance_km, on_globe

REACH_KM = 30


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


def in_reach(evidence: Evidence, request: Request, allowed: Mask) -> Mask:
    """Those of the eligible places that are voted on.

    Under `tuned`, a place more than REACH_KM farther than the nearest is not, and can only fill a short list.
    """
    if not request.at or request.method == "paper":
        return allowed
    places = evidence.places
    km = chord_km(places.points, on_globe(*np.array(request.at)[:, None]))[:, 0]
    nearest = km.min(where=allowed & places.located, initial=np.inf)
    return allowed & ((km <= nearest + REACH_KM) | ~places.located)
