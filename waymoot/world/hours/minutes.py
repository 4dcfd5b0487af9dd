"""Sets of minutes with doubt. Bit n of a number stands for the nth minute after midnight, over two days."""

from typing import NamedTuple

DAY = 24 * 60


def between(start: int, end: int) -> int:
    """An end that is not after the start lies in the next day."""
    return (1 << (end if end > start else end + DAY)) - (1 << start)


class Minutes(NamedTuple):
    """The minutes that are surely in the set, and those that possibly are, the sure ones included."""

    sure: int
    possible: int

    def __or__(self, other: "Minutes") -> "Minutes":
        return Minutes(self.sure | other.sure, self.possible | other.possible)

    def __sub__(self, other: "Minutes") -> "Minutes":
        return Minutes(self.sure & ~other.possible, self.possible & ~other.sure)

    def or_else(self, other: "Minutes") -> "Minutes":
        """One of two readings, not knowing which."""
        return Minutes(self.sure & other.sure, self.possible | other.possible)

    def doubted(self) -> "Minutes":
        return Minutes(0, self.possible)

    def before_midnight(self) -> "Minutes":
        return Minutes(self.sure & ALL_DAY.sure, self.possible & ALL_DAY.possible)

    def after_midnight(self) -> "Minutes":
        """Those in the next day, counted from its start."""
        return Minutes(self.sure >> DAY, self.possible >> DAY)


def surely(minutes: int) -> Minutes:
    return Minutes(minutes, minutes)


NEVER = surely(0)
ALL_DAY = surely(between(0, DAY))
