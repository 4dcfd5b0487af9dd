"""Learning each voter's weight in each segment, from the ballots that the voters cast on the replay."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.special import logsumexp, softmax

from ontology.recommendation import MAX_K
from ontology.society import Learned
from waymoot.arrays import Floats, Indices, Mask
from waymoot.proposer import Model
from waymoot.tuning.replay import Case, Replay
from waymoot.tuning.segments import Segment
from waymoot.vote.enjoyment import LEADING, STEEPNESS
from waymoot.vote.scales import CURVE
from waymoot.vote.variety import learn_habits
from waymoot.vote.weights import built_in, can_vote, steepness_key, weight_key

COMPETENT, LEAST = 0.5, 0.02
"""A voter with COMPETENT of the best voter's skill keeps its full built-in weight. One with none keeps LEAST of it."""
PRIOR_GAIN = 1.0
"""Every voter is credited with this much gain, so that a few cases cannot condemn it."""
SEGMENT_GAIN, SHARPNESS = 10.0, 4
"""The same within one segment, where a voter's prior is also multiplied by its skill there to this power."""
LOG_FACTORS, SPREAD = np.arange(-5.0, 4), 1
"""A prior weight is tried times e to these powers, whose standard deviation before any evidence is SPREAD."""
SWEEPS = 3
DISCOUNTS = 1 / np.log2(np.arange(2, 32))
"""The vote is judged by its top 30, which is steadier than its top ten."""
STEEPNESSES, STEEPNESS_SPREAD = np.arange(40, 201, 5) / 100, 0.3


def learn_weights(replay: Replay, learned: Mapping[str, Learned]) -> Model:
    """CorAg's model: each voter's weight in each segment, the steepness of its tallies, and variety's habits.

    A case that a write changed during the tuning has another key for some voters, and is not used.
    """
    keys = {case.key for case in replay.cases}  # a voter that knows few of them would leave nothing in common
    learned = {voter: report for voter, report in learned.items() if 2 * len(keys & report.ballots.keys()) > len(keys)}
    index = replay.whole.places.index
    places = {
        voter: np.array([index.get(place, -1) for place in report.places], dtype=int)
        for voter, report in learned.items()
    }
    common = [c for c in replay.cases if all(c.key in report.ballots for report in learned.values())]
    voters, votes = sorted(learned), {}
    for segment in Segment:
        if voters and (cases := [case for case in common if case.segment == segment]):
            ballots = [[places[v][learned[v].ballots[case.key][:MAX_K]] for v in voters] for case in cases]
            votes[segment] = ReplayedVotes(ballots, cases)
    if not votes:
        return {}
    competence, model = np.clip((_skill(votes.values(), PRIOR_GAIN) / COMPETENT) ** 2, LEAST, 1), Model()
    has_voted = np.hstack([counted.cast for counted in votes.values()]).sum(axis=1) > 0
    for segment in Segment:
        prior = competence * [built_in(voter, segment) for voter in voters]
        weights = prior
        if segment in votes:
            skill = _skill([votes[segment]], SEGMENT_GAIN)
            weights = _posterior(votes[segment], prior * np.maximum(skill**SHARPNESS, LEAST))
            model[steepness_key(segment)] = np.array(_steepness(votes[segment], weights))
        for voter, weight, voted in zip(voters, weights.round(6), has_voted, strict=True):
            if voted and can_vote(voter, segment):
                model[weight_key(voter, segment)] = weight
    return model | replay.whole.derive(learn_habits)


