"""The invented town's coast, streets, parks and lagoons, drawn around its places."""

import numpy as np
import pandas as pd
import shapely

from waymoot.arrays import Floats
from waymoot.basemap.shapes import Layer, Shapes
from waymoot.demo.words import EPITHETS

BLOCK = 0.0016
"""In degrees."""


def draw_town(places: pd.DataFrame) -> Shapes:
    shapes, random = Shapes(), np.random.default_rng(0)
    spots = [shapely.Point(lon, lat) for lon, lat in places[["lon", "lat"]].to_numpy(dtype=float)]
    west, south, east, north = shapely.total_bounds(spots)
    along = np.linspace(west - 0.4, east + 0.4, 2000)
    shore = (
        north
        + 0.0022
        + 0.0014 * np.sin(along * 260)
        + 0.0005 * np.sin(along * 910)
        + 0.03 * np.sin((along - west) * 9) ** 2
    )
    coast = shapely.LineString(np.column_stack([along, shore])[::-1])
    shapes.add("coast", "coast", 0, None, coast)
    land = shapely.Polygon([*coast.coords, (along[0], south - 0.3), (along[-1], south - 0.3)])

    def blob(centre: shapely.Point, radius: float) -> shapely.Polygon:
        turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
        reach = radius * (
            1 + 0.18 * np.sin(2 * turn + random.uniform(0, 6)) + 0.1 * np.sin(3 * turn + random.uniform(0, 6))
        )
        return shapely.Polygon(np.column_stack([1.25 * reach * np.cos(turn), reach * np.sin(turn)]) + centre.coords[0])

    open_ground = []
    for (id_, categories), spot in zip(places[["id", "categories"]].to_numpy(), spots, strict=True):
        if categories in ("park", "beach"):
            is_park = categories == "park"
            area = blob(spot, 0.0011) if is_park else blob(shapely.Point(spot.x, spot.y + 0.0011), 0.0009)
            shapes.add(f"ground/{id_}", "park" if is_park else "water", 0, None, area)
            open_ground.append(area)

    built_up = shapely.union_all(shapely.buffer(spots, 0.0045)).intersection(land.buffer(-0.0004))
    built_up = built_up.difference(shapely.union_all(open_ground))
    for axis, (low, high), across in ((0, (south, north), (west, east)), (1, (west, east), (south, north))):
        for number, at in enumerate(np.arange(low - 0.005, high + 0.005, BLOCK * (1 + axis / 4))):
            is_main = number % 7 == 3
            run = np.linspace(across[0] - 0.03, across[1] + 0.03, 240)
            corners = _bent(np.column_stack([run, np.full_like(run, at)])[:, :: 1 - 2 * axis])
            within = land.buffer(-0.0004).difference(shapely.union_all(open_ground)) if is_main else built_up
            layer: Layer = "road" if is_main else "street"
            name = (
                f"{EPITHETS[(number + 11 * axis) % len(EPITHETS)]} {'Avenue' if is_main else ('Street', 'Lane')[axis]}"
            )
            shapes.add(f"street/{axis}/{number}", layer, 11, name, shapely.LineString(corners).intersection(within))
    shapes.add("corniche", "highway", 8, "The Corniche", coast.offset_curve(0.0004))
    shapes.add("town", "town", 5, "Port Almara", shapely.Point((west + east) / 2, (south + north) / 2))
    shapes.finish((along[0], south - 0.3, along[-1], north + 0.3))
    return shapes


def _bent(corners: Floats) -> Floats:
    return corners + 0.0007 * np.sin(corners[:, ::-1] * 190) + 0.0003 * np.sin(corners[:, ::-1] * 430 + corners * 170)
