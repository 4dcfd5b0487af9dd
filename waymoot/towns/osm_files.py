"""Reading OpenStreetMap's own files, PBF or XML, through pyosmium.

pyosmium's usual way to locate ways holds every node of the file in memory. Here the places come first, and further
passes look up just a few corners of each.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import osmium

from ontology.errors import WaymootError
from waymoot.arrays import Floats, Indices
from waymoot.basemap.shapes import Shapes
from waymoot.tables.limits import OSM_ENDINGS
from waymoot.towns.extract import Extract, Listed
from waymoot.towns.osm_shapes import read_shapes
from waymoot.towns.osm_tags import ENDED_KEYS, OPENSTREETMAP, TYPES, add_object, locate, rules

MAX_BYTES = 8 * 2**30
CORNERS, MEMBERS = 12, 24
"""At most so many nodes of a way, and ways of a relation, give its position."""
BAND_BITS, BANDS = 25, 32
"""osmium's filter takes 4 MB for each band of 2^25 ids that it holds any of. One pass looks for so many bands."""


def read_osm(file: Path, everything: bool) -> Extract:
    if file.stat().st_size > MAX_BYTES:
        raise WaymootError(f"{file} holds more than {MAX_BYTES >> 30} GiB; take the extract of a smaller area")
    ending = next(ending for ending in OSM_ENDINGS if file.name.lower().endswith(ending))
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - 2000, 0))
        if remark := ending == ".osm" and re.search(r"<remark>\s*([^<]*error[^<]*)", stream.read().decode("latin-1")):
            raise WaymootError(f"{file} is incomplete, since Overpass gave up: {remark[1].strip()}")
    try:
        return _read(osmium.io.File(str(file.absolute()), ending[1:]), Extract(str(file), OPENSTREETMAP, everything))
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        advice = "; from Overpass, take JSON" * (ending == ".osm")
        raise WaymootError(f"{file} is cut off, or is no OpenStreetMap file: {error}{advice}") from None


def _read(file: osmium.io.File, extract: Extract) -> Extract:
    if (box := osmium.FileProcessor(file).header.box()).valid():
        extract.box = box.bottom_left.lat, box.bottom_left.lon, box.top_right.lat, box.top_right.lon
    with suppress(RuntimeError):  # a file that is not sorted has its places, but no shapes
        read_shapes(file, shapes := Shapes())
        shapes.finish(extract.box and (extract.box[1], extract.box[0], extract.box[3], extract.box[2]))
        extract.shapes = shapes
    outlined: list[tuple[Listed, array[int], list[int]]] = []
    """Each place that is no node, with the ids of some of its nodes and ways."""
    for found in _tagged(file):
        if not (place := add_object(extract, f"{TYPES[found.type_str()]}/{found.id}", dict(found.tags))):
            continue
        if found.is_way() and len(found.nodes) and found.nodes[0].location.valid():  # the file has them on its ways
            locate(place, *np.unique([(n.lat, n.lon) for n in found.nodes if n.location.valid()], axis=0).T)
        elif found.is_way():
            outlined.append((place, _corners(found), []))
        elif found.is_relation():
            nodes, ways = ([m.ref for m in found.members if m.type == of and m.role != "inner"] for of in "nw")
            outlined.append((place, array("q", _some(nodes, CORNERS)), _some(ways, MEMBERS)))
        elif found.location.valid():
            place.lat, place.lon = found.lat, found.lon
    members = np.unique(np.array([way for _, _, ways in outlined for way in ways], dtype=int))
    corners = {way.id: _corners(way) for way in _with_ids(file, osmium.osm.WAY, members)}
    for _, own_nodes, ways in outlined:
        own_nodes.extend(node for way in ways for node in corners.get(way, ()))
    ids, which = np.unique(np.frombuffer(b"".join(nodes for _, nodes, _ in outlined), np.int64), return_inverse=True)
    positions, ends = _positions(file, ids), np.cumsum([0, *(len(nodes) for _, nodes, _ in outlined)])
    for (place, _, _), (start, end) in zip(outlined, pairwise(ends), strict=True):
        own = positions[which[start:end]]
        locate(place, *own[~np.isnan(own[:, 0])].T)
    return extract


def _tagged(file: osmium.io.File) -> Iterator[Any]:
    """The objects that may be places. Of a key such as `building`, only the values that the table has pass."""
    keys = [*(key for key, values in rules().items() if "*" in values), *ENDED_KEYS, "wikipedia"]
    tags = [(key, value) for key, values in rules().items() if "*" not in values for value in values]
    yield from osmium.FileProcessor(file).with_filter(osmium.filter.KeyFilter(*keys))
    others = osmium.FileProcessor(file).with_filter(osmium.filter.TagFilter(*tags))
    yield from (found for found in others if not any(key in found.tags for key in keys))


def _positions(file: osmium.io.File, ids: Indices) -> Floats:
    """A latitude and a longitude for each of some nodes. Those that the file lacks, beyond its border, are NaN."""
    found, degrees, positions = array("q"), array("d"), np.full((len(ids), 2), np.nan)
    for node in _with_ids(file, osmium.osm.NODE, ids):
        if (location := node.location).valid():
            found.append(node.id)
            degrees.extend((location.lat, location.lon))
    positions[ids.searchsorted(found)] = np.reshape(degrees, (-1, 2))
    return positions


def _with_ids(file: osmium.io.File, of: Any, ids: Indices) -> Iterator[Any]:
    """The objects of one type that have these ids, which are in order."""
    ids = ids[ids > 0]
    for some in np.split(ids, np.unique(ids >> BAND_BITS, return_index=True)[1][BANDS::BANDS]) if len(ids) else ():
        yield from osmium.FileProcessor(file, of).with_filter(osmium.filter.IdFilter(map(int, some)))


def _corners(way: Any) -> "array[int]":
    nodes = way.nodes
    return array(
        "q", (nodes[at].ref for at in _some(range(len(nodes) - way.is_closed() if len(nodes) else 0), CORNERS))
    )


def _some(items: Sequence[int], most: int) -> list[int]:
    return list(items[:: len(items) // (most + 1) + 1])
