"""The main experiment: the society under both methods, beside its agents, the baselines and the user's proposers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ontology.accounts import RATAG
from ontology.recommendation import MAX_K, Method, Request
from waymoot.evaluation import metrics
from waymoot.evaluation.baselines import BASELINES, Chance
from waymoot.evaluation.beyond_accuracy import novelty, variety
from waymoot.evaluation.collaborative import EASE, UserKNN
from waymoot.evaluation.offline import OfflineRequest, OfflineSociety
from waymoot.evaluation.results import Results, Variant
from waymoot.evaluation.splits import Split, Trial
from waymoot.evidence import Evidence, row
from waymoot.progress import Progress, quietly
from waymoot.proposer import Proposer
from waymoot.settings import Settings
from waymoot.skills import SKILLS
from waymoot.tuning.segments import FEW

SOCIETY = "society (tuned)"
WITHHELD = "society, context withheld"
RIVALS: dict[str, type[Proposer]] = {"EASE": EASE, "UserKNN": UserKNN, **BASELINES, "Chance": Chance}
MSRPRA = ("RatAg", "TrAg", "FrAg")
METRICS = (
    *("ndcg", "precision", "recall", "f1", "map", "coverage"),
    *("letdowns", "catalogue", "novelty", "variety"),
    *("rmse", "mae", "rated"),
)
TUNING_SHARE = 0.4


@dataclass(frozen=True)
class System:
    """A recommender to measure: some voters under one method."""

    method: Method
    voters: tuple[str, ...]


def systems(outsiders: Collection[str], join: bool) -> dict[str, System]:
    """The systems to compare, by name.

    A baseline or an outside proposer runs alone under `paper`, where a list and its stars are simply its ballot's.
    """
    five = tuple(SKILLS)
    return {
        SOCIETY: System("tuned", five),
        **{f"{name} (tuned)": System("tuned", (name,)) for name in five},
        **{f"without {name}": System("tuned", tuple(other for other in five if other != name)) for name in five},
        "society (paper)": System("paper", five),
        "MSRPRA": System("paper", MSRPRA),
        **{f"{name} (paper)": System("paper", (name,)) for name in five},
        **{name: System("paper", (name,)) for name in (*RIVALS, *outsiders)},
        **{f"with {name}": System("tuned", (*five, name)) for name in outsiders if join},
    }


def compare(
    splits: Sequence[Split],
    description: str,
    k: int,
    settings: Settings,
    outsiders: Mapping[str, type[Proposer]],
    join: bool = False,
    with_context: bool = False,
    progress: Progress = quietly,
) -> Results:
    """Tune on each split and measure every system. `with_context` also measures the society without the context.

    An outside proposer that has a baseline's name takes its place.
    """
    compared = systems(outsiders, join)
    results = Results(
        "The society beside its agents and the baselines",
        description,
        SOCIETY,
        METRICS,
        baselines=[*RIVALS, *outsiders],
        voters=[f"{name} (tuned)" for name in SKILLS],
        ablations={f"{name} (tuned)": f"without {name}" for name in SKILLS},
        contrasts=[WITHHELD, *(f"with {name}" for name in outsiders)],
    )
    kinds: dict[str, type[Proposer]] = {**SKILLS, **RIVALS, **outsiders}
    has_stars = any(trial.stars for split in splits for trial in split.trials)
    for number, split in enumerate(splits):
        results.on_offer |= split.on_offer
        society = OfflineSociety(split.train, {name: kind(settings) for name, kind in kinds.items()})
        for done, name in enumerate(society.proposers):
            progress((number + TUNING_SHARE * done / len(society.proposers)) / len(splits))
            (society.tune if name in SKILLS or (join and name in outsiders) else society.learn)(name)
        for done, trial in enumerate(split.trials):
            progress((number + TUNING_SHARE + (1 - TUNING_SHARE) * done / len(split.trials)) / len(splits))
            lists, stars = _lists(society, compared, trial, [k]), predict_stars(society, compared, trial)
            if with_context:
                bare = replace(trial, request=Request(user=trial.request.user))
                blind = _lists(society, {WITHHELD: compared[SOCIETY]}, bare, [k])
                lists = {(SOCIETY, k): lists[SOCIETY, k]} | blind | lists
            listed = {Variant(*key): places for key, places in lists.items()}
            measured = {
                variant: metrics.ranking(places, trial.relevant, k)
                | (metrics.letdowns(places, trial.relevant, trial.stars) if has_stars else {})
                | novelty(split.train, places)
                | variety(split.train, places)
                | stars.get(variant.system, {})
                for variant, places in listed.items()
            }
            results.add(trial.user, is_cold(split.train, trial), measured, listed)
    return results


def is_cold(train: Evidence, trial: Trial) -> bool:
    return len(row(train.visits, train.user(trial.request.user))[0]) <= FEW


def list_places(
    society: OfflineSociety, compared: Mapping[str, System], trial: Trial, lengths: Sequence[int]
) -> dict[tuple[str, int], metrics.Fractions]:
    """The ranking metrics of each system's list of each length, out of the whole catalogue."""
    lists = _lists(society, compared, trial, lengths)
    return {(name, k): metrics.ranking(places, trial.relevant, k) for (name, k), places in lists.items()}


def _lists(
    society: OfflineSociety, compared: Mapping[str, System], trial: Trial, lengths: Sequence[int]
) -> dict[tuple[str, int], list[str]]:
    """Each system's list of each length. Nobody is asked if there is nothing relevant to find."""
    requests = _by_method(society, trial, k=max(lengths))
    lists = {}
    for name, system in compared.items():
        for k in lengths:
            winners = requests[system.method].election(system.voters, k).winners if trial.relevant else []
            lists[name, k] = [winner.place for winner in winners]
    return lists


def predict_stars(
    society: OfflineSociety, compared: Mapping[str, System], trial: Trial
) -> dict[str, metrics.Fractions]:
    """Each system's errors on the trial's held-out ratings.

    Under `tuned` all stars are RatAg's, so they are measured once, for the society.
    """
    rating = {name: system for name, system in compared.items() if system.method == "paper" or name == SOCIETY}
    predicted: dict[str, dict[str, float]] = {name: {} for name in rating}
    held = list(trial.stars)
    for start in range(0, len(held), MAX_K):
        requests = _by_method(society, trial, candidates=held[start : start + MAX_K], k=MAX_K)
        for name, system in rating.items():
            answer = requests[system.method].answer((RATAG,) if name == SOCIETY else system.voters)
            predicted[name] |= {place.id: place.rating for place in answer.places if place.rating}
    return {name: metrics.rating(stars, trial.stars) for name, stars in predicted.items()}


def _by_method(society: OfflineSociety, trial: Trial, **fields: object) -> dict[str, OfflineRequest]:
    requests = {method: trial.request.model_copy(update={"method": method, **fields}) for method in ("tuned", "paper")}
    return {method: OfflineRequest(society, request) for method, request in requests.items()}
