"""Finding a town by its name with Nominatim, and fetching its places from Overpass.

Both services are run on donations. As their policies ask, a command makes one query of each, names the program, waits
when it is told to, and can be pointed at another server.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from typing import Literal

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from ontology.errors import WaymootError
from waymoot.basemap.shapes import DRAWN, KEYS
from waymoot.settings import Settings
from waymoot.tables.limits import MAX_BYTES
from waymoot.tables.origin import Notify
from waymoot.towns.extract import Extract
from waymoot.towns.formats import finished
from waymoot.towns.osm_tags import MAIN_KEYS, NOTABLE, rules
from waymoot.towns.overpass import read_overpass

QUERY_S, PAUSE_S, LONGEST_PAUSE_S, TRIES = 180, 30, 120, 3
BUSY = (429, 504)
"""Overpass's replies for too many queries from one address, and for a server without room."""
OSM_ID = re.compile(r"(node|way|relation)/(\d+)")
SETTLEMENTS = {"city", "town", "village", "municipality", "hamlet"}
LARGEST_COUNTRY = 1
"""In square degrees. A larger one is better read from an extract."""
EXTRACTS = "or download an extract of the area, as from download.geofabrik.de, and import that"


class Town(BaseModel):
    """One of Nominatim's results."""

    osm_type: Literal["node", "way", "relation"] | None = None
    osm_id: int = 0
    display_name: str
    category: str = "place"
    addresstype: str = ""
    boundingbox: tuple[float, float, float, float]
    """South, north, west and east."""

    def __str__(self) -> str:
        return f"{self.display_name} ({self.addresstype})" if self.addresstype else self.display_name

    def repeats(self, other: "Town") -> bool:
        """Whether it has the other's name and its middle lies there, as a town's point does in its boundary."""
        (south, north, west, east), own = other.boundingbox, self.boundingbox
        is_inside = south <= (own[0] + own[1]) / 2 <= north and west <= (own[2] + own[3]) / 2 <= east
        return is_inside and self.display_name.split(",")[0] == other.display_name.split(",")[0]


def download_town(name: str, settings: Settings, everything: bool, notify: Notify) -> Extract:
    """`name` is what a person would type, or an id such as `relation/3372453`."""
    headers = {"User-Agent": f"Waymoot/{version('waymoot')} (a place recommender; import of one town)"}
    with httpx.Client(headers=headers, timeout=httpx.Timeout(30, read=QUERY_S + 60), follow_redirects=True) as client:
        notify(f"Asking Nominatim at {httpx.URL(settings.nominatim_url).host} for {name}")
        town = _chosen(name, _look_up(client, settings.nominatim_url, name))
        notify(f"Asking Overpass at {httpx.URL(settings.overpass_url).host} for the places and streets of {town}")
        request = client.build_request("POST", settings.overpass_url, data={"data": _query(town, everything)})
        extract = read_overpass("the download", _fetch(client, request, "Overpass", notify), everything)
    extract.name, extract.boundary = town.display_name, -town.osm_id
    return finished(extract)


def _look_up(client: httpx.Client, url: str, name: str) -> list[Town]:
    id_ = OSM_ID.fullmatch(name.strip())
    path, asked = ("lookup", {"osm_ids": id_[1][0].upper() + id_[2]}) if id_ else ("search", {"q": name, "limit": "10"})
    address = httpx.URL(url)
    address = address.copy_with(path=f"{address.path.rstrip('/').removesuffix('/search')}/{path}")
    request = client.build_request("GET", address.copy_merge_params(asked | {"format": "jsonv2"}))
    try:
        return TypeAdapter(list[Town]).validate_json(_fetch(client, request, "Nominatim", None))
    except ValidationError:
        raise WaymootError(f"the reply from {address.host} is not Nominatim's; check WAYMOOT_NOMINATIM_URL") from None


