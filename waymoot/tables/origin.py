"""Where a table's rows come from, and what its columns are called there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from waymoot.tables.hints import SKIP, Hints, column_key

ATTRIBUTES = "attributes"
TAGS = {"tags.name": "name", "tags.opening_hours": "opening_hours"}
"""In OpenStreetMap's formats, a place's own fields stand under `tags`."""
Notify = Callable[[str], None]
"""Shows the user a notice: of a file, column or row that is skipped, or of a reading that may surprise."""


@dataclass(frozen=True)
class Origin:
    """One file or worksheet, with the table that it holds and the options that apply to it."""

    name: str
    unit: str
    """What its rows are called in messages, such as "line" or "feature"."""
    table: str
    hints: Hints

    @cached_property
    def renames(self) -> dict[str, str]:
        return self.hints.renames_for(self.table)

    @cached_property
    def order(self) -> list[str]:
        """Our names for the columns of a file without a header. It is empty for a file with one."""
        return self.hints.order_for(self.table)

    def names(self, header: Sequence[str]) -> list[str]:
        """The header's names after the renames of `--columns`. Skipping an object skips its fields."""
        skipped = tuple(f"{theirs}." for theirs, ours in self.renames.items() if ours == SKIP)
        names = [self.renames.get(name, SKIP if name.startswith(skipped) else name) for name in map(column_key, header)]
        names = [ATTRIBUTES if self._holds_attributes(name) else name for name in names]
        return [TAGS[name] if name in TAGS and TAGS[name] not in names else name for name in names]

    def _holds_attributes(self, name: str) -> bool:
        """Whether it is a field of the object `attributes`, or of one that is mapped to that."""
        of = name.partition(".")[0]
        return self.table == "places" and of != name and self.renames.get(of, of) == ATTRIBUTES and name not in TAGS

    def where(self, number: int | None) -> str:
        return f"{self.name}, {self.unit} {number}" if number else self.name

    def fault(self, number: int | None, column: str | int | None, what: str) -> str:
        """A message that says what is wrong, and in which file, row and column."""
        return f"{self.where(number)}{f', column {column}' if column else ''}: {what}"
