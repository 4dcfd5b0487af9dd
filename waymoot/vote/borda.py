"""The Borda vote (msrpra, algorithm 1)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

PRECEDENCE = ("RatAg", "TrAg", "FrAg", "ClusterAg", "ContextAg")
"""The order of voters, which only settles ties. It begins as in the paper's Table 2; other voters follow by name."""


@dataclass(frozen=True)
class Tally:
    """One place's rank on each ballot that names it, and the points that it earned there."""

    place: str
    ranks: dict[str, int]
    points_by: dict[str, int]

    @property
    def points(self) -> int:
        return sum(self.points_by.values())


def in_precedence(voters: Iterable[str]) -> list[str]:
    return sorted(voters, key=lambda name: (PRECEDENCE.index(name) if name in PRECEDENCE else len(PRECEDENCE), name))


def borda(
    ballots: Mapping[str, Sequence[str]], scales: Mapping[str, Sequence[int]], count: int | None = None
) -> list[Tally]:
    """Count the ballots, and return the best `count` places, or all, best first.

    Rank r on a voter's ballot earns the r-th points of that voter's scale, and nothing beyond its end. A tie goes to
    the place with the better best rank, then to the one whose best rank came from the earlier voter.
    """
    voters = in_precedence(ballots)
    ranked = {voter: dict(zip(ballots[voter], range(1, len(scales[voter]) + 1), strict=False)) for voter in voters}
    totals: dict[str, int] = {}
    for voter in voters:
        for place, points in zip(ballots[voter], scales[voter], strict=False):
            totals[place] = totals.get(place, 0) + points
    least = min(sorted(totals.values(), reverse=True)[:count], default=0)

    def tally(place: str) -> Tally:
        ranks = {voter: ranked[voter][place] for voter in voters if place in ranked[voter]}
        return Tally(place, ranks, {voter: scales[voter][rank - 1] for voter, rank in ranks.items()})

    def order(tally: Tally) -> tuple[int, tuple[int, int]]:
        return -totals[tally.place], min((rank, voters.index(voter)) for voter, rank in tally.ranks.items())

    return sorted((tally(place) for place, total in totals.items() if total >= least), key=order)[:count]
