"""An experiment: the voting rules, on the same ballots."""

from collections.abc import Sequence

from ontology.recommendation import Rule
from waymoot.evaluation import metrics
from waymoot.evaluation.comparison import is_cold
from waymoot.evaluation.offline import OfflineRequest, tuned_society
from waymoot.evaluation.results import Results, Variant
from waymoot.evaluation.splits import Split
from waymoot.progress import Progress, quietly
from waymoot.settings import Settings
from waymoot.vote.rules import by_every_rule, condorcet_winner

METRICS = ("ndcg", "precision", "recall", "condorcet", "coverage")


def compare_rules(
    splits: Sequence[Split], description: str, k: int, settings: Settings, progress: Progress = quietly
) -> Results:
    """Each list is the count alone, without enjoyment or variety. The weights are those learned for Borda's rule."""
    others = [rule.title() for rule in Rule if rule != Rule.BORDA]
    results = Results("The voting rules, on the same ballots", description, "Borda", METRICS, contrasts=others)
    total = sum(len(split.trials) for split in splits)
    for split in splits:
        society = tuned_society(split.train, settings)
        for trial in split.trials:
            progress(len(results.users) / total)
            election = OfflineRequest(society, trial.request).election(society.proposers)
            winner = condorcet_winner(election.lists, election.weights)
            measured = {
                Variant(rule.title(), k): metrics.ranking(places[:k], trial.relevant, k)
                | ({"condorcet": (float(places[0] == winner), 1)} if winner else {})
                for rule, places in by_every_rule(election.count.order(), election.lists, election.weights).items()
            }
            results.add(trial.user, is_cold(split.train, trial), measured)
    return results
