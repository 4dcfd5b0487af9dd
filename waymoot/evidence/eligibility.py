"""Which places may answer a request. Every proposer and CorAg go by these rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontology.recommendation import Request, Situation
from waymoot.arrays import Floats, Mask
from waymoot.evidence import Evidence, row
from waymoot.world.geo import chord_km, distance_km, on_globe

REACH_KM = 30


def eligible(evidence: Evidence, request: Request, situation: Situation) -> Mask:
    """The places that pass the request's filters, and that its user may see."""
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


@dataclass(frozen=True)
class Choices:
    """The places that one request can be answered with. Each array has an item for every place."""

    evidence: Evidence
    request: Request
    situation: Situation

    @cached_property
    def eligible(self) -> Mask:
        return eligible(self.evidence, self.request, self.situation)

    @cached_property
    def in_reach(self) -> Mask:
        """The eligible places that are voted on.

        Under `tuned`, one that is over REACH_KM farther than the nearest is not, and can only fill a short list.
        """
        if not self.request.at or self.request.method == "paper":
            return self.eligible
        located = self.evidence.places.located
        nearest = self.km.min(where=self.eligible & located, initial=np.inf)
        return self.eligible & ((self.km <= nearest + REACH_KM) | ~located)

    @cached_property
    def km(self) -> Floats:
        """The distance from the request's position, which it must have. A place without one counts as very far."""
        assert self.request.at
        return chord_km(self.evidence.places.points, on_globe(*np.array(self.request.at)[:, None]))[:, 0]
