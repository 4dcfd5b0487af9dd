"""The routes for a map: the places and the shapes in view, and streets by name."""

from contextlib import suppress
from dataclasses import dataclass
from math import dist
from typing import Annotated

import numpy as np
import shapely
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from interfaces.web.errors import documented
from interfaces.web.paging import Search
from interfaces.web.routes.places import Degrees, Within, viewer
from interfaces.web.state import AppState, Caller, State
from ontology.accounts import CLUSTERAG
from ontology.errors import NotReady
from waymoot.arrays import Indices, at_or_zero
from waymoot.basemap.view import View, view_of
from waymoot.clustering.summaries import ClusterMap
from waymoot.evidence import Evidence, browsing
from waymoot.store import generations, shapes

routes = APIRouter(prefix="/api", tags=["maps"], responses=documented(400, 404, 413))
ON_A_MAP, LONGEST_LABEL, STREETS = 500, 80, 6


class Dot(BaseModel):
    id: str
    name: str | None = Field(description=f"Its first {LONGEST_LABEL} characters.")
    lat: float
    lon: float
    kind: str | None
    cluster: int | None


class Chart(BaseModel):
    places: list[Dot] = Field(description=f"Up to {ON_A_MAP}, spread over the box, the most visited first.")
    total: int = Field(description="How many lie in the box.")


class Street(BaseModel):
    name: str
    lat: float
    lon: float


@routes.get("/map")
def chart(state: State, caller: Caller, box: Within) -> Chart:
    """The places to draw of a part of the world."""
    evidence = state.mirror.latest()
    places, inside = evidence.places, browsing.shown(evidence, evidence.places.in_box(*box), viewer(caller))
    drawn = browsing.spread_over_map(evidence, inside, ON_A_MAP)
    clusters = evidence.base.derive(ClusterNumbers(state, generations.current(state.store).number))
    dots = [
        Dot(
            id=places.ids[place],
            name=(name := places.names[place]) and name[:LONGEST_LABEL],
            lat=places.lat[place],
            lon=places.lon[place],
            kind=places.place_kinds.main(place).name or None,
            cluster=cluster or None,
        )
        for place, cluster in zip(drawn.tolist(), at_or_zero(clusters, drawn).tolist(), strict=True)
    ]
    return Chart(places=dots, total=len(inside))


@routes.get("/basemap")
def draw_basemap(state: State, caller: Caller, box: Within, zoom: Annotated[int, Query(ge=0, le=20)] = 0) -> View:
    """The streets, water and parks in a box, at the detail of a zoom. What matters least is left out past 300 kB."""
    south, west, north, east = box
    with state.store.reading() as connection:
        return view_of(shapes.in_view(connection, box, zoom) if south < north and west < east else [], box, zoom)


@routes.get("/streets")
def find_streets(state: State, caller: Caller, q: Search, lat: Degrees = 0, lon: Degrees = 0) -> list[Street]:
    """Streets, parks, waters and towns by name, the shortest first. Of each, the part that is nearest to a position."""
    with state.store.reading() as connection:
        found = shapes.named(connection, q)
    points = shapely.get_coordinates(shapely.point_on_surface(shapely.from_wkb([row.fine for row in found]))).tolist()
    streets: dict[str, Street] = {}
    for row, (x, y) in sorted(
        zip(found, points, strict=True), key=lambda each: (len(each[0].key), dist(each[1], (lon, lat)))
    ):
        streets.setdefault(row.key, Street(name=row.name, lat=round(y, 5), lon=round(x, 5)))
    return list(streets.values())[:STREETS]


@dataclass(frozen=True)
class ClusterNumbers:
    """Gives each place's cluster, or 0. Pass it to `evidence.derive`, so that it is done once for a generation."""

    state: AppState
    generation: int

    def __call__(self, evidence: Evidence) -> Indices:
        numbers = np.zeros(len(evidence.places), dtype=np.int16)
        with suppress(NotReady):
            clusters = ClusterMap(evidence, self.state.model(CLUSTERAG))
            numbers[clusters.places] = clusters.number
        return numbers
