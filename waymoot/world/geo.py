"""Distances on the globe."""

import numpy as np

from ontology.fields import Position
from waymoot.arrays import Floats

EARTH_KM = 6371.0088


def distance_km(at: Position, lat: Floats, lon: Floats) -> Floats:
    """The haversine distance, NaN where a position is unknown."""
    from_lat, to_lat = np.radians(at[0]), np.radians(lat)
    across = np.sin(np.radians(lon - at[1]) / 2) ** 2
    haversine = np.sin((to_lat - from_lat) / 2) ** 2 + np.cos(from_lat) * np.cos(to_lat) * across
    return 2 * EARTH_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def apart_km(one: Position, other: Position) -> float:
    return float(distance_km(one, np.array(other[0]), np.array(other[1])))


def on_globe(lat: Floats, lon: Floats) -> Floats:
    """A row of x, y and z in kilometres for each position."""
    lat, lon = np.radians(lat), np.radians(lon)
    return EARTH_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def centre_of(points: Floats) -> Position:
    """The mean position of points on the globe. It is right across the date line too."""
    x, y, z = points.sum(axis=0)
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))


def chord_km(these: Floats, those: Floats) -> Floats:
    """Straight-line distances between two sets of points on the globe: for ranking, as good as the haversine."""
    return np.sqrt(np.maximum(2 * EARTH_KM**2 - 2 * these @ those.T, 0))


def nearest_km(axes: Floats, those: Floats) -> Floats:
    """For each of many points, `chord_km` to the nearest of a few others. `axes` has the many as rows of x, y and z."""
    squared = (-2 * those @ axes).min(axis=0)
    squared += 2 * EARTH_KM**2
    return np.sqrt(np.abs(squared, out=squared), out=squared)


def spoken(km: float) -> str:
    """A distance as text, such as `400 m` or `1.2 km`.

    It starts from whole metres, as an answer's `distance_km` does, and rounds halves up. The web page does the same.
    """
    metres = round(round(km, 3) * 1000)
    if metres < 995:
        return f"{(metres + 5) // 10 * 10} m"
    return f"{(metres + 50) // 100 / 10:.1f} km" if metres < 99_950 else f"{(metres + 500) // 1000:,} km"
