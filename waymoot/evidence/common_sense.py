"""What anyone knows of how a place suits a moment: breakfast in the morning, bars at night, no park in a storm.

Each signal is a log ratio of the chance of a visit, as a context lift is.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontology.recommendation import Request, Situation
from ontology.vocabulary import Season, Weather
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.filters import passing
from waymoot.evidence.kind_hours import JUST_CLOSED, OPEN, curve, suitability
from waymoot.evidence.lifts import WORDS
from waymoot.kinds.table import Kind
from waymoot.world.clock import in_zone

COMMON_SENSE = (
    "suits the hour",
    "known to be open",
    "probably closed",
    "suits the mood",
    "in season",
    "shelter",
    "diet",
)
KNOWN_OPEN, PROBABLY_CLOSED, MOOD, OUT_OF_SEASON = 0.5, -4, 1.2, -1.5
DIET = 3
"""For a place that is made for the diet which the text asks for, beside one that only has some such food."""
STORM, WET = -4, -1.2
"""For an outdoor place, beyond its context lift."""
TRUSTED_FOR = 150
"""What the table says of a mood, a season or wet weather fades to nothing as so many visits have that one."""
WINTRY = 0.4
"""How far an outdoor kind that names no seasons is out of season in winter."""
TROPICS = 28
"""Nearer than this latitude to the equator, no place is out of season."""
ANY_PLACE = curve(Kind(""))


@dataclass(frozen=True)
class CommonSense:
    places: Catalogue
    request: Request
    situation: Situation
    model: dict[str, NDArray[Any]]

    def signals(self, places: Indices) -> dict[str, Floats]:
        """Those of COMMON_SENSE that apply, for a shortlist.

        A place is probably closed if nothing but its kind tells. That counts only beside one that is known to be open.
        """
        values, time = self._apart_from_hours(places), self.situation.local_time
        if time and self._minds_the_hour:
            is_open = np.zeros(len(places), dtype=bool)
            if self.request.wants_open:
                is_open = self.places.hours.surely_open(time, self.request.has_clock, places)
            values["suits the hour"] = self._suits_the_hour(places, is_open)
            values["known to be open"] = KNOWN_OPEN * is_open
            values["probably closed"] = PROBABLY_CLOSED * is_open.any() * (self.out_of_hours(places) & ~is_open) * 1.0
        return values

    def hopes(self, places: Indices) -> Floats | float:
        """Their sum, for choosing a shortlist among many. Any place with hours counts as open, as closed ones go."""
        total = sum(self._apart_from_hours(places).values())
        if self._minds_the_hour:
            may_be_open = self.places.hours.are_told(places) & self.request.wants_open
            total = total + self._suits_the_hour(places, may_be_open) + KNOWN_OPEN * may_be_open
        return total

    def hour_fit(self, places: Indices, in_full: bool = False) -> Floats:
        """The `suitability` of each place's kind. Without a position, the hour is that on its own clock."""
        (hours, of_zone), kinds = self._hours, self.places.place_kinds
        fits = np.array([kinds.mean(suitability(self.model, hour, in_full), ANY_PLACE[hour]) for hour in hours])
        profiles = kinds.profile[places]
        return fits[0].take(profiles) if len(fits) == 1 else fits[of_zone[self.places.time_zones[1][places]], profiles]

    def out_of_hours(self, places: Indices) -> Mask:
        return self.hour_fit(places, in_full=True) < JUST_CLOSED / 2

    def suits_the_mood(self, places: Indices) -> Floats:
        kinds = self.places.place_kinds
        suits = np.array([self.situation.mood in kind.moods for kind in kinds.kinds], dtype=float)
        return kinds.mean(suits, 0).take(kinds.profile[places])

    @property
    def _minds_the_hour(self) -> bool:
        """Not if the request names the places, nor if nothing is known by which they could differ."""
        is_told = self.places.place_kinds.are_known or self.places.hours.any_told
        return bool(self.situation.local_time) and is_told and not self.request.names_by_text

    def _suits_the_hour(self, places: Indices, is_open: Mask) -> Floats:
        """An open place suits at least fairly, if it is indoors or of no kind. A park at night does not."""
        kinds = self.places.place_kinds
        has_no_kind = (np.diff(kinds.shares.indptr) == 0).take(kinds.profile[places])
        has_a_door = (self.places.outdoor[places] == 0) | has_no_kind
        return np.log(np.maximum(self.hour_fit(places), OPEN * (is_open & has_a_door)))

    @cached_property
    def _hours(self) -> tuple[list[int], Indices]:
        """The hours that the places' clocks show, and for each time zone the position of its own among them."""
        time = self.situation.local_time
        assert time
        is_local = self.request.at or not time.tzinfo or not self.places.located.any()
        clocks = [time] if is_local else [in_zone(time, zone) for zone in self.places.time_zones[0]]
        hours, of_zone = np.unique([clock.hour for clock in clocks], return_inverse=True)
        return hours.tolist(), of_zone

    def _apart_from_hours(self, places: Indices) -> dict[str, Floats]:
        situation, at, kinds, values = self.situation, self.request.at, self.places.place_kinds, {}
        if situation.mood and kinds.are_known:
            values["suits the mood"] = MOOD * self._trust("mood") * self.suits_the_mood(places)
        if at and abs(at[0]) > TROPICS and situation.season and kinds.are_known:
            values["in season"] = self._trust("season") * self._in_season.take(kinds.profile[places])
        if situation.weather in (Weather.RAINY, Weather.SNOWY, Weather.STORMY):
            exposed = STORM if situation.weather == Weather.STORMY else WET * self._trust("weather")
            values["shelter"] = np.where(self.places.outdoor[places] == 1, exposed, 0.0)
        for wanted in self.request.understood.filters if self.request.understood else ():
            if not wanted.excludes and (diets := [key for key in wanted.attributes if key.startswith("diet:")]):
                made_for = wanted.model_copy(update={"attributes": {key: ["only"] for key in diets}})
                values["diet"] = values.get("diet", 0) + DIET * passing(self.places, made_for)[places].astype(float)
        return values

    def _trust(self, column: str) -> float:
        recorded, word = self.model.get(f"recorded {column}"), WORDS[column].index(getattr(self.situation, column))
        return 1 if recorded is None else max(1 - float(recorded[word]) / TRUSTED_FOR, 0)

    @cached_property
    def _in_season(self) -> Floats:
        kinds, season = self.places.place_kinds, self.situation.season
        is_out = [
            season not in kind.seasons if kind.seasons else WINTRY * (season == Season.WINTER and bool(kind.outdoor))
            for kind in kinds.kinds
        ]
        return OUT_OF_SEASON * kinds.mean(np.array(is_out, dtype=float), 0)
