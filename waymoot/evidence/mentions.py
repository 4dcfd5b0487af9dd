"""Which users a row names. After a write the evidence also keeps those whose last row is gone."""

from typing import Self

import numpy as np

from ontology.tables import USER_COLUMNS
from waymoot.arrays import Indices, padded
from waymoot.evidence import Evidence
from waymoot.evidence.grouped import Columns, Grouped
from waymoot.evidence.patch import ColumnOf, Patch, Patchable


class Mentions(Grouped, Patchable):
    """For each user, those whom their rows name, themselves included."""

    named: Indices

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(self._columns(evidence.column), len(evidence.user_ids))
        self.counts = np.bincount(self.named, minlength=len(evidence.user_ids))
        """How many users' rows name each user."""

    def patched(self, evidence: Evidence, patch: Patch) -> Self:
        new = self.replaced(patch.users, columns := self._columns(patch.column), len(evidence.user_ids))
        new.counts = padded(self.counts, len(evidence.user_ids))
        np.subtract.at(new.counts, self.named[self.rows_before(patch.users)], 1)
        np.add.at(new.counts, columns["named"], 1)
        return new

    @staticmethod
    def _columns(column: ColumnOf) -> Columns:
        pairs = [
            np.unique(column(table, "user").astype(np.int64) << 32 | column(table, name))
            for table, names in USER_COLUMNS.items()
            for name in names
        ]
        user, named = np.divmod(np.unique(np.concatenate(pairs)), 2**32)
        return {"user": user.astype(np.int32), "named": named.astype(np.int32)}
