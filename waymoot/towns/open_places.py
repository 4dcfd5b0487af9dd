"""Reading the open places of Overture and of Foursquare, from a table in any format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from pydantic_core import from_json

from ontology.credits import Credit
from ontology.errors import WaymootError
from waymoot.kinds.table import kind_table
from waymoot.tables import cells, lists
from waymoot.tables.hints import Hints, column_key
from waymoot.tables.sources import Source
from waymoot.towns.extract import Extract, Listed, is_outing

OVERTURE = Credit(
    source="Overture",
    credit="Overture Maps Foundation, overturemaps.org",
    licence="CDLA-Permissive-2.0",
    licence_url="https://docs.overturemaps.org/attribution/",
)
FOURSQUARE = Credit(
    source="Foursquare",
    credit="Foursquare OS Places, © Foursquare Labs, Inc.",
    licence="Apache-2.0",
    licence_url="https://opensource.foursquare.com/places-notice-txt/",
)
OVERTURE_ATTRIBUTES = {
    "websites": "website",
    "phones": "phone",
    "emails": "email",
    "addresses.freeform": "address",
    "addresses.locality": "locality",
    "addresses.postcode": "postcode",
    "addresses.region": "region",
    "addresses.country": "country",
    "brand.names.primary": "brand",
    "confidence": "confidence",
}
OVERTURE_KINDS = ("categories.primary", "taxonomy.primary", "basic_category")
OVERTURE_OTHERS = (
    *("names", "categories.alternate", "taxonomy.alternates", "taxonomy.hierarchy"),
    *("lat", "lon", "bbox.xmin", "bbox.xmax", "bbox.ymin", "bbox.ymax", "operating_status", "open"),
)
FOURSQUARE_ATTRIBUTES = {
    name: name for name in ("address", "locality", "postcode", "region", "country", "website", "email")
}
FOURSQUARE_ATTRIBUTES |= {"tel": "phone", "date_closed": "date_closed"}
FOURSQUARE_OTHERS = ("name", "latitude", "longitude", "fsq_category_labels")
NEXT_LABEL = re.compile(
    r", *(?=Arts and Ent|Business and Prof|Community and Gov|Dining and Dr|Event\b|Health and Med|Landmarks and Out"
    r"|Nightlife Spot|Retail\b|Sports and Rec|Travel and Tr)"
)
"""Labels hold commas too, so in an unquoted list only a top-level name tells where the next begins."""
Row = Mapping[str, str]


def read_overture(file: Path, hints: Hints, everything: bool) -> Extract:
    extract = Extract(str(file), OVERTURE, everything)
    for row in _rows(file, hints, "id", (*OVERTURE_ATTRIBUTES, *OVERTURE_KINDS, *OVERTURE_OTHERS)):
        main = [row[name] for name in OVERTURE_KINDS if name in row][:1]
        main += _nearest_known([*_listed(row.get("taxonomy.hierarchy", "")), *main])
        if extract.keeps(row["id"], name := row.get("names.primary", ""), main, is_outing(main)):
            attributes = {key: ";".join(_listed(row[name])) for name, key in OVERTURE_ATTRIBUTES.items() if name in row}
            attributes |= _other_names(row)
            closed = row.get("operating_status") == "permanently_closed" or row.get("confidence") == "0"
            closed |= cells.FLAGS.get(row.get("open", "").lower()) is False
            categories = main + lists.split(row.get("categories.alternate") or row.get("taxonomy.alternates", ""))
            place = extract.add(row["id"], name, categories, "", {k: v for k, v in attributes.items() if v}, closed)
            _locate(
                place,
                row,
                *((["lat"], ["lon"]) if "lat" in row else (["bbox.ymin", "bbox.ymax"], ["bbox.xmin", "bbox.xmax"])),
            )
    return extract


def read_foursquare(file: Path, hints: Hints, everything: bool) -> Extract:
    extract = Extract(str(file), FOURSQUARE, everything)
    for row in _rows(file, hints, "fsq_place_id", (*FOURSQUARE_ATTRIBUTES, *FOURSQUARE_OTHERS)):
        labels = [
            label.strip("[]'\" ") for cell in _listed(row.get("fsq_category_labels", "")) for label in _labels(cell)
        ]
        paths = [[step.strip() for step in label.split(">")] for label in labels if label]
        categories = [step for path in paths for step in (path[-1], *_nearest_known(path))]
        if extract.keeps(row["id"], row.get("name", ""), categories, is_outing(categories)):
            attributes = {key: row[name] for name, key in FOURSQUARE_ATTRIBUTES.items() if name in row}
            place = extract.add(row["id"], row["name"], categories, "", attributes, "date_closed" in row)
            _locate(place, row, ["latitude"], ["longitude"])
    return extract


def _rows(file: Path, hints: Hints, id_column: str, wanted: tuple[str, ...]) -> Iterator[Row]:
    """The filled cells of each row, by their columns' names."""
    renames = (*[(id_column, "id")] * (id_column != "id"), *((name, "attributes") for name in wanted))
    sheet = Source(file, "places").read(replace(hints, renames=renames))
    if "id" not in sheet.names:
        raise WaymootError(sheet.fault(None, id_column, "it is missing"))
    names = ["id" if sheet.names[at] == "id" else column_key(sheet.header[at]) for at in sheet.texts]
    for row in zip(*sheet.texts.values(), strict=True):
        yield {"id": ""} | {name: cell.strip() for name, cell in zip(names, row, strict=True) if _is_filled(name, cell)}


def _other_names(row: Row) -> dict[str, str]:
    """Overture's names by language, which Parquet gives as two lists and JSON as an object."""
    names = {name.removeprefix("names.common."): cell for name, cell in row.items() if name.startswith("names.common.")}
    pairs = zip(_listed(names.pop("key", "")), _listed(names.pop("value", "")), strict=False)
    return {f"name:{language}": text for language, text in (*pairs, *names.items())}


def _is_filled(column: str, cell: str) -> bool:
    return bool(cell.strip()) and (column in ("name", "names.primary") or not cells.is_unknown(cell))


def _listed(cell: str) -> list[str]:
    """The items of a list, which a format that has lists gives as JSON; or else the one value."""
    if cell.startswith('["'):
        with suppress(ValueError):
            return [item for item in map(str, from_json(cell)) if item]
    return [cell] if cell else []


def _labels(cell: str) -> list[str]:
    return re.split(r"['\"],?\s*['\"]", cell) if cell[1:2] in "'\"" else NEXT_LABEL.split(cell)


def _nearest_known(path: list[str]) -> list[str]:
    """The last step of a path of categories that has a kind."""
    return [step for step in path if kind_table().of_category(step)][-1:]


def _locate(place: Listed, row: Row, lats: list[str], lons: list[str]) -> None:
    with suppress(KeyError, ValueError):
        degrees = cells.number(-180, 180)
        place.lat, place.lon = (round(fmean(degrees(row[name]) for name in names), 7) for names in (lats, lons))
