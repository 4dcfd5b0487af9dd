"""Voting rules beside Borda's. Each gives every place on a ballot a score, and higher is better.

A ballot prefers a place that it names to one that it does not, and is indifferent among the latter.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count

import numpy as np

from ontology.recommendation import Rule
from waymoot.arrays import Floats

Ballots = Mapping[str, Sequence[str]]
Weights = Mapping[str, float]
Scores = dict[str, float]
DECIMALS = 9
"""Sums of weights are rounded to this, so that 0.1 + 0.2 ties with 0.3."""


def approval(ballots: Ballots, weights: Weights) -> Scores:
    """The weight of the ballots that name the place."""
    scores = dict.fromkeys(chain(*ballots.values()), 0.0)
    for voter, ballot in ballots.items():
        for place in ballot:
            scores[place] = round(scores[place] + weights[voter], DECIMALS)
    return scores


def plurality(ballots: Ballots, weights: Weights) -> Scores:
    """The weight of the ballots that put the place first."""
    firsts = {voter: ballot[:1] for voter, ballot in ballots.items()}
    return dict.fromkeys(chain(*ballots.values()), 0.0) | approval(firsts, weights)


def copeland(ballots: Ballots, weights: Weights) -> Scores:
    """The number of places that it beats head to head, less the number that beat it."""
    places, margins = _margins(ballots, weights)
    return dict(zip(places, np.sign(margins).sum(axis=1).tolist(), strict=True))


def runoff(ballots: Ballots, weights: Weights) -> Scores:
    """Instant runoff: the round in which the place goes out. In each, all with the lowest plurality score do."""
    scores: Scores = {}
    for round_ in count(1):
        left = {voter: [place for place in ballot if place not in scores] for voter, ballot in ballots.items()}
        if not (votes := plurality(left, weights)):
            break
        fewest = min(votes.values())
        scores |= {place: round_ for place, weight in votes.items() if weight == fewest}
    return scores


RULES: dict[Rule, Callable[[Ballots, Weights], Scores]] = {
    Rule.PLURALITY: plurality,
    Rule.APPROVAL: approval,
    Rule.COPELAND: copeland,
    Rule.RUNOFF: runoff,
}


def scores_by(rule: Rule | None, ballots: Ballots, weights: Weights) -> Scores:
    """Empty for Borda's rule, whose points are counted in any case."""
    return RULES[rule](ballots, weights) if rule in RULES else {}


def ordered(by_points: Sequence[str], scores: Scores) -> list[str]:
    """The places by their scores. Equals keep the order of the Borda count."""
    return sorted(by_points, key=lambda place: -scores[place]) if scores else list(by_points)


def by_every_rule(by_points: Sequence[str], ballots: Ballots, weights: Weights) -> dict[Rule, list[str]]:
    return {rule: ordered(by_points, scores_by(rule, ballots, weights)) for rule in Rule}


def condorcet_winner(ballots: Ballots, weights: Weights) -> str | None:
    """The place that beats every other head to head, if there is one."""
    scores = copeland(ballots, weights)
    return next((place for place, score in scores.items() if score == len(scores) - 1), None)


def _margins(ballots: Ballots, weights: Weights) -> tuple[list[str], Floats]:
    """For each pair of places, the weight of the ballots that prefer the first, less that of those for the second."""
    numbers = {place: number for number, place in enumerate(dict.fromkeys(chain(*ballots.values())))}
    margins = np.zeros((len(numbers), len(numbers)))
    for voter, ballot in ballots.items():
        ranks = np.full(len(numbers), len(ballot))
        ranks[[numbers[place] for place in ballot]] = np.arange(len(ballot))
        margins += weights[voter] * np.sign(ranks - ranks[:, None])
    return list(numbers), margins.round(DECIMALS)
