"""The shapes of one view, cut to it and simplified for its zoom, within a budget of bytes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from pydantic import BaseModel, Field

from waymoot.world.grid import Box

BUDGET_BYTES = 300_000
DETAIL = 2
"""Corners are given in halves of a pixel."""


class Drawn(BaseModel):
    layer: str
    name: str | None
    paths: list[list[int]] = Field(description="Lines, or the rings of an area: x, y of a corner, and then steps.")


class View(BaseModel):
    size: int = Field(
        description="The world's width in the units of `paths`, which are in Web Mercator from its north-west."
    )
    shapes: list[Drawn]


def view_of(batches: Iterable[Sequence[Any]], box: Box, zoom: int) -> View:
    """Each batch has rows of a layer, a name and an outline, and matters less than the one before."""
    size, (south, west, north, east) = DETAIL * 256 * 2**zoom, box
    shapes: dict[tuple[str, str | None], list[list[int]]] = {}
    room = BUDGET_BYTES
    for rows in batches:
        outlines = shapely.clip_by_rect(shapely.from_wkb([row[2] for row in rows]), west, south, east, north)
        outlines = shapely.transform(outlines, lambda corners: _projected(corners) * size)
        for (layer, name, _), outline in zip(rows, shapely.simplify(outlines, 1, preserve_topology=False), strict=True):
            if paths := _paths(outline):
                room -= len(str(paths).replace(" ", "")) + (0 if (layer, name) in shapes else 50 + 4 * len(name or ""))
                if room < 0:
                    break
                shapes.setdefault((layer, name), []).extend(paths)
        if room < 0:
            break
    return View(
        size=size, shapes=[Drawn(layer=layer, name=name, paths=paths) for (layer, name), paths in shapes.items()]
    )


def _projected(corners: np.ndarray) -> np.ndarray:
    lat = np.radians(corners[:, 1].clip(-85, 85))
    return np.column_stack([corners[:, 0] / 360 + 0.5, 0.5 - np.arcsinh(np.tan(lat)) / (2 * np.pi)])


def _paths(outline: Any) -> list[list[int]]:
    """Outer rings all run one way and holes the other, so that areas which overlap can be filled as one."""
    if outline.is_empty:
        return []
    if outline.geom_type in ("LineString", "Point"):
        parts = [outline]
    else:
        oriented = shapely.get_parts(shapely.orient_polygons(outline))
        parts = [ring for part in oriented for ring in (shapely.get_rings(part) if part.area else [part])]
    corners = (shapely.get_coordinates(part).round().astype(np.int64) for part in parts)
    return [np.vstack([each[:1], each[1:] - each[:-1]]).ravel().tolist() for each in corners if len(each)]
