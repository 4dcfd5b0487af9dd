"""A table from any format, as columns of text under our names. Each row keeps its number, for error messages."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import Any, Self, TypeVar

from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.tables import attributes, cells
from waymoot.tables.aliases import candidates
from waymoot.tables.columns import LISTS, PARTNERS, items_reader, lacking
from waymoot.tables.hints import SKIP, column_key
from waymoot.tables.lists import unambiguous
from waymoot.tables.origin import ATTRIBUTES, Origin

T = TypeVar("T")
HEADER_WITHIN = 20
SAMPLE = 1000
SPELLINGS: tuple[Callable[[str], str], ...] = (str, str.upper, str.title, "\ufeff{}".format)
"""The ways in which a header may be spelled where it comes again, in files that were joined."""
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """The cells of one file or worksheet. It may lack required columns, which `waymoot.tables.header` checks."""

    origin: Origin
    header_line: int | None
    header: list[str]
    """The file's own names for its columns. Empty if it has no header."""
    lines: Sequence[int]
    """Each row's number in the file."""
    texts: dict[int, list[str]]
    """The cells of the columns that belong to the table, by their position in the file."""
    sample: Callable[[int], list[str]]
    """The first cells of any column, by its position."""
    listed: frozenset[str] = frozenset()
    """Our columns that held lists in a format that has them. Their cells are JSON."""

    @classmethod
    def of_rows(cls, origin: Origin, header_line: int | None, header: list[str], rows: Iterable[Row]) -> Self:
        """Make a sheet from numbered rows of text. Empty rows are skipped, and so is a repeated header."""
        names, rows = origin.order or origin.names(header), iter(rows)
        top = list(islice(rows, SAMPLE))

        def sample(at: int) -> list[str]:
            return ["" if row == header else "".join(row[at : at + 1]) for _, row in top]

        if lacking(origin.table, names):
            return cls(origin, header_line, header, [], {}, sample)
        nameless, width, positions = "" in names, len(names), _positions(origin, names)
        pick, heading = itemgetter(*positions, positions[0]), [column_key((header or names)[at]) for at in positions]
        firsts = {spelled(text) for text in (heading[0], (header or names)[positions[0]]) for spelled in SPELLINGS}
        lines, kept = [], []
        for number, whole in chain(top, rows):
            if len(whole) != width or nameless:
                whole = _fitted(origin, number, whole, names, max(positions) + 1)
            row = pick(whole)
            if row[0] in firsts and list(map(column_key, row[:-1])) == heading:
                continue
            if row[0].strip() or "".join(whole).strip():
                lines.append(number)
                kept.append(row)
        texts = {at: list(map(itemgetter(index), kept)) for index, at in enumerate(positions)}
        return cls(origin, header_line, header, lines, texts, sample)

    @classmethod
    def of_records(cls, origin: Origin, records: Mapping[int, dict[str, Any]]) -> Self:
        """Make a sheet from numbered flat objects. Their keys are the columns, and need not be the same in each."""
        keys = list(dict.fromkeys(key for record in records.values() for key in record))
        if not records:  # nothing says that it lacks a column
            keys = [*origin.renames, *lacking(origin.table, origin.renames.values())]
        objects = {key[:at] for key in keys for at, sign in enumerate(key) if sign == "."}
        keys = [key for key in keys if key not in objects or any(record.get(key) for record in records.values())]
        top = list(islice(records.values(), SAMPLE))
        values = {at: [record.get(keys[at]) for record in records.values()] for at in wanted_positions(origin, keys)}
        return cls.of_values(origin, keys, list(records), values, lambda at: [record.get(keys[at]) for record in top])

    @classmethod
    def of_values(
        cls,
        origin: Origin,
        keys: list[str],
        numbers: Sequence[int],
        values: dict[int, list[Any]],
        sample: Callable[[int], list[Any]],
    ) -> Self:
        """Make a sheet from columns of typed values, given by their position among the keys."""
        names = origin.names(keys)
        listed = frozenset(names[at] for at, column in values.items() if list in map(type, column))
        texts = {at: _texts(origin, names[at], numbers, column) for at, column in values.items()}
        return cls(origin, None, keys, numbers, texts, lambda at: list(map(as_text, sample(at))), listed)

    @cached_property
    def names(self) -> list[str]:
        """The names of the file's columns, after `--columns` is applied."""
        return self.origin.order or self.origin.names(self.header)

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The cells by our column names. Several of the file's columns may be combined into one of ours."""
        names = dict.fromkeys(self.names[at] for at in self.texts if at not in self.attribute_keys)
        columns = {name: self._combined(name) for name in names}
        if keys := list(self.attribute_keys.values()):
            rows = zip(*map(self.texts.__getitem__, self.attribute_keys), strict=True)
            columns[ATTRIBUTES] = [attributes.gathered(keys, row) for row in rows]
        return columns

    @cached_property
    def attribute_keys(self) -> dict[int, str | None]:
        """By position, the key of each column that is an attribute, or None for one whose cells are whole objects."""

        def key(at: int) -> str | None:
            theirs = (self.header or self.names)[at].strip()
            if self.names[at] != ATTRIBUTES:
                return theirs
            has_objects = "." not in theirs and any(cell.lstrip().startswith("{") for cell in self.texts[at][:SAMPLE])
            if has_objects or column_key(theirs) == ATTRIBUTES:
                return None
            return theirs if column_key(theirs) in self.origin.renames else theirs.partition(".")[2]

        return {at: key(at) for at in self.texts if self.names[at] == ATTRIBUTES or at in self.others}

    @cached_property
    def others(self) -> dict[int, str]:
        """By position, the columns that the table does not have, and that the user has not skipped."""
        known = {*TABLES[self.origin.table].columns, SKIP, ""}
        return {at: name for at, name in enumerate(self.names) if name not in known and self.header}

    def positions(self, name: str) -> list[int]:
        return [at for at in self.texts if self.names[at] == name]

    def theirs(self, at: int) -> str:
        """The file's name for a column, as `--columns` can take it."""
        name = (self.header or self.names)[at]
        return column_key(name) if name.split() != [name] else name

    def fault(self, row: int | None, column: str, what: str) -> str:
        return self.origin.fault(self.header_line if row is None else self.lines[row], column, what)

    def _combined(self, name: str) -> list[str]:
        """Combine the file's columns that map to this name.

        Lists add up. Other columns fill each other's blanks, and must otherwise agree.
        """
        positions = self.positions(name)
        parts = [self.texts[at] for at in positions]
        if len(parts) == 1:
            return parts[0]
        if name in LISTS:
            meanings = [map(items_reader(set(part)), part) for part in parts]
            return [
                cells.escape_formulas(unambiguous(";".join(filter(None, row)))) for row in zip(*meanings, strict=True)
            ]
        combined = []
        for row, texts in enumerate(zip(*parts, strict=True)):
            if len(given := set(filter(str.strip, texts))) > 1:
                both = " and ".join(map(self.theirs, positions))
                raise WaymootError(
                    self.fault(row, name, f"it is there twice, as {both}, which differ; skip one: --columns NAME=-")
                )
            combined.append("".join(given))
        return combined


