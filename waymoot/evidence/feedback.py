"""What each user did with the places that they were offered: opened, saved or dismissed. None of it is a visit."""

from typing import TYPE_CHECKING, Self

import numpy as np

from ontology.vocabulary import FeedbackKind
from waymoot.arrays import Floats, Indices
from waymoot.evidence.grouped import AtPlaces, Columns
from waymoot.evidence.patch import ColumnOf, Patch, Patchable

if TYPE_CHECKING:
    from waymoot.evidence import Evidence

SAVED, OPENED, DISMISSED = 1.0, 0.3, -0.5


class Feedback(AtPlaces, Patchable):
    """One entry for each user and place, by user and then oldest first.

    Of a save and a dismissal the later holds, and either overrules an open.
    """

    interest: Floats
    """SAVED, OPENED or DISMISSED."""

    def __init__(self, evidence: "Evidence") -> None:
        super().__init__(self._entries(evidence.column), len(evidence.user_ids), len(evidence.places))

    def patched(self, evidence: "Evidence", patch: Patch) -> Self:
        return self.replaced(patch.users, self._entries(patch.column), len(evidence.user_ids))

    def places_of(self, user: int | None, interest: float) -> Indices:
        entries = self.of(user)
        return self.place[entries][self.interest[entries] == interest]

    @staticmethod
    def _entries(column: ColumnOf) -> Columns:
        user, place, seq = (np.asarray(column("feedback", name), int) for name in ("user", "place", "seq"))
        kind, time = column("feedback", "kind"), column("feedback", "time").view(np.int64)
        interest = np.select([kind == FeedbackKind.SAVE, kind == FeedbackKind.DISMISS], [SAVED, DISMISSED], OPENED)
        strongest_first = np.lexsort((seq, time, interest != OPENED))[::-1]
        kept = strongest_first[np.unique((user << 32 | place)[strongest_first], return_index=True)[1]]
        kept = kept[np.lexsort((seq[kept], time[kept], user[kept]))]
        return {"user": user[kept], "place": place[kept], "interest": interest[kept]}
