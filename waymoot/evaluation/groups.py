"""An experiment: a group's negotiation, beside simpler ways to choose for a group."""

from collections.abc import Sequence
from statistics import fmean

from ontology.groups import LONGEST_RANKING
from ontology.recommendation import Request
from waymoot.evaluation import metrics
from waymoot.evaluation.group_trials import GroupTrial
from waymoot.evaluation.offline import OfflineRequest, negotiate, tuned_society
from waymoot.evaluation.results import Results, Variant
from waymoot.evidence import Evidence
from waymoot.groups.agenda import Agenda
from waymoot.groups.utility import UNRANKED
from waymoot.progress import Progress, quietly
from waymoot.settings import Settings

NEGOTIATION, ONE, SUM, MISERY = "negotiation", "one member", "sum of Borda points", "least misery"
METRICS = ("worst_ndcg", "mean_ndcg", "joint_ndcg", "worst_utility", "mean_utility", "letdowns", "agreed", "rounds")


def compare_groups(
    train: Evidence,
    groups: Sequence[GroupTrial],
    description: str,
    k: int,
    settings: Settings,
    progress: Progress = quietly,
) -> Results:
    """All but `one member` choose from the same rankings, under the same vetoes."""
    title = "A group's negotiation, beside simpler ways"
    results = Results(title, description, NEGOTIATION, METRICS, contrasts=[ONE, SUM, MISERY], headlines=2)
    society = tuned_society(train, settings)
    for done, group in enumerate(groups):
        progress(done / len(groups))
        asker, *others = (member.user for member in group.members)
        decision = negotiate(society, Request(user=asker, with_=others, k=k))
        lists = {
            NEGOTIATION: decision.order,
            ONE: OfflineRequest(society, Request(user=asker, k=k)).election(society.proposers).order,
            SUM: by_borda_sum(decision.agenda)[:k],
            MISERY: by_least_misery(decision.agenda)[:k],
        }
        measured = {Variant(name, k): _measure(places, group, decision.agenda, k) for name, places in lists.items()}
        measured[Variant(NEGOTIATION, k)] |= {
            "agreed": (decision.result.agreed, 1),
            "rounds": (decision.result.rounds, 1),
        }
        results.add(" + ".join(decision.request.members), False, measured)
    return results


def by_borda_sum(agenda: Agenda) -> list[str]:
    """Rank r earns 251 - r points, and a place that a member does not rank earns none."""
    ranks = _ranks(agenda)
    return sorted(ranks, key=lambda place: sum(ranks[place]))


def by_least_misery(agenda: Agenda) -> list[str]:
    """By the worst rank that any member gives a place, and then by the sum."""
    ranks = _ranks(agenda)
    return sorted(ranks, key=lambda place: (max(ranks[place]), sum(ranks[place])))


def _ranks(agenda: Agenda) -> dict[str, list[int]]:
    members = [{place: rank for rank, place in enumerate(ranking, 1)} for ranking in agenda.utilities.values()]
    return {place: [ranks.get(place, LONGEST_RANKING + 1) for ranks in members] for place in agenda.places}


def _measure(places: list[str], group: GroupTrial, agenda: Agenda, k: int) -> metrics.Fractions:
    ndcgs = [metrics.ranking(places, each.relevant, k).get("ndcg", (0, 1))[0] for each in group.members]
    utilities = [fmean([own.get(place, UNRANKED) for place in places] or [0]) for own in agenda.utilities.values()]
    values = {"worst_ndcg": min(ndcgs), "mean_ndcg": fmean(ndcgs), "coverage": float(bool(places))}
    values |= {"worst_utility": min(utilities), "mean_utility": fmean(utilities)}
    parts: metrics.Fractions = {name: (value, 1) for name, value in values.items()}
    if group.together:
        parts["joint_ndcg"] = metrics.ranking(places, group.together, k)["ndcg"]
    if rated := [
        metrics.letdowns(places, m.relevant, m.stars)["letdowns"] for m in group.members if m.stars and m.relevant
    ]:
        parts["letdowns"] = sum(disliked for disliked, _ in rated), sum(liked for _, liked in rated)
    return parts