def find_header(origin: Origin, rows: Iterable[tuple[int, list[str], T]]) -> tuple[int, list[str], T] | None:
    """Find the header: the first row that names the required columns, or else the one that comes closest.

    A row of data may name them by chance, as the country `ID` does. Then a row above it that names more of our columns
    wins.
    """

    def closeness(header: list[str]) -> tuple[int, bool]:
        names, theirs = origin.names(header), dict(enumerate(header))
        found = sum(ours in names or bool(candidates(ours, theirs)) for ours in TABLES[origin.table].columns)
        return 0 if any(map(cells.NUMBER.fullmatch, header)) else found, _width(header) > 1

    above: list[tuple[int, list[str], T]] = []
    for row in rows:
        if not lacking(origin.table, origin.names(row[1])):
            above = [row, *(other for other in above if _width(other[1]) >= _width(row[1]))]
            break
        above.append(row)
    return max(above, key=lambda row: closeness(row[1]), default=None)


def wanted_positions(origin: Origin, keys: list[str]) -> list[int]:
    """The positions of our columns, in a format whose columns always have names."""
    if origin.order:
        raise WaymootError(f"{origin.name} names its columns; map them as --columns THEIRS=OURS,...")
    return _positions(origin, origin.names(keys))


def as_text(value: Any) -> str:
    """A typed cell as someone would write it, so that all formats are read by the same rules."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list):
        return json.dumps(list(map(as_text, value)), ensure_ascii=False) if value else ""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _width(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _positions(origin: Origin, names: list[str]) -> list[int]:
    keeps_all = origin.hints.attributes and origin.table == "places"
    return [
        at
        for at, name in enumerate(names)
        if name in TABLES[origin.table].columns or (keeps_all and name not in ("", SKIP))
    ]


def _texts(origin: Origin, name: str, numbers: Iterable[int], values: list[Any]) -> list[str]:
    """Convert a column of typed values to text. A list of one value is accepted where one value is wanted."""
    if name == ATTRIBUTES or name not in TABLES[origin.table].columns:
        return list(map(_attribute_text, values))
    texts, takes_lists = [], name in (*LISTS, *PARTNERS)
    for number, value in zip(numbers, values, strict=True):
        if isinstance(value, list):
            if any(isinstance(part, list | dict) for part in value) or (len(value) > 1 and not takes_lists):
                raise WaymootError(origin.fault(number, name, "it should be one plain value, not a list"))
            value = value if takes_lists else next(iter(value), None)
        try:
            texts.append(value.decode() if isinstance(value, bytes) else as_text(value))
        except UnicodeDecodeError:
            raise WaymootError(origin.fault(number, name, "it holds binary data, not text")) from None
    return texts


def _attribute_text(value: Any) -> str:
    """Binary data, such as a geometry, is left out."""
    return "" if isinstance(value, bytes) else str(value).lower() if isinstance(value, bool) else as_text(value)


def _fitted(origin: Origin, number: int, row: list[str], names: list[str], needed: int) -> list[str]:
    """Pad a short row with blanks. A cell in a column without a name is a fault, because it would be lost."""
    for position, cell in enumerate(row):
        if cell.strip() and not (position < len(names) and names[position]):
            advice = "name it or skip it in --columns" if origin.order else "does a cell need quotes?"
            raise WaymootError(origin.fault(number, position + 1, f"it has no name; {advice}"))
    return row + [""] * (needed - len(row))
