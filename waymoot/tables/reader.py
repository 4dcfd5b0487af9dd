"""From files to checked tables. A fault is reported with its file, line and column."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from ontology.errors import WaymootError
from waymoot.evidence import Tables
from waymoot.hours import tidied
from waymoot.progress import Progress, quietly
from waymoot.tables import cells
from waymoot.tables.columns import OTHER_NAMES, TABLES, Column
from waymoot.tables.sheet import Sheet, read_sheet

SUFFIXES = {".csv", ".tsv", ".txt"}
FAULTS_SHOWN = 10
NAMES = ", ".join(f"{table}.csv" for table in TABLES)
Notify = Callable[[str], None]
"""Told of each file and column that is skipped, and of hours that cannot be read."""
Fault = tuple[int, str, str]
"""A row, a column and what is wrong there."""


def find_files(paths: Iterable[Path], notify: Notify) -> dict[Path, str]:
    """Tell tables apart by name. A folder may hold other files too."""
    tables: dict[Path, str] = {}
    for path in paths:
        if not path.exists():
            raise WaymootError(f"there is no file or folder {path}")
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        found = {file: table for file in files if (table := _table_of(file))}
        if not found:
            raise WaymootError(f"{path} is no table and holds none; tables are told apart by name: {NAMES}")
        known = {file.resolve() for file in tables}
        tables |= {file: table for file, table in found.items() if file.resolve() not in known}
        for file in files:
            if file not in found and file.suffix.lower() in {".csv", ".tsv", ".xlsx"}:
                notify(f"{file}: skipped, as its name is none of {NAMES}")
    return tables


def read_files(paths: Iterable[Path], notify: Notify, progress: Progress = quietly) -> Tables:
    files = find_files(paths, notify)
    frames: dict[str, list[pd.DataFrame]] = {}
    done, total = 0, sum(file.stat().st_size for file in files)
    for file, table in files.items():
        frames.setdefault(table, []).append(read_table(file, table, notify))
        done += file.stat().st_size
        progress(done / total)
    if len({frozenset(frame) for frame in frames.get("places", [])}) > 1:
        raise WaymootError("the files of places have different columns; import them one after the other")
    return {table: _joined(parts) for table, parts in frames.items()}


def read_table(file: Path, table: str, notify: Notify) -> pd.DataFrame:
    """Plain Python values, and None for what is unknown."""
    columns = TABLES[table]
    sheet = read_sheet(file, [name for name, column in columns.items() if column.required])
    _check_header(sheet, table, notify)
    values: dict[str, list[Any]] = {}
    faults: list[Fault] = []
    for name, column in columns.items():
        if name in sheet.columns:
            values[name] = _read_column(name, column, sheet.columns[name], faults)
        elif column.default is not None or name == "time":
            values[name] = [column.default] * len(sheet.lines)
    if faults := faults or list(_row_faults(values)):
        shown = [sheet.fault(*fault) for fault in sorted(faults)[:FAULTS_SHOWN]]
        more = [f"and {len(faults) - len(shown)} more faults"] if len(faults) > len(shown) else []
        raise WaymootError("\n".join(shown + more))
    _report_hours(sheet, values.get("opening_hours", []), notify)
    return pd.DataFrame(values, dtype=object)


def _table_of(file: Path) -> str | None:
    name = re.sub(r"[\s_-]", "", file.stem.casefold())
    return name if name in TABLES and file.suffix.lower() in SUFFIXES and not file.is_dir() else None


def _check_header(sheet: Sheet, table: str, notify: Notify) -> None:
    """A column of the user's own is skipped. One that looks like ours under another name would be a loss."""
    absent = [name for name in TABLES[table] if name not in sheet.columns]
    for name in (name for name in sheet.columns if name not in TABLES[table]):
        alike = [ours for ours in absent if {ours, *OTHER_NAMES.get(ours, ())} & set(name.split("_"))]
        if meant := alike or get_close_matches(name, absent, cutoff=0.85):
            raise WaymootError(sheet.fault(None, name, f"unknown column; rename it to {meant[0]}, or remove it"))
        notify(sheet.fault(None, name, f"skipped, as {table} has only {', '.join(TABLES[table])}"))
    for name, partner in (("lat", "lon"), ("lon", "lat")):
        if name in sheet.columns and partner not in sheet.columns:
            raise WaymootError(sheet.fault(None, partner, f"it is missing, though {name} is there"))


def _read_column(name: str, column: Column, texts: list[str], faults: list[Fault]) -> list[Any]:
    """Each distinct cell is read once."""
    distinct = set(texts)
    read = column.reader(distinct)
    meanings, wrong = {}, {}
    for text in distinct:
        unknown = not text.strip() if column.free_text else cells.is_unknown(text)
        try:
            meanings[text] = column.default if unknown and not column.required else read(text)
        except ValueError as error:
            wrong[text] = f"{text[:60]!r}: {error}" if text.strip() else "it is blank, but required"
    if wrong:
        faults.extend((row, name, wrong[text]) for row, text in enumerate(texts) if text in wrong)
    return list(map(meanings.get, texts))


def _row_faults(values: dict[str, list[Any]]) -> Iterator[Fault]:
    for row, (lat, lon) in enumerate(zip(values.get("lat", ()), values.get("lon", ()), strict=True)):
        if (lat is None) != (lon is None):
            yield row, "lat" if lat is None else "lon", "a position needs both lat and lon, or neither"
    for name in values.keys() & {"friend", "trusts"}:
        for row, (user, other) in enumerate(zip(values["user"], values[name], strict=True)):
            if user == other:
                yield row, name, "it should name another user than the row's own"


def _report_hours(sheet: Sheet, hours: list[str | None], notify: Notify) -> None:
    """They are kept as written, and count as unknown."""
    rows = [row for row, text in enumerate(hours) if text and not cells.is_unknown(text) and not tidied(text)]
    for row in rows[:FAULTS_SHOWN]:
        notify(sheet.fault(row, "opening_hours", f"cannot read {str(hours[row])[:60]!r}"))
    if rows:
        notify(
            f"Places with unreadable hours: {len(rows):,}. They are never left out as closed. "
            "OpenStreetMap syntax looks like: Mo-Fr 09:00-17:00; Sa 10:00-14:00"
        )


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    if len(parts) == 1:
        return parts[0]
    names = dict.fromkeys(name for part in parts for name in part)
    filled = [part.assign(**{str(name): None for name in names if name not in part}) for part in parts]
    return pd.concat(filled, ignore_index=True)
