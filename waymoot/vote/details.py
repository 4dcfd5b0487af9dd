"""What an answer tells of each place, apart from its votes, and how that is kept within a message."""

from typing import Any

import numpy as np
from pydantic_core import to_json

from ontology.recommendation import Place, Request, Situation
from waymoot.evidence.catalogue import Catalogue
from waymoot.world.geo import distance_km

DETAILS_BYTES = 10 * 2**20
"""What the categories and attributes of all the answers in one reply may take, of a message's 24 MiB."""
OPEN = {True: "yes", False: "no", None: "unknown"}


def details(catalogue: Catalogue, id_: str, request: Request, situation: Situation) -> dict[str, Any]:
    """Those fields of a `Place` that do not come from the vote. Without a time, `open` is unknown."""
    place, at, time = catalogue.index[id_], request.at, situation.local_time
    lat, lon, categories = catalogue.lat[place], catalogue.lon[place], catalogue.row(place)["categories"]
    located = not np.isnan(lat)
    return {
        "id": id_,
        "name": catalogue.names[place],
        "lat": lat if located else None,
        "lon": lon if located else None,
        "kind": catalogue.place_kinds.main(place).name or None,
        "categories": categories.split(";") if categories else [],
        "attributes": catalogue.attributes(place),
        "distance_km": round(float(distance_km(at, lat, lon)), 3) if at and located else None,
        "open": OPEN[catalogue.hours.is_open(place, time, request.has_clock) if time else None],
        "open_until": time and catalogue.hours.open_until(place, time, request.has_clock),
    }


def fitted(places: list[Place], room: int) -> tuple[list[Place], list[str]]:
    """The places, of which the last lose their categories and attributes if those do not fit; and a note if so."""
    count = int(np.cumsum(list(map(_bytes_in_xml, places))).searchsorted(room, side="right"))
    bare = [place.model_copy(update={"categories": [], "attributes": {}}) for place in places[count:]]
    note = f"the last {len(bare)} places lack their categories and attributes, for want of room: ask in smaller batches"
    return places[:count] + bare, [note] if bare else []


def _bytes_in_xml(place: Place) -> int:
    json = to_json([place.categories, place.attributes], ensure_ascii=True)
    return len(json) + (len("&quot;") - 1) * (len(json) - len(json.translate(None, b"\"'&<>")))
