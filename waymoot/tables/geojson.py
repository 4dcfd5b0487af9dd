"""Reading GeoJSON features as places."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ontology.errors import WaymootError
from waymoot.tables.aliases import words
from waymoot.tables.nested import flattened
from waymoot.tables.origin import Origin
from waymoot.tables.sheet import as_text
from waymoot.world.geo import centre_of, on_globe

DEGREES = ("CRS84", "4326")
LONGEST_NAME = 200


def is_feature(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "Feature" and "geometry" in value


def check_system(origin: Origin, document: dict[str, Any]) -> None:
    """Raise unless the coordinates are WGS 84 degrees."""
    if document.get("crs") and not any(name in str(document["crs"]) for name in DEGREES):
        raise WaymootError(f"{origin.name} is in another coordinate system; export it in WGS 84 (EPSG:4326)")


def places_of(origin: Origin, features: Mapping[int, Any]) -> dict[int, dict[str, Any]]:
    """The features as flat records. If none has anything like an id, each gets one from its name and position."""
    places = {number: _place(origin, number, feature) for number, feature in features.items()}
    keys = list(dict.fromkeys(key for place in places.values() for key in place))
    names = dict(zip(origin.names(keys), keys, strict=True))
    if names.keys() >= {"name", "lat", "lon"} and not any(re.search("(^|_)id$", words(name)) for name in names):
        for place in places.values():
            name, lat, lon = (as_text(place.get(names[column])) for column in ("name", "lat", "lon"))
            place["id"] = f"{' '.join(name.split())[:LONGEST_NAME]}@{lat},{lon}"
    return places


def _place(origin: Origin, number: int, feature: Any) -> dict[str, Any]:
    """One feature as a flat record. A line or an area stands at the centre of its corners."""
    try:
        own = {**flattened(feature.get("properties") or {})}
        corners = np.array(list(corners_of(feature.get("geometry"))), dtype=float).reshape(-1, 2)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise WaymootError(origin.fault(number, None, "this is no GeoJSON feature")) from None
    names = dict(zip(origin.names(list(own)), own, strict=True))
    if (outer := feature.get("id")) is not None:
        own |= _id(outer, own, names, origin)
    if len(corners):
        corners, wrong = np.unique(corners, axis=0), corners[(np.abs(corners) > (180, 90)).any(axis=1)]
        lon, lat = [*wrong, *corners][0].tolist()
        if len(corners) > 1 and not len(wrong):
            lat, lon = (round(degrees, 7) for degrees in centre_of(on_globe(corners[:, 1], corners[:, 0])))
        own |= {names.get("lat", "lat"): lat, names.get("lon", "lon"): lon}
    return own


def _id(outer: Any, own: dict[str, Any], names: dict[str, str], origin: Origin) -> dict[str, Any]:
    """The column that the feature's own id, `outer`, adds to its properties.

    An id among the properties wins, unless `outer` is its full form, as `node/501` is of `501`.
    """
    if "id" not in names:
        return {"feature.id" if "id" in origin.renames else "id": outer}
    if names["id"] == "id" and as_text(outer).endswith(f"/{as_text(own['id'])}"):
        return {"id": outer}
    return {} if outer == own[names["id"]] else {"feature.id": outer}


def corners_of(shape: Any) -> Iterator[list[float]]:
    """Every position of a geometry, longitude first."""
    if isinstance(shape, dict):
        yield from corners_of(shape["geometries" if "geometries" in shape else "coordinates"])
    elif isinstance(shape, list) and shape and not isinstance(shape[0], list | dict):
        yield [shape[0], shape[1]]
    elif isinstance(shape, list):
        for part in shape:
            yield from corners_of(part)
    elif shape is not None:
        raise TypeError
