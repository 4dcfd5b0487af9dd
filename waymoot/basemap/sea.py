"""The sea, from OpenStreetMap's coastlines. They have the land on their left, and an extract cuts them off."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from shapely import Geometry

MOST_CORNERS = 2000
ASIDE = 1e-7


def sea_of(coast: Sequence[Geometry], frame: Any) -> Iterator[Any]:
    """The parts of the frame that lie to the right of the coast, in pieces of a size that is quick to draw."""
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(coast), directed=True))
    loose_ends = [point for line in lines if not line.is_closed for point in line.boundary.geoms]
    to_frame = [_to_frame(end, frame) for end in loose_ends if frame.intersects(end)]
    edges = shapely.union_all([*lines, *to_frame, frame.exterior])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    faces = faces[shapely.contains(frame, shapely.point_on_surface(faces))]
    right, left = (_beside(lines, side) for side in (1, -1))
    tree, votes = shapely.STRtree(np.append(right, left)), np.repeat([1, -1], len(right))
    face, point = tree.query(faces, predicate="contains")
    for each in faces[np.bincount(face, votes[point], len(faces)) > 0]:
        yield from _pieces(each)


def _to_frame(end: Any, frame: Any) -> Any:
    """A line from the end to just past the nearest edge, so that rounding leaves no gap."""
    return shapely.shortest_line(end, frame.buffer(100 * ASIDE, join_style="mitre").exterior)


def _beside(lines: Any, side: int) -> Any:
    """A point just beside the middle of some segments of each line: to their right for 1, and left for -1."""
    points = []
    for corners in map(shapely.get_coordinates, lines):
        chosen = slice(None, None, len(corners) // 200 + 1)
        start, step = corners[:-1][chosen], np.diff(corners, axis=0)[chosen]
        normal = step[:, ::-1] * [1, -1] / (np.hypot(*step.T)[:, None] + 1e-12)
        points.append(start + step / 2 + side * ASIDE * normal)
    return shapely.points(np.vstack(points))


def _pieces(area: Any) -> Iterator[Any]:
    if shapely.get_num_coordinates(area) <= MOST_CORNERS:
        yield area
        return
    west, south, east, north = area.bounds
    x, y = (west + east) / 2, (south + north) / 2
    is_wide = east - west > north - south
    for half in (
        ((west, south, x, north), (x, south, east, north))
        if is_wide
        else ((west, south, east, y), (west, y, east, north))
    ):
        for part in shapely.get_parts(area.intersection(shapely.box(*half))):
            if part.area:
                yield from _pieces(part)
