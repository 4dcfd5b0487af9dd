"""From files to checked tables. A fault is reported with its file, line and column."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from ontology.errors import WaymootError
from waymoot.hours import tidied
from waymoot.progress import Progress, quietly
from waymoot.tables import cells
from waymoot.tables.columns import ID, OTHER_NAMES, STARS, TABLES, Column
from waymoot.tables.hints import Hints, plain
from waymoot.tables.sheet import Sheet
from waymoot.tables.sources import Notify, find_sources

FAULTS_SHOWN = 10
GARBLED = re.compile("Ã[\xa0-\xbf]|â€")
HEADINGS = re.compile(r"(user|friend|place|poi|item|source|target|from|to|trust(s|er|or|ee))_?(id|\d|a|b)?$")
FOOTER = re.compile(r"\s*(#(\s|$)|(grand )?total:)", re.IGNORECASE)
WITH_A_POINT = re.compile(r"\d+\.0")
Fault = tuple[int, str, str]
"""A row, a column and what is wrong there."""


def read_files(
    paths: Iterable[Path], notify: Notify, progress: Progress = quietly, hints: Hints | None = None
) -> dict[str, pd.DataFrame]:
    hints = hints or Hints()
    sources = find_sources(paths, hints.table, notify)
    frames: dict[str, list[pd.DataFrame]] = {}
    unused, scaled = set(hints.renames), False
    for done, source in enumerate(sources, 1):
        sheet = source.read(hints)
        unused -= set(map(plain, sheet.header))
        scaled |= any(name in sheet.columns for name in STARS)
        frames.setdefault(source.table, []).append(read_table(sheet, notify))
        progress(done / len(sources))
    if unused:
        raise WaymootError(f"--columns: no file has a column {min(unused)}")
    if len({frozenset(frame) for frame in frames.get("places", [])}) > 1:
        raise WaymootError("the files of places have different columns; import them one after the other")
    if hints.scale and not scaled:
        raise WaymootError("--scale: no file has a column of ratings or degrees; map one with --columns")
    if hints.scale and frames.keys() >= {"ratings", "trust"}:
        raise WaymootError("--scale would apply to both ratings and trust; import them one after the other")
    return {table: _joined(parts) for table, parts in frames.items()}


def read_table(sheet: Sheet, notify: Notify) -> pd.DataFrame:
    """Plain Python values, and None for what is unknown."""
    _check_header(sheet, notify)
    values: dict[str, list[Any]] = {}
    faults: list[Fault] = []
    for name, column in TABLES[sheet.origin.table].items():
        if name in STARS and (scale := sheet.origin.hints.scale):
            column = replace(column, reader=lambda _, scale=scale: cells.stars(*scale))  # type: ignore[misc]
        if name in sheet.columns:
            values[name] = _read_column(name, column, sheet.columns[name], faults)
        elif column.default is not None or name == "time":
            values[name] = [column.default] * len(sheet.lines)
    first = next(iter(values))
    if sheet.lines and FOOTER.match(last := sheet.columns[first][-1]):
        faults.append((len(sheet.lines) - 1, first, f"{last[:60]!r}: this looks like a total or a comment; remove it"))
    if faults := faults or list(_half_positions(values)):
        shown = [sheet.fault(*fault) for fault in sorted(faults)[:FAULTS_SHOWN]]
        more = [f"and {len(faults) - len(shown)} more faults"] if len(faults) > len(shown) else []
        raise WaymootError("\n".join(shown + more))
    _report_odd_ids(sheet, notify)
    _report_garbling(sheet, notify)
    _report_hours(sheet, values.get("opening_hours", []), notify)
    return _without_own_ties(sheet, pd.DataFrame(values, dtype=object), notify)


def _check_header(sheet: Sheet, notify: Notify) -> None:
    """A column of the user's own is skipped. One that looks like ours under another name would be a loss."""
    table = sheet.origin.table
    absent = [name for name in TABLES[table] if name not in sheet.columns]
    for name in sheet.others:
        alike = [ours for ours in absent if {ours, *OTHER_NAMES.get(ours, ())} & set(name.split("_"))]
        if meant := alike or get_close_matches(name, absent, cutoff=0.85):
            advice = f"read it with --columns {name}={meant[0]}, or skip it with --columns {name}=-"
            raise WaymootError(sheet.fault(None, name, f"unknown column; {advice}"))
    if sheet.others:
        skipped = ", ".join(sheet.others[:30]) + ", ..." * (len(sheet.others) > 30)
        notify(f"{sheet.origin.name}: skipped the columns {skipped}, as {table} has only {', '.join(TABLES[table])}")
    for name, partner in (("lat", "lon"), ("lon", "lat")):
        if name in sheet.columns and partner not in sheet.columns:
            raise WaymootError(sheet.fault(None, partner, f"it is missing, though {name} is there"))
    if sheet.origin.hints.order and _begins_with_a_header(sheet):
        raise WaymootError(sheet.fault(0, "", "this looks like a header; map its names as --columns THEIRS=OURS,..."))


def _begins_with_a_header(sheet: Sheet) -> bool:
    """Words in the first row above a column of numbers, or words that are usual in a header."""
    columns = sheet.columns.values()
    if len(sheet.lines) < 2 or any(cells.NUMBER.fullmatch(column[0]) for column in columns):
        return False
    usual = all(HEADINGS.match(plain(column[0])) for column in columns)
    return usual or any(
        all(map(cells.NUMBER.fullmatch, column[1:])) and not cells.is_unknown(column[0]) for column in columns
    )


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


def _half_positions(values: dict[str, list[Any]]) -> Iterator[Fault]:
    for row, (lat, lon) in enumerate(zip(values.get("lat", ()), values.get("lon", ()), strict=True)):
        if (lat is None) != (lon is None):
            yield row, "lat" if lat is None else "lon", "a position needs both lat and lon, or neither"


def _without_own_ties(sheet: Sheet, table: pd.DataFrame, notify: Notify) -> pd.DataFrame:
    for name in {"friend", "trusts"}.intersection(table.columns):
        if (own := table["user"] == table[name]).any():
            notify(
                sheet.fault(
                    int(own.argmax()), name, f"skipped, as it names the row's own user. Such rows: {own.sum():,}"
                )
            )
            return table[~own].reset_index(drop=True)
    return table


def _report_odd_ids(sheet: Sheet, notify: Notify) -> None:
    """They may be meant, but more often a program has made `12.0` of `12`, or a hand has slipped."""
    for name in (name for name, column in TABLES[sheet.origin.table].items() if column is ID):
        if odd := {text for text in set(sheet.columns[name]) if text != text.strip() or WITH_A_POINT.fullmatch(text)}:
            row, text = next((row, text) for row, text in enumerate(sheet.columns[name]) if text in odd)
            other = text.strip().removesuffix(".0")
            notify(
                sheet.fault(row, name, f"ids are kept exactly, so {text!r} is not {other!r}. Such ids: {len(odd):,}")
            )


def _report_garbling(sheet: Sheet, notify: Notify) -> None:
    """`--encoding` holds for every file of a folder, though some may be UTF-8."""
    for name, texts in sheet.columns.items() if sheet.origin.hints.encoding != "utf-8" else ():
        if row := next((row for row, text in enumerate(texts, 1) if GARBLED.search(text)), None):
            notify(sheet.fault(row - 1, name, f"{texts[row - 1][:60]!r} looks garbled; is this file UTF-8 after all?"))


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
