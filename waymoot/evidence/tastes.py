"""The categories that each user said they like or dislike."""

from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from waymoot.arrays import Mask
from waymoot.evidence.grouped import Columns, Grouped
from waymoot.evidence.patch import ColumnOf, Patch, Patchable

if TYPE_CHECKING:
    from waymoot.evidence import Evidence


class Tastes(Grouped, Patchable):
    category: NDArray[np.object_]
    likes: Mask

    def __init__(self, evidence: "Evidence") -> None:
        super().__init__(self._columns(evidence.column), len(evidence.user_ids))

    def patched(self, evidence: "Evidence", patch: Patch) -> Self:
        return self.replaced(patch.users, self._columns(patch.column), len(evidence.user_ids))

    def stated(self, user: int | None) -> dict[str, bool]:
        """Whether the user likes each category that they named, in the order of writing."""
        rows = self.of(user)
        return dict(zip(self.category[rows].tolist(), self.likes[rows].tolist(), strict=True))

    @staticmethod
    def _columns(column: ColumnOf) -> Columns:
        types = {"user": int, "category": object, "likes": bool}
        order = column("tastes", "user").argsort(kind="stable")
        return {name: np.asarray(column("tastes", name), dtype)[order] for name, dtype in types.items()}
