"""Reading JSON Lines, JSON and GeoJSON, which are told apart by what a file holds."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ontology.errors import WaymootError
from waymoot.tables import geojson
from waymoot.tables.columns import lacking
from waymoot.tables.decoding import read_text
from waymoot.tables.nested import flattened, lists_of_objects
from waymoot.tables.origin import Origin
from waymoot.tables.sheet import Sheet

JSON_LINES = (".jsonl", ".ndjson")
FIRST_OF_SEVERAL_LINES = re.compile(r"\s*(\{[^\r\n]*\})[ \t]*[\r\n]\s*\S")


def read_json(file: Path, origin: Origin) -> Sheet:
    text, by_name = read_text(file, origin.hints.encoding), file.suffix.lower() in JSON_LINES
    if FIRST_OF_SEVERAL_LINES.match(text) or (by_name and not text.strip()):
        lines = enumerate(io.StringIO(text, newline=None), 1)
        items = {number: _parsed(origin, number, line) for number, line in lines if line.strip()}
    else:
        unit, listed = _items(origin, _parsed(origin, None, text), by_name and "\n" not in text.strip())
        origin, items = replace(origin, unit=unit), dict(enumerate(listed, 1))
    if origin.unit == "feature" or any(map(geojson.is_feature, items.values())):
        return Sheet.of_records(origin, geojson.places_of(origin, items))
    if number := next((number for number, item in items.items() if not isinstance(item, dict)), None):
        raise WaymootError(origin.fault(number, None, "it should be a JSON object"))
    return Sheet.of_records(origin, {number: flattened(item) for number, item in items.items()})


def _items(origin: Origin, document: Any, one_a_line: bool) -> tuple[str, list[Any]]:
    """What the rows of a JSON document are called, and the rows. An API's reply may wrap its one list in an object."""
    if isinstance(document, list):
        return "item", document
    if not isinstance(document, dict):
        raise WaymootError(f"{origin.name} should hold a list of objects, or GeoJSON features")
    features = document.get("features", [document])
    if document.get("type") in ("FeatureCollection", "Feature") and isinstance(features, list):
        geojson.check_system(origin, document)
        return "feature", features
    lists = dict(lists_of_objects(document))
    if one_a_line or not lists:
        return "line", [document]
    if len(lists) == 1 and lacking(origin.table, origin.names(list(document))):
        return "item", lists.popitem()[1]
    raise WaymootError(
        f"{origin.name} should hold one list of objects, but is an object with {', '.join(list(lists)[:10])}. "
        "Save the list by itself or, if the object is one row, name the file .jsonl"
    )


def _parsed(origin: Origin, number: int | None, text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        cause = str(error).replace("line 1 ", "") if number else error
        raise WaymootError(origin.fault(number, None, f"this is not JSON: {cause}")) from None
