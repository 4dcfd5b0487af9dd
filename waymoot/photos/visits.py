"""Grouping photos into bursts. A burst of photos at one place is one visit."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import mode

from waymoot.photos.exif import Photo
from waymoot.photos.places import Place, nearest_places
from waymoot.world.geo import apart_km

PAUSE = timedelta(hours=1)
"""The longest time between two photos of one visit."""
JITTER_KM, JITTER_TIME = 0.05, timedelta(minutes=5)
"""GPS drifts this far in this time while the camera stands still, perhaps to a neighbouring place."""


@dataclass(frozen=True)
class Burst:
    photos: list[Photo]
    """In order of time."""
    places: list[Place]
    """The nearest place to each photo."""

    @property
    def place(self) -> Place:
        return mode(self.places)

    @property
    def start(self) -> datetime:
        return self.photos[0].time

    @property
    def end(self) -> datetime:
        return self.photos[-1].time

    def goes_on_with(self, photo: Photo, place: Place) -> bool:
        pause = photo.time - self.end
        stood_still = pause <= JITTER_TIME and apart_km(self.photos[0].at, photo.at) <= JITTER_KM
        return stood_still or (pause <= PAUSE and place in (self.places[0], self.places[-1]))


def find_bursts(photos: list[Photo], known: list[Place], user: str, within_km: float) -> list[Burst]:
    photos = sorted(photos, key=lambda photo: (photo.time, photo.at))
    bursts: list[Burst] = []
    for photo, place in zip(photos, nearest_places(photos, known, user, within_km), strict=True):
        if not (bursts and bursts[-1].goes_on_with(photo, place)):
            bursts.append(Burst([], []))
        bursts[-1].photos.append(photo)
        bursts[-1].places.append(place)
    return bursts
