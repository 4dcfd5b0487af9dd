"""Prints `waymoot/world/hours/regions.csv`: a box around each region whose public holidays differ from its neighbours'.

    python scripts/regions.py ne_10m_admin_1_states_provinces_lakes.geojson > waymoot/world/hours/regions.csv

The file is Natural Earth's map of states and provinces at 1:10 million, which is in the public domain.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import holidays
import numpy as np

MARGIN = 0.04
"""Degrees added around each box, since the map's borders are coarse."""
BY_REGION = {"AR", "AU", "BR", "CA", "CH", "CL", "DE", "ES", "FI", "FR", "GB", "IN", "IT", "MY", "NZ", "PT", "US"}
AS_A_WHOLE = {"RS", "TH", "VN", "XK"} | {"IN", "IT", "PT", "US"}
"""Countries that also get one box as a whole: those that share a time zone with another, and those where a region's
own holidays close only its offices, or apply only in its capital."""
RENAMED = {
    "ES": {"LO": "RI", "MU": "MC", "NA": "NC", "PM": "IB"},
    "FR": {"67": "6AE", "68": "6AE"},
    "IN": {"CT": "CG", "OR": "OD", "TG": "TS", "UT": "UK"},
    "IT": {"CI": "SU", "VS": "SU"},
}
"""Where the two differ, the map's code for a region and the `holidays` library's."""
WITHIN = {
    "AU-NSW": ["NSW Western"],
    "AU-QLD": ["Brisbane"],
    "BR-SP": ["São Paulo Capital"],
    "CH-ZH": ["Stadt Zurich"],
    "DE-BY": ["Augsburg"],
    "ES-B": ["Barcelona"],
    "IT-BT": ["Andria", "Barletta", "Trani"],
    "IT-FC": ["Cesena", "Forli"],
    "IT-PU": ["Pesaro", "Urbino"],
    "NZ-CAN": ["South Canterbury"],
}
"""The library's towns and districts, which take the box of the region around them."""


def _subdivisions(area: dict[str, Any]) -> list[str]:
    """The library's codes for an area of the map, where an empty one is the whole country."""
    country, iso = area["iso_a2"], area["iso_3166_2"]
    whole = [""] * (country in AS_A_WHOLE or area["gu_a3"] == "FXX")  # France in Europe, of which few parts have a code
    if country not in BY_REGION:
        return whole
    code = area["gu_a3"] if country == "GB" else (area["region_cod"] if country == "ES" else iso)[3:]
    code = iso[3:] if iso in ("ES-CE", "ES-ML") else RENAMED.get(country, {}).get(code, code)
    known = holidays.country_holidays(country).subdivisions
    return [each for each in (code, *WITHIN.get(iso, [])) if each in known] + whole


def main(source: Path) -> None:
    points: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for feature in json.loads(source.read_text(encoding="utf-8"))["features"]:
        area, shape = feature["properties"], feature["geometry"]
        polygons = shape["coordinates"] if shape["type"] == "MultiPolygon" else [shape["coordinates"]]
        for subdivision in _subdivisions(area):
            points[area["iso_a2"], subdivision] += [(lat, lon) for polygon in polygons for lon, lat in polygon[0]]
    print("country,subdivision,south,west,north,east")
    for region, outline in sorted(points.items()):
        edges = *(np.min(outline, axis=0) - MARGIN), *(np.max(outline, axis=0) + MARGIN)
        print(*region, *(f"{edge:.2f}" for edge in edges), sep=",")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
