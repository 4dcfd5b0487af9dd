"""Reading what the Overpass API gives: its own JSON, or GeoJSON as Overpass Turbo exports it."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic_core import from_json

from ontology.errors import WaymootError
from waymoot.tables import geojson
from waymoot.tables.sheet import as_text
from waymoot.towns.extract import Extract
from waymoot.towns.osm_tags import OPENSTREETMAP, TYPES, add_object, locate

if TYPE_CHECKING:
    from waymoot.basemap.shapes import Shapes

UNKNOWN_RADIUS_KM = 0.05
"""For an outline of which only the centre is given."""
Object = tuple[str, dict[str, Any], list[list[float]]]
"""An id, tags and corners, each of those with its longitude first."""


def read_overpass(name: str, text: str | bytes, everything: bool) -> Extract:
    extract = Extract(name, OPENSTREETMAP, everything)
    try:
        document = from_json(text)
        if "error" in (remark := str(document.get("remark", ""))):
            raise WaymootError(f"{name} is incomplete, since Overpass gave up: {remark[:300]}")
        for id_, tags, corners in _elements(document["elements"]) if "elements" in document else _features(document):
            texts = {key: as_text(value) for key, value in tags.items() if key[:1] != "@" and value is not None}
            if place := add_object(extract, id_, texts):
                lon, lat = np.unique(np.array(corners, dtype=float).reshape(-1, 2), axis=0).T
                if (np.abs(lat) <= 90).all() and (np.abs(lon) <= 180).all():
                    locate(place, lat, lon)
                    is_centre = len(lat) == 1 and not id_.startswith("node")
                    place.radius_km = UNKNOWN_RADIUS_KM if is_centre else place.radius_km
        extract.shapes = _shapes(document.get("elements", ()))
    except ValueError as error:
        raise WaymootError(f"{name} is cut off, or is not JSON as Overpass writes it: {error}") from None
    except (AttributeError, LookupError, OverflowError, TypeError):
        raise WaymootError(f"{name} has an object that is not as Overpass writes them") from None
    return extract


def _shapes(elements: Iterable[dict[str, Any]]) -> "Shapes":
    from waymoot.basemap.shapes import Shapes
    from waymoot.towns.osm_shapes import add_element

    shapes = Shapes()
    for element in elements:
        add_element(shapes, element)
    shapes.finish()
    return shapes


def _elements(elements: list[dict[str, Any]]) -> Iterator[Object]:
    """An outline may be given in any of Overpass's ways: by its centre, its bounds, its geometry or its nodes."""
    by_id = {(element["type"], element["id"]): element for element in elements}

    def corners(element: dict[str, Any]) -> list[list[float]]:
        if bounds := element.get("bounds"):
            return [[bounds["minlon"], bounds["minlat"]], [bounds["maxlon"], bounds["maxlat"]]]
        if points := [
            point for point in element.get("geometry") or [element.get("center", element)] if point and "lat" in point
        ]:
            return [[point["lon"], point["lat"]] for point in points]
        parts = [("node", node) for node in element.get("nodes", ()) if element["type"] == "way"]
        parts += [
            (member["type"], member["ref"]) for member in element.get("members", ()) if element["type"] == "relation"
        ]
        return [corner for part in parts if part in by_id and part[0] != "relation" for corner in corners(by_id[part])]

    for element in {(each["type"], each["id"]): each for each in elements if each.get("tags")}.values():
        if element["type"] in TYPES.values():
            yield f"{element['type']}/{element['id']}", element["tags"], corners(element)


def _features(document: dict[str, Any]) -> Iterator[Object]:
    for feature in document["features"]:
        own = dict(feature.get("properties") or {})
        ids = (own.get("@id"), feature.get("id"), own.pop("id", None), f"{own.get('@type')}/{own.get('@id')}")
        id_, *_ = filter(None, map(_in_full, map(str, ids)))
        tags = own["tags"] if isinstance(own.get("tags"), dict) else own
        yield id_, tags, list(geojson.corners_of(feature.get("geometry")))


def _in_full(id_: str) -> str | None:
    """osmium's `w501` is `way/501`. Its area 1002 is that way too, and 1003 is the relation."""
    if short := re.fullmatch(r"([nwra])(\d+)", id_):
        number = int(short[2])
        return f"{TYPES[short[1]]}/{number}" if short[1] != "a" else f"{TYPES['wr'[number % 2]]}/{number // 2}"
    return id_ if id_.partition("/")[0] in TYPES.values() else None
