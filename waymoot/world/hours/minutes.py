"""Sets of minutes, of which some may be uncertain.

Bit n of a number is the nth minute after midnight, over two days.
"""

from typing import NamedTuple

DAY = 24 * 60


def between(start: int, end: int) -> int:
    """The minutes from `start` up to `end`, as bits. An end that is not after the start lies in the next day."""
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
        """Either this set or the other: sure where both are sure, and possible where either is."""
        return Minutes(self.sure & other.sure, self.possible | other.possible)

    def doubted(self) -> "Minutes":
        """The same minutes, but none of them sure."""
        return Minutes(0, self.possible)

    def before_midnight(self) -> "Minutes":
        return Minutes(self.sure & ALL_DAY.sure, self.possible & ALL_DAY.possible)

    def after_midnight(self) -> "Minutes":
        """The minutes that fall in the next day, counted from its start."""
        return Minutes(self.sure >> DAY, self.possible >> DAY)


def surely(minutes: int) -> Minutes:
    return Minutes(minutes, minutes)


NEVER = surely(0)
ALL_DAY = surely(between(0, DAY))
