"""Which places may answer a request. Every proposer and CorAg go by these rules."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ontology.recommendation import Request, Situation
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence, objections
from waymoot.evidence.area import Area
from waymoot.evidence.feedback import DISMISSED
from waymoot.evidence.filters import narrowed
from waymoot.world.geo import EARTH_KM, distance_km, on_globe
from waymoot.world.grid import box_around

REACH_KM = 30
FIRST_LOOK_KM = 1
"""The search for the nearest places starts with this radius, and quadruples it until it has enough."""
NOWHERE_KM = math.sqrt(2) * EARTH_KM
"""How far a place without a position counts as being."""
ALL = slice(None)


def eligible(evidence: Evidence, request: Request, situation: Situation) -> Mask:
    """For every place, whether it passes the request's filters and its user may see it."""
    return Choices(evidence, request, situation).pass_filters(ALL)


@dataclass(frozen=True)
class Choices:
    """The places that one request can be answered with. It works out distances and hours only for those asked about."""

    evidence: Evidence
    request: Request
    situation: Situation

    def pass_filters(self, places: Indices | slice) -> Mask:
        """Which of some places are eligible."""
        request, catalogue, mask = self.request, self.evidence.places, self.may_pass[places]
        if request.at and self.radius_km is not None:
            mask = mask & (distance_km(request.at, catalogue.lat[places], catalogue.lon[places]) <= self.radius_km)
        if request.wants_open and self.situation.local_time:
            mask = mask & ~catalogue.hours.closed(self.situation.local_time, request.has_clock, places)
        return mask

    def allow(self, places: Indices | slice) -> Mask:
        """Which of some places are eligible and in reach, and so may be voted on."""
        if self.reach_km == math.inf:
            return self.pass_filters(places)
        return self.pass_filters(places) & ((self.km(places) <= self.reach_km) | ~self.evidence.places.located[places])

    @cached_property
    def radius_km(self) -> float | None:
        return objections.radius_km(self.evidence.places, self.request)

    @cached_property
    def reach_km(self) -> float:
        """Under `tuned`, a place over REACH_KM farther than the nearest eligible one can only fill a short list."""
        if not self.request.at or self.request.method == "paper" or self.request.names_by_text:
            return math.inf
        nearest = self.nearest(1)
        return (float(self.km(nearest).min()) if len(nearest) else 0) + REACH_KM

    @cached_property
    def area(self) -> Area:
        """The places in reach, eligible or not. Those without a position always are, and so are those it names."""
        catalogue = self.evidence.places
        if self.request.at and self.request.names_by_text:
            return Area(catalogue, self.may_pass.nonzero()[0])
        if not self.request.at or self.reach_km == math.inf:
            return Area(catalogue)
        near = catalogue.around(box_around(self.request.at, self.reach_km))
        near = near[self.km(ALL if len(near) == len(catalogue) else near) <= self.reach_km]
        return Area(catalogue, np.sort(np.append(near, catalogue.unlocated)) if len(catalogue.unlocated) else near)

    def nearest(self, count: int) -> Indices:
        """The eligible places with a position within some radius, which are at least `count` if there are so many."""
        assert self.request.at
        radius, widest = FIRST_LOOK_KM, 2 * EARTH_KM if self.radius_km is None else min(self.radius_km, 2 * EARTH_KM)
        while True:
            near = self.evidence.places.around(box_around(self.request.at, radius))
            near = near[self.may_pass[near]]
            near = near[self.km(near) <= radius]
            near = near[self.pass_filters(near)]
            if len(near) >= count or radius >= widest:
                return near
            radius *= 4

    def km(self, places: Indices | slice) -> Floats:
        """The straight-line distance from the request's position, which it must have."""
        catalogue = self.evidence.places
        apart = (catalogue.axes[:, places] if isinstance(places, slice) else catalogue.axes.take(places, 1)) - self._at
        apart *= apart
        km = np.sqrt(apart[0] + apart[1] + apart[2])
        return np.where(catalogue.located[places], km, NOWHERE_KM) if len(catalogue.unlocated) else km

    @cached_property
    def _at(self) -> Floats:
        return on_globe(*np.array(self.request.at)[:, None]).T

    @cached_property
    def may_pass(self) -> Mask:
        """For every place, whether it passes those filters that cost only a byte each: all but radius and hours."""
        evidence, request, places = self.evidence, self.request, self.evidence.places
        mask = evidence.offered & places.visible_to(request.user)
        if request.candidates is not None:
            mask &= places.mask(request.candidates)
        elif not request.names_places:
            user = evidence.user(request.user)
            mask[evidence.feedback.places_of(user, DISMISSED)] = False
            mask[evidence.history.place[evidence.history.of(None if request.revisit else user)]] = False
        mask[places.find([*(request.exclude or ()), *(request.like or ())])] = False
        return objections.unopposed(narrowed(mask, places, request), places, request)
