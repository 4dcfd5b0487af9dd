"""What it takes for something derived from the evidence to follow a write."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import NDArray

from waymoot.arrays import Indices

if TYPE_CHECKING:
    from waymoot.evidence import Evidence

ColumnOf = Callable[[str, str], NDArray[Any]]
"""Gives a column by the names of its table and of itself, with indices for ids."""


@dataclass(frozen=True)
class Patch:
    """All the rows that some users now have. A write to a friendship patches both friends."""

    users: Indices
    """In ascending order."""
    column: ColumnOf


class Patchable(ABC):
    """Something derived that is built only from a compacted evidence, and then follows each write."""

    @abstractmethod
    def patched(self, evidence: "Evidence", patch: Patch) -> Self: ...
