"""Reading streets, water, the coast and parks from OpenStreetMap's own files, and from Overpass's JSON."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import osmium
import shapely
from osmium.osm import Area, Node, Way

from waymoot.basemap.shapes import AREAS, DRAWN, Shapes, drawn_as

TAGS = osmium.filter.TagFilter(*DRAWN)
AREA_TAGS = osmium.filter.TagFilter(*(tag for tag, (layer, _) in DRAWN.items() if layer in AREAS))


def read_shapes(file: osmium.io.File, shapes: Shapes) -> None:
    """The positions of all nodes are indexed in a temporary file, of 16 bytes for each."""
    wkb = osmium.geom.WKBFactory()
    with TemporaryDirectory() as folder:
        objects = osmium.FileProcessor(file).with_locations(f"sparse_file_array,{Path(folder, 'nodes')}")
        for found in objects.with_areas(AREA_TAGS).with_filter(TAGS):
            if not (isinstance(found, Node | Way | Area) and (drawn := drawn_as(found.tags))):
                continue
            layer, name = drawn[0], found.tags.get("name")
            with suppress(RuntimeError, osmium.InvalidLocationError):  # it is broken, or lies beyond the file's border
                if isinstance(found, Area) and layer in AREAS:
                    id_ = f"{'way' if found.from_way() else 'relation'}/{found.orig_id()}"
                    shapes.add(id_, *drawn, name, shapely.from_wkb(wkb.create_multipolygon(found)))
                elif isinstance(found, Way) and layer not in (*AREAS, "town"):
                    shapes.add(f"way/{found.id}", *drawn, name, _line(wkb, found))
                elif isinstance(found, Node) and layer == "town" and name:
                    shapes.add(f"node/{found.id}", *drawn, name, shapely.Point(found.lon, found.lat))


def add_element(shapes: Shapes, element: Mapping[str, Any]) -> None:
    """Add one of Overpass's elements, if it is drawn and comes with its geometry."""
    tags = {key: str(value) for key, value in (element.get("tags") or {}).items()}
    if not (drawn := drawn_as(tags)):
        return
    id_, name = f"{element['type']}/{element['id']}", tags.get("name")
    corners = (
        [(p["lon"], p["lat"]) for p in part.get("geometry") or () if p] for part in element.get("members") or [element]
    )
    lines = [shapely.LineString(each) for each in corners if len(each) > 1]
    if drawn[0] == "town" and name and "lat" in element:
        shapes.add(id_, *drawn, name, shapely.Point(element["lon"], element["lat"]))
    elif drawn[0] in AREAS and lines:
        shapes.add(id_, *drawn, name, shapely.build_area(shapely.union_all(lines)))
    elif drawn[0] != "town" and element["type"] == "way" and lines:
        shapes.add(id_, *drawn, name, lines[0])


def _line(wkb: osmium.geom.WKBFactory, way: Way) -> shapely.Geometry:
    """Of a way that crosses the file's border, the corners that the file has."""
    with suppress(osmium.InvalidLocationError):
        return shapely.from_wkb(wkb.create_linestring(way))
    if len(corners := [(node.lon, node.lat) for node in way.nodes if node.location.valid()]) < 2:
        raise osmium.InvalidLocationError
    return shapely.LineString(corners)
