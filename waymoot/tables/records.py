"""Formats whose rows name their fields: JSON Lines, JSON, GeoJSON and Parquet."""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

from ontology.errors import WaymootError
from waymoot.geo import centre_of, on_globe
from waymoot.tables.delimited import read_text
from waymoot.tables.limits import MAX_ROWS, check_size
from waymoot.tables.sheet import Origin, Sheet, texts_of, wanted_of

DEGREES = ("CRS84", "4326")


def read_json_lines(file: Path, origin: Origin) -> Sheet:
    lines = enumerate(io.StringIO(read_text(file, origin.hints.encoding), newline=None), 1)
    return Sheet.of_records(origin, {number: _parsed(origin, number, line) for number, line in lines if line.strip()})


def read_json(file: Path, origin: Origin) -> Sheet:
    """A list of objects, or GeoJSON."""
    document = _parsed(origin, None, read_text(file, origin.hints.encoding))
    if isinstance(document, list):
        return Sheet.of_records(replace(origin, unit="item"), dict(enumerate(document, 1)))
    features = document.get("features", [document]) if isinstance(document, dict) else None
    if not (isinstance(features, list) and document.get("type") in ("FeatureCollection", "Feature")):
        raise WaymootError(f"{file} should hold a list of objects, or GeoJSON features")
    if document.get("crs") and not any(name in str(document["crs"]) for name in DEGREES):
        raise WaymootError(f"{file} is in another coordinate system; export it in WGS 84 (EPSG:4326)")
    origin = replace(origin, unit="feature")
    return Sheet.of_records(origin, {n: _place(origin, n, feature) for n, feature in enumerate(features, 1)})


def read_parquet(file: Path, origin: Origin) -> Sheet:
    import polars as pl

    origin = replace(origin, unit="row")
    try:
        scan = pl.scan_parquet(file.absolute(), glob=False)
        keys, count = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
        if count > MAX_ROWS:
            raise WaymootError(f"{file} has more than {MAX_ROWS:,} rows; split it, and import one part at a time")
        wanted = wanted_of(origin, keys)
        frame = scan.select(pl.selectors.by_name(wanted.values())).cast({pl.Float32: pl.String}).collect()
        check_size(file, int(frame.estimated_size()))  # repeated text is still shared here, and no longer in a list
        columns = {
            name: texts_of(origin, name, range(1, count + 1), frame[key].to_list()) for name, key in wanted.items()
        }
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OverflowError) as error:
        raise WaymootError(f"{file} is no readable Parquet file: {error}") from None
    return Sheet(origin, None, keys, range(1, count + 1), columns)


def _parsed(origin: Origin, number: int | None, text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        cause = str(error).replace("line 1 ", "") if number else error
        raise WaymootError(origin.fault(number, None, f"this is not JSON: {cause}")) from None


def _place(origin: Origin, number: int, feature: Any) -> dict[str, Any]:
    """Longitude comes first. A line or an area stands at the middle of its corners."""
    try:
        own = {**(feature.get("properties") or {})}
        corners = np.array(list(_corners(feature.get("geometry"))), dtype=float).reshape(-1, 2)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise WaymootError(origin.fault(number, None, "this is no GeoJSON feature")) from None
    names = dict(zip(origin.hints.names(list(own)), own, strict=True))
    if feature.get("id") is not None and "id" not in names:
        own["id"] = feature["id"]
    if len(corners):
        corners, wrong = np.unique(corners, axis=0), corners[(np.abs(corners) > (180, 90)).any(axis=1)]
        lon, lat = [*wrong, *corners][0].tolist()
        if len(corners) > 1 and not len(wrong):
            lat, lon = (round(degrees, 7) for degrees in centre_of(on_globe(corners[:, 1], corners[:, 0])))
        own |= {names.get("lat", "lat"): lat, names.get("lon", "lon"): lon}
    return own


def _corners(shape: Any) -> Iterator[list[float]]:
    if isinstance(shape, dict):
        yield from _corners(shape["geometries" if "geometries" in shape else "coordinates"])
    elif isinstance(shape, list) and shape and not isinstance(shape[0], list | dict):
        yield [shape[0], shape[1]]
    elif isinstance(shape, list):
        for part in shape:
            yield from _corners(part)
    elif shape is not None:
        raise TypeError
