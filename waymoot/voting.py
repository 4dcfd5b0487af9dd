"""The Borda vote (msrpra, algorithm 1)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

PRECEDENCE = ("RatAg", "TrAg", "FrAg", "ClusterAg", "ContextAg")
"""Settles ties alone. It begins as the columns of the paper's Table 2 do; any other voter follows, by name."""


@dataclass(frozen=True)
class Standing:
    place: str
    ranks: dict[str, int]
    points_by: dict[str, int]

    @property
    def points(self) -> int:
        return sum(self.points_by.values())


def in_precedence(voters: Iterable[str]) -> list[str]:
    return sorted(voters, key=lambda name: (PRECEDENCE.index(name) if name in PRECEDENCE else len(PRECEDENCE), name))


def borda(ballots: Mapping[str, Sequence[str]], scales: Mapping[str, Sequence[int]]) -> list[Standing]:
    """The full tally, best first. Rank r on a voter's ballot earns the r-th points of its scale, where the list is cut.

    A tie goes to the place with the better best rank, then to the one whose best rank came from the earlier voter.
    """
    voters = in_precedence(ballots)
    ranks: dict[str, dict[str, int]] = {}
    for voter in voters:
        for rank, place in enumerate(ballots[voter][: len(scales[voter])], 1):
            ranks.setdefault(place, {})[voter] = rank

    def order(standing: Standing) -> tuple[int, tuple[int, int]]:
        return -standing.points, min((rank, voters.index(voter)) for voter, rank in standing.ranks.items())

    tally = (
        Standing(place, by, {voter: scales[voter][rank - 1] for voter, rank in by.items()})
        for place, by in ranks.items()
    )
    return sorted(tally, key=order)
