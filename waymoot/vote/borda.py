"""The Borda vote (msrpra, algorithm 1)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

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


class Count:
    """Rank r on a voter's ballot earns the r-th points of that voter's scale, and nothing beyond its end."""

    def __init__(self, ballots: Mapping[str, Sequence[str]], scales: Mapping[str, Sequence[int]]) -> None:
        self.scales = scales
        self.ranks = {
            voter: dict(zip(ballots[voter], range(1, len(scales[voter]) + 1), strict=False))
            for voter in in_precedence(ballots)
        }
        self.points: dict[str, int] = {}
        """By place, in the order that settles ties: by best rank, and then by the voter who gave it."""
        for rank, row in enumerate(zip_longest(*self.ranks.values())):
            for voter, place in zip(self.ranks, row, strict=True):
                if place is not None:
                    self.points[place] = self.points.get(place, 0) + scales[voter][rank]

    def order(self) -> list[str]:
        """Every place that was voted for, best first."""
        return sorted(self.points, key=self.points.__getitem__, reverse=True)

    def tally(self, place: str) -> Tally:
        ranks = {voter: of[place] for voter, of in self.ranks.items() if place in of}
        return Tally(place, ranks, {voter: self.scales[voter][rank - 1] for voter, rank in ranks.items()})


def borda(ballots: Mapping[str, Sequence[str]], scales: Mapping[str, Sequence[int]]) -> list[Tally]:
    """The whole tally, best first.

    A tie goes to the place with the better best rank, then to the one whose best rank came from the earlier voter.
    """
    count = Count(ballots, scales)
    return list(map(count.tally, count.order()))
