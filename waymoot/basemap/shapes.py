"""Shapes: which of OpenStreetMap's objects are drawn, from which zoom, and how they are kept until they are stored."""

import pickle
from collections.abc import Iterator, Mapping
from math import log2
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from ontology.fields import CONTROL
from waymoot.basemap.sea import sea_of
from waymoot.kinds.words import words_of

if TYPE_CHECKING:
    from osmium.osm import TagList

Layer = Literal["sea", "park", "water", "river", "rail", "path", "street", "road", "highway", "town", "coast"]
AREAS = ("sea", "park", "water")
DEEPEST = 16
FINE, COARSE, COARSE_UNTIL = 1e-5, 4e-4, 11
"""Outlines are simplified to about a metre, and for zooms up to 11 to about 40 m."""
LONGEST_NAME, BATCH = 80, 5000

DRAWN: dict[tuple[str, str], tuple[Layer, int]] = {
    (key, value): (layer, zoom)
    for key, values, layer, zoom in list[tuple[str, str, Layer, int]](
        [
            ("natural", "coastline", "coast", 0),
            ("natural", "water", "water", 0),
            ("waterway", "riverbank dock", "water", 0),
            ("landuse", "reservoir basin", "water", 0),
            ("leisure", "park garden golf_course", "park", 0),
            ("landuse", "forest grass recreation_ground village_green cemetery", "park", 0),
            ("natural", "wood", "park", 0),
            ("highway", "motorway trunk", "highway", 7),
            ("highway", "primary", "highway", 9),
            ("highway", "secondary", "road", 10),
            ("highway", "tertiary motorway_link trunk_link primary_link secondary_link", "road", 12),
            ("highway", "residential unclassified living_street pedestrian tertiary_link", "street", 13),
            ("highway", "service track footway path cycleway steps", "path", 15),
            ("railway", "rail", "rail", 12),
            ("waterway", "river canal", "river", 11),
            ("waterway", "stream", "river", 14),
            ("place", "city", "town", 5),
            ("place", "town", "town", 9),
            ("place", "village", "town", 11),
            ("place", "suburb hamlet", "town", 13),
        ]
    )
    for value in values.split()
}
"""By tag, the layer and the first zoom. An area shows from the zoom at which it is a few pixels wide."""
KEYS = tuple(dict.fromkeys(key for key, _ in DRAWN))


class Shape(NamedTuple):
    """A row of the store. It is no taller than a tile of its zoom, which is how the shapes in a view are found."""

    id: str
    layer: str
    name: str | None
    key: str | None
    """For searches: the name's words."""
    zoom: int
    south: float
    west: float
    north: float
    east: float
    fine: bytes
    coarse: bytes | None


def drawn_as(tags: "Mapping[str, str] | TagList") -> tuple[Layer, int] | None:
    """None for what is not drawn, such as a pavement beside a street, or anything under ground."""
    is_clutter = tags.get("footway") in ("sidewalk", "crossing") or tags.get("service") or tags.get("indoor")
    found = next(filter(None, (DRAWN.get((key, tags.get(key) or "")) for key in KEYS)), None)
    is_buried = tags.get("tunnel") in ("yes", "culvert") and found and found[0] not in ("highway", "road")
    return None if is_clutter or is_buried else found


class Shapes:
    """An extract's shapes. They wait in a temporary file, so memory does not grow with them. Only the coast stays."""

    def __init__(self) -> None:
        self.count = 0
        self.bounds = np.array([np.inf, np.inf, -np.inf, -np.inf])
        """West, south, east and north."""
        self.has_sea = False
        self._file = TemporaryFile()  # noqa: SIM115, as it lasts as long as the object
        self._waiting: list[tuple[str, Layer, int, str | None, Geometry]] = []
        self._coast: list[Geometry] = []

    def __del__(self) -> None:
        self._file.close()

    def add(self, id_: str, layer: Layer, zoom: int, name: str | None, outline: Geometry) -> None:
        if layer == "coast":
            self._coast.append(outline)
        else:
            self._waiting.append((id_, layer, zoom, name, outline))
        if len(self._waiting) == BATCH:
            self._write()

    def finish(self, bounds: tuple[float, float, float, float] | None = None) -> None:
        """Add the sea, within some bounds or else those of all the shapes."""
        self._write()
        if self._coast:
            self._widen(shapely.bounds(self._coast))
            for piece in sea_of(self._coast, shapely.box(*(bounds or self.bounds))):
                self.add(f"sea/{piece.representative_point().wkt}", "sea", 0, None, piece)
                self.has_sea = True
        self._write()

    def batches(self) -> Iterator[list[Shape]]:
        self._file.seek(0)
        while self._file.peek(1):
            yield pickle.load(self._file)

    def _write(self) -> None:
        if not self._waiting:
            return
        outlines = shapely.simplify([each[-1] for each in self._waiting], FINE)
        boxes = shapely.bounds(outlines)
        self._widen(boxes)
        rows = []
        for (id_, layer, zoom, name, _), outline, fine, box in zip(
            self._waiting, outlines, shapely.to_wkb(outlines), boxes.tolist(), strict=True
        ):
            if outline.is_empty:
                continue
            west, south, east, north = box
            fitting = int(log2(360 / max(north - south, east - west, 1e-7)))
            zoom = max(min(fitting - 5 if layer in ("park", "water") else zoom, fitting, DEEPEST), 0)
            name = name and CONTROL.sub(" ", name).strip()[:LONGEST_NAME]
            coarse = outline.simplify(COARSE, preserve_topology=False).wkb if zoom <= COARSE_UNTIL else None
            key = " ".join(words_of(name)) if name else None
            rows.append(Shape(id_, layer, name or None, key, zoom, south, west, north, east, fine, coarse))
        pickle.dump(rows, self._file)
        self.count += len(rows)
        self._waiting.clear()

    def _widen(self, boxes: np.ndarray) -> None:
        boxes = np.vstack([boxes, self.bounds])
        self.bounds = np.append(np.nanmin(boxes[:, :2], axis=0), np.nanmax(boxes[:, 2:], axis=0))