def _chosen(name: str, found: list[Town]) -> Town:
    """The one town among the results. A settlement comes before the district of its name."""
    areas = [town for town in found if town.osm_type and town.category in ("boundary", "place")]
    towns: list[Town] = []
    for town in sorted([t for t in areas if t.addresstype in SETTLEMENTS] or areas, key=lambda t: t.osm_type == "node"):
        if not any(town.repeats(other) for other in towns):
            towns.append(town)
    if not towns:
        raise WaymootError(f'Nominatim knows no town "{name}"; check the spelling, or add its country')
    if len(towns) > 1:
        choices = (f"  --town {town.osm_type}/{town.osm_id}   {town}" for town in towns)
        raise WaymootError("\n".join([f'"{name}" could be any of these; choose one:', *choices]))
    south, north, west, east = towns[0].boundingbox
    if towns[0].addresstype in ("country", "continent") and (north - south) * (east - west) > LARGEST_COUNTRY:
        raise WaymootError(f"{towns[0]} is too large to ask of Overpass; name a town, {EXTRACTS}")
    return towns[0]


def _query(town: Town, everything: bool) -> str:
    """Overpass QL for the town's boundary or, if it is only a point, for its box."""
    south, north, west, east = town.boundingbox
    area = "" if town.osm_type == "node" else f"{town.osm_type}({town.osm_id});map_to_area->.town;"
    within = "(area.town)" if area else f"({south},{west},{north},{east})"
    clauses = "".join(f"nwr{tags}{within};" for tags in _tag_filters(everything))
    drawn = {key: [value for other, value in DRAWN if other == key and value != "coastline"] for key in KEYS}
    shapes = "".join(
        f"nwr[{_quoted(key)}~{_quoted(f'^({_either(values)})$')}]{within};" for key, values in drawn.items()
    )
    coast = f'way["natural"="coastline"]({south},{west},{north},{east});'  # a town's boundary may stop short of it
    return f"[out:json][timeout:{QUERY_S}];{area}({clauses});out bb;({shapes}{coast});out geom;"


def _tag_filters(everything: bool) -> Iterator[str]:
    for key, by_value in rules().items():
        values = [value for value, found in by_value.items() if everything or any(kind.outing for _, kind in found)]
        if "*" in values:
            yield f"[{_quoted(key)}]"
        elif values:
            yield f"[{_quoted(key)}~{_quoted(f'(^|;)({_either(values)})(;|$)')}]"
    yield from (f'["wikipedia"][{_quoted(key)}]' for key in NOTABLE)
    yield from (f'["{prefix}:{key}"]' for prefix in ("disused", "was") for key in MAIN_KEYS)


def _either(values: list[str]) -> str:
    return "|".join(re.sub(r"[^\w:-]", ".", value) for value in values)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _fetch(client: httpx.Client, request: httpx.Request, service: str, notify: Notify | None) -> bytes:
    """The body of a reply. With `notify`, a busy server is asked again after a pause."""
    where = f"{service} at {request.url.host}"
    try:
        for tries_left in reversed(range(TRIES if notify else 1)):
            with closing(client.send(request, stream=True)) as reply:
                body = _body(reply, where)
            if reply.is_success:
                return body
            asked = reply.headers.get("Retry-After", "")
            pause = int(asked) if asked.isdecimal() else PAUSE_S
            if not (notify and tries_left and reply.status_code in BUSY and pause <= LONGEST_PAUSE_S):
                break
            notify(f"{where} is busy; asking again in {pause} s")
            time.sleep(pause)
    except httpx.HTTPError as error:
        raise WaymootError(
            f"no whole reply from {where}: {error or type(error).__name__}; try again, {EXTRACTS}"
        ) from None
    said = " ".join(re.sub("<[^>]*>", " ", body[:5000].decode(errors="replace")).split())
    what = "is busy, or has had too many queries from here" if reply.status_code in BUSY else f"refused: {said[-300:]}"
    advice = f"try later, set WAYMOOT_{service.upper()}_URL to another server, {EXTRACTS}"
    raise WaymootError(f"{where} {what} (HTTP {reply.status_code}); {advice}")


def _body(reply: httpx.Response, where: str) -> bytes:
    body = bytearray()
    for part in reply.iter_bytes():
        body += part
        if len(body) > MAX_BYTES:
            raise WaymootError(f"{where} sent more than {MAX_BYTES >> 30} GiB; name a smaller town, {EXTRACTS}")
    return bytes(body)
