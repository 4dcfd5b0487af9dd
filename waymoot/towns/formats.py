"""Telling a town's file from a table, by its ending or by how it starts."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from waymoot.tables.decoding import HEAD, read_text
from waymoot.tables.hints import Hints, table_named
from waymoot.tables.limits import OSM_ENDINGS, check_size
from waymoot.tables.parquet import column_names
from waymoot.towns.extract import Extract
from waymoot.towns.open_places import read_foursquare, read_overture
from waymoot.towns.overpass import read_overpass
from waymoot.towns.twins import merge_twins

Reader = Callable[[Path, Hints, bool], Extract]
OVERPASS = re.compile(r'"osm3s"\s*:|"elements"\s*:\s*\[\s*\{[^\[]{0,300}"type"\s*:\s*"(node|way|relation)"')
OSM_ID = re.compile(r'"@?id"\s*:\s*"((node|way|relation)\\?/-?|[nwra])\d+"|"@type"\s*:\s*"(node|way|relation)"')
OSM_KIND = re.compile(r'"(amenity|tourism|leisure|shop|historic|natural)"\s*:')


def towns_among(paths: Iterable[Path], hints: Hints) -> tuple[list[Path], list[Path]]:
    """The towns' files among some paths, and the other paths. A folder that holds one is looked into."""
    towns, others = list[Path](), list[Path]()
    for path in paths:
        files = sorted(file for file in path.iterdir() if file.name[0] not in ".~") if path.is_dir() else [path]
        towns += (found := [file for file in files if reader_of(file, hints)])
        is_table = (file for file in files if file not in found and table_named(file.stem) and file.is_file())
        others += is_table if found else [path]
    return towns, others


def reader_of(file: Path, hints: Hints) -> Reader | None:
    """The reader of a town's file, or None for any other. So is one whose columns the user has mapped."""
    if not file.is_file() or hints.table not in (None, "places"):
        return None
    if file.name.lower().endswith(OSM_ENDINGS):
        return _read_osm
    if hints.renames or hints.orders or (not hints.table and table_named(file.stem) not in (None, "places")):
        return None
    if file.suffix.lower() == ".parquet":
        head = " ".join(column_names(file))
    else:
        with file.open("rb") as stream:
            head = stream.read(HEAD).replace(b"\0", b"").decode("latin-1")
    if OVERPASS.search(head) or ('"features"' in head and OSM_ID.search(head) and OSM_KIND.search(head)):
        return _read_overpass
    if "fsq_place_id" in head.lower() and "fsq_category_labels" in head.lower():
        return read_foursquare
    return read_overture if _is_overture(head) else None


def read_town(file: Path, hints: Hints, everything: bool) -> Extract:
    read = reader_of(file, hints)
    assert read
    return finished(read(file, hints, everything))


def finished(extract: Extract) -> Extract:
    """Leave out what has no position, and merge twins."""
    extract.drop_unlocated()
    merge_twins(extract)
    return extract


def _is_overture(head: str) -> bool:
    has_names = "names.primary" in head or re.search(r'"names"\s*:\s*\{[^}]*"primary"', head)
    return bool(has_names and re.search(r"\b(categories|taxonomy|basic_category)\b", head))


def _read_osm(file: Path, _: Hints, everything: bool) -> Extract:
    from waymoot.towns.osm_files import read_osm  # pyosmium is slow to import

    return read_osm(file, everything)


def _read_overpass(file: Path, hints: Hints, everything: bool) -> Extract:
    check_size(file, file.stat().st_size)
    return read_overpass(str(file), read_text(file, hints.encoding), everything)
