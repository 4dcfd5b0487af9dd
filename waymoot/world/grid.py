"""A spatial index: positions sorted into narrow bands of latitude, and within each band by longitude."""

import math

import numpy as np

from ontology.fields import Position
from waymoot.arrays import Floats, Indices, ranges
from waymoot.world.geo import EARTH_KM

BAND_DEGREES = 0.02
"""About 2 km."""
Box = tuple[float, float, float, float]
"""South, west, north and east. It crosses the date line if west is beyond east, or a longitude is beyond 180."""


class Grid:
    def __init__(self, lat: Floats, lon: Floats) -> None:
        (located,) = (~np.isnan(lat)).nonzero()
        keys = _band(lat[located]) + lon[located]
        order = keys.argsort()
        self._keys, self._indices = keys[order], located[order]

    def around(self, box: Box) -> Indices:
        """All positions in the box and a few just outside, in any order. One may come twice."""
        south, west, north, _ = box
        bands: Floats = np.arange(_band(max(south, -90)), _band(min(north, 90)) + 1, 1000)
        west = (west + 180) % 360 - 180
        edges = [(west + turn - 1e-6, west + turn + _width(box) + 1e-6) for turn in (0, -360, 360)]
        edges = [(max(low, -181), min(high, 181)) for low, high in edges if low <= 180 and high >= -180]
        starts, ends = (self._keys.searchsorted(np.add.outer(side, bands).ravel()) for side in zip(*edges, strict=True))
        return self._indices[ranges(starts, ends - starts)[0]]


def in_box(box: Box, lat: Floats, lon: Floats) -> np.ndarray:
    south, west, north, _ = box
    return (lat >= south) & (lat <= north) & ((lon - west) % 360 <= _width(box))


def box_around(at: Position, km: float) -> Box:
    """A box that holds everything within that straight-line distance."""
    angle = 2 * math.asin(min(km / (2 * EARTH_KM), 1)) + 1e-8
    south, north = at[0] - math.degrees(angle), at[0] + math.degrees(angle)
    if south <= -90 or north >= 90:
        return south, -180, north, 180
    across = math.degrees(math.asin(min(math.sin(angle) / math.cos(math.radians(at[0])), 1)))
    return south, at[1] - across, north, at[1] + across


def _width(box: Box) -> float:
    _, west, _, east = box
    return min(east - west, 360) if east >= west else (east - west) % 360


def _band(lat: Floats | float) -> Floats:
    """A number for each band, so far from the next that a longitude can be added to it."""
    return 1000 * np.floor(np.divide(lat, BAND_DEGREES))
