"""From the tags of an object in OpenStreetMap to a place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache, lru_cache

import numpy as np

from ontology.credits import Credit
from waymoot.arrays import Floats
from waymoot.kinds.table import Kind, kind_table
from waymoot.towns.extract import Extract, Listed
from waymoot.world.geo import centre_of, on_globe

OPENSTREETMAP = Credit(
    source="OpenStreetMap",
    credit="© OpenStreetMap contributors",
    licence="ODbL 1.0",
    licence_url="https://www.openstreetmap.org/copyright",
)
ENDED = ("disused", "abandoned", "was", "closed", "demolished", "razed", "removed", "destroyed")
"""A key with one of these prefixes, as in `disused:amenity`, tells what a place used to be."""
TYPES = {"n": "node", "w": "way", "r": "relation"}
MAIN_KEYS = ("amenity", "shop", "tourism", "leisure")
ENDED_KEYS = {f"{prefix}:{key}": key for prefix in ENDED for key in MAIN_KEYS}
NOTABLE = {"building": (None, "notable building"), "natural": ("water", "lake")}
CLOSED_IN_NAME = re.compile(r"[(\[] *(permanently )?closed( down| permanently)? *[)\]]", re.IGNORECASE)
YEAR = re.compile(r"\d{4}(-\d\d){0,2}")
Tags = Mapping[str, str]
Rule = tuple[dict[str, str], Kind]
"""The further tags that an object must have, and its kind then."""


@cache
def rules() -> dict[str, dict[str, list[Rule]]]:
    """The column `osm` of the table of kinds, by the key and the value of each rule's first tag."""
    found: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
    for kind in kind_table().kinds.values():
        for rule in kind.osm:
            (key, value), *others = (tag.split("=") for tag in rule.split("+"))
            found[key][value].append((dict(others), kind))
    return {key: dict(values) for key, values in sorted(found.items(), key=lambda pair: pair[0] not in MAIN_KEYS)}


def add_object(extract: Extract, id_: str, tags: Tags) -> Listed | None:
    """Add the object, if it is a place and one to keep."""
    found = list(_kinds(tags))
    if has_ended := all(value == "vacant" for value, _ in found) and not tags.keys().isdisjoint(ENDED_KEYS):
        found = list(_kinds({key: tags[ended] for ended, key in ENDED_KEYS.items() if ended in tags}))
    if has_ended or tags.get("shop") == "vacant":
        extract.other_ids.add(id_)
    if not (found := found or list(_notable(tags))):
        return None
    is_public = tags.get("access") not in ("private", "no")
    categories = [category for value, kind in found for category in _categories(value, kind)]
    name, goes_out = _name(tags, has_ended), any(kind.outing for _, kind in found)
    if not extract.keeps(id_, name, categories if is_public or not goes_out else ["private"], goes_out and is_public):
        return None
    categories += (cuisine.strip() for cuisine in re.split("[;,]", tags.get("cuisine", "")) if cuisine.strip())
    attributes = {key: value for key, value in tags.items() if key not in ("name", "opening_hours")}
    return extract.add(id_, name, categories, tags.get("opening_hours", ""), attributes, has_ended or _is_closed(tags))


def locate(place: Listed, lat: Floats, lon: Floats) -> None:
    """Put a place at the centre of some of its corners."""
    if len(lat):
        points = on_globe(lat, lon)
        place.lat, place.lon = (round(degrees, 7) for degrees in centre_of(points))
        place.radius_km = float(np.linalg.norm(points - points.mean(axis=0), axis=1).max())


def _kinds(tags: Tags) -> Iterator[tuple[str, Kind]]:
    """Each value that gives the object a kind, with that kind."""
    for key, by_value in rules().items():
        for value in map(str.strip, tags[key].split(";")) if key in tags else ():
            matching = [kind for more, kind in by_value.get(value, ()) if more.items() <= tags.items()]
            for kind in matching or [kind for _, kind in by_value.get("*", ()) if value not in ("", "no")]:
                is_misplaced = kind.name == "errand" and key in MAIN_KEYS  # such as amenity=artwork
                yield value, (is_misplaced and kind_table().tag_values.get(value)) or kind


def _notable(tags: Tags) -> Iterator[tuple[str, Kind]]:
    """A building or a lake of no other kind is a sight if Wikipedia has a page on it."""
    for key, (value, name) in NOTABLE.items() if "wikipedia" in tags else ():
        if key in tags and value in (tags[key], None):
            yield "yes", kind_table().kinds[name]


@lru_cache(4096)
def _categories(value: str, kind: Kind) -> list[str]:
    """The tag's own value and, if that does not tell the kind, the kind's name. `shop=tea` must not give `tea`."""
    meant, name = kind_table().of_category(value), kind.name.replace(" ", "_")
    if value == "yes" or (meant and meant.outing and kind.line[-1] != meant.line[-1]):
        return [name]
    is_told = (meant and kind.name in meant.line) or kind.name == "errand"
    return [value] if is_told else [value, name]


def _name(tags: Tags, has_ended: bool) -> str:
    keys = ("name", "name:en", *(("disused:name", "was:name", "old_name") if has_ended else ()), "brand")
    name = next((tags[key] for key in keys if tags.get(key, "").strip()), None)
    return name or next((value for key, value in tags.items() if re.fullmatch("name:[a-z]{2,3}", key)), "")


def _is_closed(tags: Tags) -> bool:
    """For good. Ruins are abandoned too, and have an end date, but are there to be seen."""
    if tags.get("opening_hours", "").strip() in ("closed", "off") or CLOSED_IN_NAME.search(tags.get("name", "")):
        return True
    end = tags.get("end_date", "")
    has_ended = bool(YEAR.fullmatch(end)) and end < date.today().isoformat()[: len(end)]
    is_sight = ("historic" in tags and "amenity" not in tags) or tags.get("tourism") == "attraction"
    return (has_ended or "yes" in (tags.get("disused"), tags.get("abandoned"), tags.get("closed"))) and not is_sight