class ReplayedVotes:
    """One segment's ballots, as arrays that can be counted again under other weights."""

    def __init__(self, ballots: Sequence[Sequence[Indices]], cases: Sequence[Case]) -> None:
        named = [np.unique(np.concatenate(cast)) for cast in ballots]
        shape = len(ballots), max(*map(len, named), LEADING + 1)
        self.points = np.zeros((len(ballots[0]), *shape), dtype=np.float32)
        """Voters by cases by places, at the weight 1."""
        self.gains = np.zeros(shape, dtype=np.float32)
        self.chance = np.zeros(len(cases))
        """What a ballot in random order would gain."""
        for number, (cast, places, case) in enumerate(zip(ballots, named, cases, strict=True)):
            for voter, ballot in enumerate(cast):
                self.points[voter, number, np.searchsorted(places, ballot)] = CURVE[: len(ballot)]
            ideal = DISCOUNTS[: min(len(case.truth), 10)].sum()
            self.gains[number, : len(places)] = np.isin(places, case.truth) / ideal
            choices = max(case.choices, 1)
            self.chance[number] = len(case.truth) / choices * DISCOUNTS[:choices].sum() / ideal
        self.cast: Mask = self.points.max(axis=2) > 0
        """Voters by cases."""

    def gain(self, tally: Floats, cases: Mask) -> Floats:
        """The nDCG of each of some cases when its places are ordered by `tally`, their points."""
        top = np.argpartition(-tally, len(DISCOUNTS), axis=1)[:, : len(DISCOUNTS)]
        points = np.take_along_axis(tally, top, axis=1)
        gains = self.gains[np.flatnonzero(cases)[:, None], top] * (points > 0)
        return np.take_along_axis(gains, np.argsort(-points, axis=1, kind="stable"), axis=1) @ DISCOUNTS


def _skill(segments: Iterable[ReplayedVotes], credit: float) -> Floats:
    """Each voter's own gain above chance, as a share of the best voter's on the cases where it voted."""
    above, cast = [], []
    for votes in segments:
        everything = np.ones(len(votes.chance), dtype=bool)
        above.append(votes.cast * [votes.gain(points, everything) - votes.chance for points in votes.points])
        cast.append(votes.cast)
    together = np.hstack(cast) @ np.hstack(above).T
    return (together.diagonal().clip(0) + credit) / (together.max(axis=1).clip(0) + credit)


def _posterior(votes: ReplayedVotes, prior: Floats) -> Floats:
    """The weights for one segment. Each voter in turn takes the posterior mean of its log weight.

    The posterior is  normal(log prior, SPREAD) * exp(gain / noise).  A mean moves only as far as the evidence does,
    whereas picking the best weights would jump between voters that are level.
    """
    weights = prior.copy()
    for voter in list(np.flatnonzero(votes.cast.any(axis=1))) * SWEEPS:
        cases, others = votes.cast[voter], np.where(np.arange(len(prior)) == voter, 0, weights).astype(np.float32)
        rest, own = np.tensordot(others, votes.points, 1)[cases], votes.points[voter, cases]
        tried = (prior[voter] * np.exp(LOG_FACTORS)).tolist()
        gains = np.array([votes.gain(rest + weight * own, cases) for weight in tried])
        noise = np.sqrt(1 + gains.var(axis=0).sum())
        log_posterior = gains.sum(axis=1) / noise - (LOG_FACTORS / SPREAD) ** 2 / 2
        weights[voter] = prior[voter] * np.exp(softmax(log_posterior) @ LOG_FACTORS)
    return weights


def _steepness(votes: ReplayedVotes, weights: Floats) -> float:
    """The likeliest s, if the chance that a leading place is a right answer goes as (rank + 2)^-s."""
    tally = np.tensordot(weights.astype(np.float32), votes.points, 1)
    top = np.argsort(-tally, axis=1, kind="stable")[:, :LEADING]
    is_filled = np.take_along_axis(tally, top, axis=1) > 0
    hits = (is_filled & (np.take_along_axis(votes.gains, top, axis=1) > 0)).sum(axis=0)
    logs = -np.outer(STEEPNESSES, np.log(np.arange(LEADING) + 3))
    likelihood = logs @ hits - hits.sum() * logsumexp(logs, axis=1, b=is_filled.sum(axis=0) + 1e-9)
    return float(STEEPNESSES[(likelihood - ((STEEPNESSES - STEEPNESS) / STEEPNESS_SPREAD) ** 2 / 2).argmax()])
