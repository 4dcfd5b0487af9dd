"""ica-fcm's clustering: ICA finds how many clusters there are and where, and fuzzy c-means refines them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from waymoot.arrays import Floats, Indices
from waymoot.clustering.fcm import fuzzy_c_means, memberships
from waymoot.clustering.features import place_features, shapes_clusters
from waymoot.clustering.ica import find_centres
from waymoot.evidence import Evidence
from waymoot.settings import Paper


@dataclass(frozen=True)
class Clustering:
    places: Indices
    features: pd.DataFrame
    centres: Floats
    memberships: Floats
    convergence: Floats
    """ICA's best and median cost, by round."""


@dataclass(frozen=True)
class Clusterer:
    """Clusters the offered places, of which there must be one.

    Pass it to `evidence.derive`, so that it is done once.
    """

    settings: Paper

    def __call__(self, evidence: Evidence) -> Clustering:
        places = np.flatnonzero(evidence.offered)
        features = evidence.derive(_features)
        points, m = features.to_numpy(dtype=float), self.settings.fuzziness
        shaping = points[shapes_clusters(evidence.places, places)]
        start, convergence = self.start(shaping)
        centres, _ = fuzzy_c_means(shaping, start, m)
        return Clustering(places, features, centres, memberships(points, centres, m), convergence)

    def start(self, points: Floats) -> tuple[Floats, Floats]:
        """The centres that fuzzy c-means starts from, and the convergence of the search for them."""
        return find_centres(points, self.settings)


def _features(evidence: Evidence) -> pd.DataFrame:
    return place_features(evidence, np.flatnonzero(evidence.offered))
