"""The order of places when nothing is known of the asker's taste: nearest first, or else most popular first."""

import numpy as np

from ontology.fields import Position
from waymoot.arrays import Floats
from waymoot.evidence.catalogue import Catalogue
from waymoot.world.geo import EARTH_KM, distance_km


def nearest_or_most_popular(popularity: Floats, places: Catalogue, at: Position | None) -> Floats:
    """A score for every place: minus its distance from `at`, or without that its popularity.

    Places without coordinates come after the farthest, most popular first.
    """
    if at is None:
        return popularity
    distance = distance_km(at, places.lat, places.lon)
    beyond_all = popularity - popularity.max(initial=0) - 4 * EARTH_KM
    return np.where(np.isnan(distance), beyond_all, -distance)
