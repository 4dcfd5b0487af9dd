"""ica-fcm's clustering: ICA finds how many clusters there are and where, and fuzzy c-means refines them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from waymoot.arrays import Floats, Indices
from waymoot.clustering.fcm import fuzzy_c_means, memberships
from waymoot.clustering.features import place_features, shapes_clusters, without_rare_context
from waymoot.clustering.ica import find_centres
from waymoot.evidence import Evidence
from waymoot.evidence.visits import visits
from waymoot.settings import Paper


@dataclass(frozen=True)
class Clustering:
    places: Indices
    features: pd.DataFrame
    centres: Floats
    memberships: Floats
    safe_memberships: Floats
    """Memberships without context that too few people recorded, which would reveal where else those people went."""
    convergence: Floats
    """ICA's best and median cost, by round."""


@dataclass(frozen=True)
class Clusterer:
    """Clusters the offered places, of which there must be one.

    Pass it to `evidence.derive`, so that one clustering serves both methods.
    """

    settings: Paper

    def __call__(self, evidence: Evidence) -> Clustering:
        places = np.flatnonzero(evidence.offered)
        features, safe_features = evidence.derive(_features)
        points, m = features.to_numpy(dtype=float), self.settings.fuzziness
        shaping = points[shapes_clusters(evidence.places, places)]
        start, convergence = self.start(shaping)
        centres, _ = fuzzy_c_means(shaping, start, m)
        shares = memberships(points, centres, m), memberships(safe_features.to_numpy(dtype=float), centres, m)
        return Clustering(places, features, centres, *shares, convergence)

    def start(self, points: Floats) -> tuple[Floats, Floats]:
        """The centres that fuzzy c-means starts from, and the convergence of the search for them."""
        return find_centres(points, self.settings)


def _features(evidence: Evidence) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The offered places' features, with rare context and without. The table of visits is too large to keep."""
    places, rows = np.flatnonzero(evidence.offered), visits(evidence)
    features = place_features(evidence, places, rows)
    return features, without_rare_context(features, places, rows)
