"""ClusterAg's clusters, in words."""

import numpy as np
import pandas as pd

from ontology.content import Strict
from ontology.errors import NotReady
from waymoot.arrays import Floats, Indices, Mask, best
from waymoot.clustering.features import shapes_clusters
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.visits import visits
from waymoot.proposer import Model
from waymoot.world.geo import centre_of, distance_km, spoken

TYPICAL = 3
USUAL, RECORDED = 1 / 3, 0.05
"""A word is shown above the share USUAL of the visits that have one, if the share RECORDED of all visits do."""
COLUMNS = ("weather", "daytime", "season", "mood")
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


class Example(Strict):
    id: str
    name: str | None


class Usual(Strict):
    word: str
    share: float
    """Of the cluster's visits that have a word for it."""


class ClusterSummary(Strict):
    number: int
    size: int
    visits: int
    lat: float | None
    lon: float | None
    radius_km: float | None
    """Half of its places lie this close to its middle."""
    where: str | None
    usual: dict[str, Usual]
    categories: list[str]
    typical: list[Example]

    def in_words(self) -> list[str]:
        usual = ", ".join(f"{usual.word} ({usual.share:.0%})" for usual in self.usual.values() if usual.share > USUAL)
        facts = {
            "Where": f"{self.where}; half lie within {spoken(self.radius_km)}" if self.radius_km else self.where,
            "Visited when": usual,
            "Mostly": ", ".join(self.categories),
            "Typical": ", ".join(place.name or place.id for place in self.typical),
        }
        return [f"{label}: {text}" for label, text in facts.items() if text]


class ClusterMap:
    """The stored clustering over today's places, the largest cluster first."""

    def __init__(self, evidence: Evidence, model: Model) -> None:
        if "cluster" not in model:
            raise NotReady("ClusterAg has no clusters yet; import places, start the society, and run `waymoot tune`")
        self.evidence = evidence
        places = evidence.places.align(model["places"]).places
        kept = places >= 0
        kept[kept] = evidence.offered[places[kept]]  # one that was removed, or forgotten, may still have an index
        self.places, self.distance = places[kept], model["distance"][kept]
        _, cluster, sizes = np.unique(model["cluster"][kept], return_inverse=True, return_counts=True)
        self.number: Indices = 1 + np.argsort(np.argsort(-sizes, kind="stable"))[cluster]
        self.shapes_clusters: Mask = shapes_clusters(evidence.places, self.places)
        self.convergence: Floats = model["course"]

    def summaries(self) -> list[ClusterSummary]:
        rows = visits(self.evidence)
        return [self._summary(int(number), rows) for number in np.unique(self.number)]

    def _summary(self, number: int, rows: pd.DataFrame) -> ClusterSummary:
        """Describe one cluster. Its typical places are the public ones nearest to its centre."""
        catalogue, members = self.evidence.places, self.places[self.number == number]
        total = self.evidence.popularity[members].sum()
        rows, public = rows[rows["place"].isin(members)], ~catalogue.private[members]
        nearest = members[public][best(members[public], -self.distance[self.number == number][public], TYPICAL)]
        shares = catalogue.kinds[members[public]].sum(axis=0)
        commonest = best(np.arange(len(shares)), shares, TYPICAL)
        return ClusterSummary(
            number=number,
            size=len(members),
            visits=total,
            **_location(
                catalogue,
                self.places[(self.number == number) & self.shapes_clusters],
                self.places[self.shapes_clusters],
            ),
            usual={column: usual for column in COLUMNS if (usual := _usual(rows, column, total))},
            categories=[catalogue.categories.names[category] for category in commonest if shares[category]],
            typical=[Example(id=catalogue.ids[place], name=catalogue.names[place]) for place in nearest],
        )


def _usual(rows: pd.DataFrame, column: str, visits: float) -> Usual | None:
    counts = rows.groupby(column)["count"].sum()
    if counts.empty or counts.sum() < RECORDED * visits:
        return None
    return Usual(word=counts.idxmax(), share=round(counts.max() / counts.sum(), 3))


def _location(catalogue: Catalogue, members: Indices, everywhere: Indices) -> dict[str, float | str | None]:
    located = members[~np.isnan(catalogue.lat[members])]
    if not len(located):
        return dict.fromkeys(("lat", "lon", "radius_km", "where"))
    (lat, lon), middle = centre_of(catalogue.points[located]), centre_of(catalogue.points[everywhere])
    radius = float(np.median(distance_km((lat, lon), catalogue.lat[located], catalogue.lon[located])))
    away = float(distance_km(middle, np.array(lat), np.array(lon)))
    east, north = ((lon - middle[1] + 180) % 360 - 180) * np.cos(np.radians(lat)), lat - middle[0]
    heading = COMPASS[round(np.degrees(np.arctan2(east, north)) / 45) % 8]
    where = f"{spoken(away)} {heading} of the middle" if away > radius / 2 else "in the middle"
    where += f" of all places, around {lat:.3f}, {lon:.3f}"
    return {"lat": round(lat, 5), "lon": round(lon, 5), "radius_km": round(radius, 3), "where": where}
