"""A table of any format as columns of text under our names, with the number of each row for the sake of errors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Self, TypeVar

from ontology.errors import WaymootError
from waymoot.tables.columns import TABLES
from waymoot.tables.hints import SKIP, Hints, plain

T = TypeVar("T")
HEADER_WITHIN = 20
SPELLINGS: tuple[Callable[[str], str], ...] = (str, str.upper, str.title, "\ufeff{}".format)
"""Of a header that comes again where files were joined."""
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Origin:
    name: str
    unit: str
    """What its rows are called."""
    table: str
    hints: Hints

    def fault(self, number: int | None, column: str | int | None, what: str) -> str:
        return (
            f"{self.name}{f', {self.unit} {number}' if number else ''}{f', column {column}' if column else ''}: {what}"
        )

    def lacking(self, names: Sequence[str]) -> list[str]:
        return [name for name, column in TABLES[self.table].items() if column.required and name not in names]

    def find_header(self, candidates: Iterable[tuple[int, list[str], T]]) -> tuple[int, list[str], T]:
        """The first row that names the required columns."""
        closest: tuple[int | None, list[str]] = None, self.lacking([])
        for candidate in candidates:
            if not (lacking := self.lacking(self.hints.names(candidate[1]))):
                return candidate
            if len(lacking) < len(closest[1]):
                closest = candidate[0], lacking
        raise self.missing(closest[0] or 1, closest[1][0])

    def missing(self, number: int | None, column: str) -> WaymootError:
        required = ",".join(self.lacking([]))
        advice = (
            f"map the file's own name by --columns NAME={column} or, with no header, name all: --columns {required}"
        )
        return WaymootError(self.fault(number, column, f"it is missing; {advice}"))


@dataclass(frozen=True)
class Sheet:
    origin: Origin
    header_line: int | None
    header: list[str]
    """As it is in the file."""
    lines: Sequence[int]
    columns: dict[str, list[str]]
    """Only those that the table has."""

    @classmethod
    def of_rows(cls, origin: Origin, header_line: int | None, header: list[str], rows: Iterable[Row]) -> Self:
        """Empty rows are skipped, and so is the header where it comes again. Without one, `header` is empty."""
        names = origin.hints.order or origin.hints.names(header)
        wanted = _wanted(origin, header_line, names)
        nameless, width, positions = "" in names, len(names), list(wanted.values())
        pick, heading = itemgetter(*positions, positions[0]), [plain((header or names)[at]) for at in positions]
        firsts = {spelled(text) for text in (heading[0], (header or names)[positions[0]]) for spelled in SPELLINGS}
        lines, kept = [], []
        for number, cells in rows:
            if len(cells) != width or nameless:
                cells = _fitted(origin, number, cells, names, max(positions) + 1)
            row = pick(cells)
            if row[0] in firsts and list(map(plain, row[:-1])) == heading:
                continue
            if row[0].strip() or "".join(cells).strip():
                lines.append(number)
                kept.append(row)
        columns = {name: list(map(itemgetter(at), kept)) for at, name in enumerate(wanted)}
        return cls(origin, header_line, header, lines, columns)

    @classmethod
    def of_records(cls, origin: Origin, records: Mapping[int, Any]) -> Self:
        """Objects by their numbers. Their keys are the columns, and need not be the same in each."""
        if number := next((number for number, record in records.items() if not isinstance(record, dict)), None):
            raise WaymootError(origin.fault(number, None, "it should be a JSON object"))
        keys = list(dict.fromkeys(key for record in records.values() for key in record)) or origin.lacking([])
        wanted = wanted_of(origin, keys)
        values = {name: [record.get(key) for record in records.values()] for name, key in wanted.items()}
        columns = {name: texts_of(origin, name, list(records), column) for name, column in values.items()}
        return cls(origin, None, keys, list(records), columns)

    def fault(self, row: int | None, column: str, what: str) -> str:
        return self.origin.fault(self.header_line if row is None else self.lines[row], column, what)

    @property
    def others(self) -> list[str]:
        """The columns that the table does not have, and that the user has not skipped."""
        return [name for name in self.origin.hints.names(self.header) if name not in (*self.columns, SKIP, "")]


def wanted_of(origin: Origin, keys: list[str]) -> dict[str, str]:
    """For a format whose columns always have names: each of ours, and its name there."""
    if origin.hints.order:
        raise WaymootError(f"{origin.name} names its columns; map them as --columns THEIRS=OURS,...")
    return {name: keys[at] for name, at in _wanted(origin, None, origin.hints.names(keys)).items()}


def texts_of(origin: Origin, name: str, numbers: Iterable[int], values: list[Any]) -> list[str]:
    for number, value in zip(numbers, values, strict=True):
        parts = value if isinstance(value, list) and name in ("categories", "model_labelled") else [value]
        if any(isinstance(part, list | dict) for part in parts):
            raise WaymootError(origin.fault(number, name, "it should be one plain value, not an object or a list"))
    return list(map(as_text, values))


def as_text(value: Any) -> str:
    """A typed cell as someone would write it, so that all formats are read by the same rules."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list):
        return ";".join(map(as_text, value))
    return value.decode() if isinstance(value, bytes) else str(value)


def _wanted(origin: Origin, header_line: int | None, names: list[str]) -> dict[str, int]:
    ours = [name for name in names if name in TABLES[origin.table]]
    if twice := next((name for name in ours if ours.count(name) > 1), None):
        raise WaymootError(origin.fault(header_line, twice, "it is there twice"))
    if lacking := origin.lacking(names):
        raise origin.missing(header_line, lacking[0])
    return {name: names.index(name) for name in ours}


def _fitted(origin: Origin, number: int, cells: list[str], names: list[str], needed: int) -> list[str]:
    """A short row ends in blanks. A cell under no column's name is a fault, as it would be lost."""
    for position, cell in enumerate(cells):
        if cell.strip() and not (position < len(names) and names[position]):
            advice = "name it or skip it in --columns" if origin.hints.order else "does a cell need quotes?"
            raise WaymootError(origin.fault(number, position + 1, f"it has no name; {advice}"))
    return cells + [""] * (needed - len(cells))
