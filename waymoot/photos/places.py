"""Which place each photo was taken at."""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from scipy.spatial import KDTree

from ontology.fields import Position
from waymoot.arrays import Floats
from waymoot.photos.exif import Photo
from waymoot.world.clock import zone_at
from waymoot.world.geo import on_globe


@dataclass(frozen=True)
class Place:
    id: str
    name: str | None
    at: Position
    from_photo: bool = False


def nearest_places(photos: list[Photo], known: list[Place], user: str, within_km: float) -> list[Place]:
    """The place of each photo: the nearest listed one within reach, or else the nearest made from a photo.

    A photo with neither in reach makes a new private place.
    """
    points = _points([photo.at for photo in photos])
    made = [place for place in known if place.from_photo]
    listed = _nearest(points, [place for place in known if not place.from_photo], within_km)
    placed = np.array([bool(a or b) for a, b in zip(listed, _nearest(points, made, within_km), strict=True)])
    around = KDTree(points)
    for index, photo in enumerate(photos):
        if not placed[index]:
            made.append(_place_of(photo, user))
            placed[around.query_ball_point(points[index], within_km)] = True
    nearest_made = _nearest(points, made, np.inf)
    return [place for a, b in zip(listed, nearest_made, strict=True) if (place := a or b)]


def _nearest(points: Floats, places: list[Place], within_km: float) -> list[Place | None]:
    km, nearest = KDTree(_points([place.at for place in places])).query(points)
    return [places[index] if places and far <= within_km else None for far, index in zip(km, nearest, strict=True)]


def _points(positions: list[Position]) -> Floats:
    return on_globe(*np.reshape(positions, (-1, 2)).T)


def _place_of(photo: Photo, user: str) -> Place:
    """A new private place where the photo was taken.

    Its id is a hash salted with the photo's time, because models keep place ids after their user is forgotten.
    """
    lat, lon = (round(degrees, 6) for degrees in photo.at)
    digest = sha256(f"{user}\n{lat}\n{lon}\n{photo.time.isoformat()}".encode()).hexdigest()
    name = f"Photographed on {photo.time.astimezone(zone_at(lat, lon)).date()}"
    return Place(f"photo-{digest[:16]}", name, (lat, lon), from_photo=True)
