"""What each rank on each ballot is worth. Under `tuned` it is learned, for each footing, from the replay's ballots."""

from collections.abc import Mapping, Sequence

import numpy as np

from ontology.recommendation import MAX_K
from ontology.society import Learned
from waymoot.arrays import Floats, Indices
from waymoot.proposer import Model
from waymoot.replay import Replay

RANKS = np.arange(1, MAX_K + 1)
CURVES = np.array([(MAX_K + 1 - RANKS) / MAX_K, np.log((MAX_K + 1) / RANKS) / np.log(MAX_K + 1), 1 / np.sqrt(RANKS)])
"""Borda's straight line, a logarithm and a steeper fall, each 1 at rank 1. A voter's scale is a mix of them."""
LOGARITHM = np.array([0.0, 1, 0])
POINTS = 1000

BUILT_IN = {
    "regular": {"RatAg": 1, "FrAg": 0.3, "TrAg": 0.3, "ClusterAg": 0.1, "ContextAg": 0.3},
    "thin": {"RatAg": 1, "FrAg": 0.6, "TrAg": 0.6, "ClusterAg": 0.1, "ContextAg": 0.8},
    "new": {"FrAg": 1, "TrAg": 1, "ContextAg": 0.5},
    "known, positioned": {"RatAg": 0.3, "FrAg": 0.1, "TrAg": 0.1, "ClusterAg": 0.05, "ContextAg": 1},
    "new, positioned": {"FrAg": 0.15, "TrAg": 0.15, "ContextAg": 1},
}
OUTSIDER = 0.3
LEAST = 0.03
"""No weight is learned down to nothing, so that a voter's order still counts where the others have no opinion."""

FEWEST_CASES = 100
STEPS, STRIDES = 4, (0.1, 0.3, 1)
DISCOUNTS = 1 / np.log2(np.arange(2, 32))
"""The vote is judged by its top 30, which is steadier than its top ten."""


def built_in(voter: str, footing: str) -> Floats:
    """The mix that serves until there is enough data, and for a voter that has not been tuned yet."""
    return LOGARITHM * BUILT_IN[footing].get(voter, OUTSIDER)


def paper_scales(voters: Sequence[str], k: int) -> dict[str, list[int]]:
    """With lists cut at k, rank r earns k - r points."""
    return {voter: list(range(k - 1, -1, -1)) for voter in voters}


def tuned_scales(voters: Sequence[str], footing: str, model: Model) -> dict[str, list[int]]:
    """Whole points for each rank, such that the first places of these voters add up to about 1000."""
    mixes = np.reshape(
        [model.get(f"{voter}: {footing}", built_in(voter, footing)) for voter in voters], (-1, len(CURVES))
    )
    points = np.ceil(POINTS * mixes @ CURVES / mixes.sum() - 1e-6).astype(int).tolist()
    return dict(zip(voters, points, strict=True))


def learn_scales(replay: Replay, learned: Mapping[str, Learned]) -> Model:
    """A case that a write changed in the middle of the tuning has another key for some voters, and is left out."""
    keys = {case.key for case in replay.cases}  # a voter that knows few of them would leave nothing in common
    learned = {voter: told for voter, told in learned.items() if 2 * len(keys & told.ballots.keys()) > len(keys)}
    index = replay.whole.places.index
    places = {
        voter: np.array([index.get(place, -1) for place in told.places], dtype=int) for voter, told in learned.items()
    }
    common = [c for c in replay.cases if all(c.key in told.ballots for told in learned.values())]
    model: Model = {}
    for footing in sorted({case.footing for case in replay.cases}):
        cases = [case for case in common if case.footing == footing]
        voters = sorted(voter for voter in learned if any(learned[voter].ballots.get(case.key) for case in cases))
        if len(cases) >= FEWEST_CASES and voters:
            ballots = [[places[v][learned[v].ballots.get(case.key, [])[:MAX_K]] for v in voters] for case in cases]
            mixes = _search(Votes(ballots, [case.truth for case in cases]), [built_in(v, footing) for v in voters])
            model |= {f"{voter}: {footing}": mix for voter, mix in zip(voters, mixes, strict=True)}
    return model


class Votes:
    """Many votes, ready to be counted again under other scales."""

    def __init__(self, ballots: Sequence[Sequence[Indices]], truths: Sequence[Indices]) -> None:
        named = [np.unique(np.concatenate(cast)) for cast in ballots]
        shape = len(ballots), max(*map(len, named), len(DISCOUNTS) + 1)
        self.ranks = np.zeros((len(ballots[0]), *shape), dtype=np.uint8)
        self.gains = np.zeros(shape)
        for case, (cast, places, truth) in enumerate(zip(ballots, named, truths, strict=True)):
            for voter, ballot in enumerate(cast):
                self.ranks[voter, case, np.searchsorted(places, ballot)] = RANKS[: len(ballot)]
            self.gains[case, : len(places)] = np.isin(places, truth) / DISCOUNTS[: min(len(truth), 10)].sum()

    def quality(self, mixes: Floats) -> Floats:
        """Each case's discounted gain."""
        scales = np.pad(mixes @ CURVES, ((0, 0), (1, 0)))
        tally = sum(scale[ranks] for scale, ranks in zip(scales, self.ranks, strict=True))
        points = -np.round(tally, 9) + 1e-13 * np.arange(self.gains.shape[1])
        top = np.argpartition(points, len(DISCOUNTS), axis=1)[:, : len(DISCOUNTS)]
        top = np.take_along_axis(top, np.take_along_axis(points, top, axis=1).argsort(axis=1), axis=1)
        return np.take_along_axis(self.gains, top, axis=1) @ DISCOUNTS


def _search(votes: Votes, built_ins: list[Floats]) -> Floats:
    """Start from the best single voter, or the built-in weights if they do better, and add to a scale while that helps.

    A change must gain more than chance would. Fitting by likelihood instead loses to the best single voter.
    """
    count = len(built_ins)
    alone = (np.outer(np.where(np.arange(count) == voter, 1, LEAST), LOGARITHM) for voter in range(count))
    mixes = max(alone, key=lambda start: votes.quality(start).mean())
    mixes = _clearly_better(votes, mixes, [np.array(built_ins)], standard_errors=1)
    for _ in range(STEPS if count > 1 else 0):
        directions = np.eye(mixes.size).reshape(-1, *mixes.shape)
        steps = [mixes + stride * mixes.sum() * direction for direction in directions for stride in STRIDES]
        before, mixes = mixes, _clearly_better(votes, mixes, steps, standard_errors=2)
        if mixes is before:
            break
    return (mixes / mixes.sum(axis=1).max()).round(4)


def _clearly_better(votes: Votes, mixes: Floats, rivals: list[Floats], standard_errors: float) -> Floats:
    """The rival that gains most beyond the margin, or else `mixes` itself."""
    gains = np.array([votes.quality(rival) for rival in rivals]) - votes.quality(mixes)
    sure = gains.mean(axis=1) - standard_errors * gains.std(axis=1) / np.sqrt(gains.shape[1])
    return rivals[sure.argmax()] if sure.max() > 0 else mixes
