"""The experiments of the two papers."""

from dataclasses import dataclass

import numpy as np

from waymoot.arrays import Floats
from waymoot.clustering.places import Clusterer
from waymoot.evaluation.baselines import BASELINES
from waymoot.evaluation.comparison import MSRPRA, System, is_cold, list_places, predict_stars
from waymoot.evaluation.metrics import Fractions
from waymoot.evaluation.offline import OfflineSociety
from waymoot.evaluation.results import Results, Variant
from waymoot.evaluation.splits import Split
from waymoot.paper.clusters import PaperClusters
from waymoot.progress import Progress, quietly
from waymoot.proposer import Proposer
from waymoot.settings import Settings
from waymoot.skills import SKILLS

LENGTHS = (5, 10, 15)
NEIGHBOURS = range(1, 16)
CLUSTER_COUNTS = range(2, 13)
FIXED = "fuzzy c-means, number fixed"


def msrpra(splits: list[Split], description: str, settings: Settings, progress: Progress = quietly) -> Results:
    """Section 4: each of three agents alone against their vote, for K of 5, 10 and 15 and N from 1 to 15."""
    metrics = ("msrpra_precision", "recall", "msrpra_rmse", "coverage")
    results = Results("msrpra: single agents against their vote", description, "MSRPRA", metrics, setting="N")
    compared = {"MSRPRA": System("paper", MSRPRA)} | {name: System("paper", (name,)) for name in MSRPRA}
    total = sum(len(split.trials) for split in splits)
    for split in splits:
        societies = {
            n: OfflineSociety(split.train, {name: SKILLS[name](_with(settings, neighbours=n)) for name in MSRPRA})
            for n in NEIGHBOURS
        }
        for trial in split.trials:
            progress(len(results.users) / total)
            measured: dict[Variant, Fractions] = {}
            for n, society in societies.items():
                stars = predict_stars(society, compared, trial)
                lists = list_places(society, compared, trial, LENGTHS)
                measured |= {Variant(name, k, n): parts | stars[name] for (name, k), parts in lists.items()}
            results.add(trial.user, is_cold(split.train, trial), measured)
    return results


@dataclass(frozen=True)
class Fixed(Clusterer):
    """Fuzzy c-means without ICA, started on places drawn at random."""

    count: int

    def start(self, points: Floats) -> tuple[Floats, Floats]:
        distinct = np.unique(points, axis=0)
        return np.random.default_rng(self.settings.seed).permutation(distinct)[: self.count], np.zeros((0, 2))


def ica_fcm(split: Split, description: str, k: int, settings: Settings, progress: Progress = quietly) -> Results:
    """Section 6: precision against the number of clusters, Davies-Bouldin against CS, and against the baselines."""
    variants: dict[Variant, Proposer] = {
        Variant("ICA-FCM, Davies-Bouldin", k): PaperClusters(_with(settings, cost="davies-bouldin")),
        Variant("ICA-FCM, CS", k): PaperClusters(_with(settings, cost="cs")),
        **{Variant(name, k): kind(settings) for name, kind in BASELINES.items()},
        **{Variant(FIXED, k, count): PaperClusters(settings, Fixed(settings.paper, count)) for count in CLUSTER_COUNTS},
    }
    society = OfflineSociety(split.train, {str(variant): proposer for variant, proposer in variants.items()})
    for done, name in enumerate(society.proposers):
        progress(done / len(variants) / 2)
        society.learn(name)
    by_db, by_cs = (len(np.unique(society.models[name]["cluster"])) for name in list(society.proposers)[:2])
    description += f" ICA found {by_db} clusters by Davies-Bouldin and {by_cs} by CS."
    metrics = ("precision", "map", "icafcm_mae", "coverage")
    title, reference = "ica-fcm: clusters against the baselines", next(iter(variants)).system
    results = Results(title, description, reference, metrics, "clusters", baselines=list(BASELINES))
    compared = {name: System("paper", (name,)) for name in society.proposers}
    for done, trial in enumerate(split.trials):
        progress(0.5 + done / len(split.trials) / 2)
        lists = list_places(society, compared, trial, [k])
        results.add(trial.user, is_cold(split.train, trial), {variant: lists[str(variant), k] for variant in variants})
    return results


def _with(settings: Settings, **changes: object) -> Settings:
    return settings.model_copy(update={"paper": settings.paper.model_copy(update=changes)})
