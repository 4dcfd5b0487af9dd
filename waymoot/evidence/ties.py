"""Each user's friends, and the people whom they trust. Both are ties."""

from typing import TYPE_CHECKING, Self

import numpy as np

from waymoot.arrays import Floats, Indices, Mask, among
from waymoot.evidence.grouped import Columns, Grouped
from waymoot.evidence.patch import ColumnOf, Patch, Patchable

if TYPE_CHECKING:
    from waymoot.evidence import Evidence


class Ties(Grouped):
    other: Indices
    strength: Floats

    def row(self, user: int | None) -> tuple[Indices, Floats]:
        """Whom a user has a tie to, and how strong each is."""
        return self.other[self.of(user)], self.strength[self.of(user)]


class TrustTies(Ties, Patchable):
    """The strength is the degree."""

    def __init__(self, evidence: "Evidence") -> None:
        super().__init__(self._columns(evidence.column), len(evidence.user_ids))

    def patched(self, evidence: "Evidence", patch: Patch) -> Self:
        return self.replaced(patch.users, self._columns(patch.column), len(evidence.user_ids))

    @staticmethod
    def _columns(column: ColumnOf) -> Columns:
        return _sorted(column("trust", "user"), column("trust", "trusts"), column("trust", "degree"))


class Friendships(Ties, Patchable):
    """Each friendship that both sides agreed to is a tie of strength 1 in either direction."""

    is_own_row: Mask
    """Whether the table has this user in its column `user`, and not in `friend`."""

    def __init__(self, evidence: "Evidence") -> None:
        super().__init__(self._columns(*self._both_ways(evidence.column)), len(evidence.user_ids))

    def patched(self, evidence: "Evidence", patch: Patch) -> Self:
        """A patched user keeps the ties that stand in the rows of users outside the patch."""
        count, old = len(evidence.user_ids), self.rows_before(patch.users)
        old = old[~(self.is_own_row[old] | among(self.other[old], patch.users, count))]
        new = self._both_ways(patch.column)
        inside = among(new[0], patch.users, count)
        columns = zip((self.user, self.other, self.is_own_row), new, strict=True)
        return self.replaced(patch.users, self._columns(*(np.append(a[old], b[inside]) for a, b in columns)), count)

    @staticmethod
    def _both_ways(column: ColumnOf) -> tuple[Indices, Indices, Mask]:
        agreed = ~column("friends", "pending")
        user, friend = column("friends", "user")[agreed], column("friends", "friend")[agreed]
        return np.append(user, friend), np.append(friend, user), np.arange(2 * len(user)) < len(user)

    @staticmethod
    def _columns(user: Indices, other: Indices, is_own_row: Mask) -> Columns:
        return _sorted(user, other, np.ones(len(user)), is_own_row=is_own_row)


def _sorted(user: Indices, other: Indices, strength: Floats, **more: Mask) -> Columns:
    order = np.lexsort((other, user))
    columns = {"user": user.astype(int), "other": other.astype(int), "strength": strength.astype(float), **more}
    return {name: values[order] for name, values in columns.items()}
