"""Reading files into checked tables. A fault is reported with its file, line and column."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ontology.columns import Column, Holds
from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.progress import Progress, quietly
from waymoot.tables import Tables, attributes, cells
from waymoot.tables.columns import FREE_TEXT, STARS, Reader, reader_for
from waymoot.tables.decoding import WrongEncoding
from waymoot.tables.duplicates import joined_places
from waymoot.tables.future import Zones, without_future
from waymoot.tables.header import check_header, says_utc
from waymoot.tables.hints import SKIP, Hints, column_key
from waymoot.tables.notices import report_oddities
from waymoot.tables.origin import Notify, Origin
from waymoot.tables.sheet import Sheet
from waymoot.tables.sources import Source, find_sources
from waymoot.tables.ties import one_tie_a_row, without_own_ties
from waymoot.tables.times import time_reader
from waymoot.world.clock import zone_at

FAULTS_SHOWN = 10
FOOTER = re.compile(r"\s*(#(\s|$)|(grand )?total:)", re.IGNORECASE)
Fault = tuple[int, str, str]
"""A row, a column and what is wrong there."""


class Part(NamedTuple):
    """The rows of one file or worksheet, indexed by their numbers there."""

    origin: Origin
    rows: pd.DataFrame


def no_zones(_: Collection[str]) -> dict[str, tzinfo]:
    return {}


def read_files(
    paths: Iterable[Path],
    notify: Notify,
    progress: Progress = quietly,
    hints: Hints | None = None,
    stored_zones: Zones = no_zones,
) -> Tables:
    """Read files and folders into tables of plain Python values, with None for what is unknown."""
    hints = hints or Hints()
    parts = read_sources(find_sources(paths, hints.table, notify), hints, notify, progress)
    return tables_of(parts, notify, stored_zones)


def read_sources(sources: Sequence[Source], hints: Hints, notify: Notify, progress: Progress = quietly) -> list[Part]:
    """Read each source. One error reports the faults of all, or else any option that fits none of them."""
    parts, faults, headers, given = [], [], set[str](), set[str]()
    for done, source in enumerate(sources, 1):
        try:
            sheet = source.read(hints)
            headers.update(map(column_key, sheet.header))
            parts.append(Part(sheet.origin, _read_table(sheet, notify)))
            given.update(sheet.columns)
        except WrongEncoding as error:
            faults += [str(error), *_header_faults(source, replace(hints, encoding="latin-1"))]
        except WaymootError as error:
            faults.append(str(error))
        progress(done / len(sources))
    if faults := faults or list(_unused_options(hints, parts, headers, given)):
        raise WaymootError("\n".join(faults))
    return parts


def tables_of(parts: Sequence[Part], notify: Notify, stored_zones: Zones = no_zones) -> Tables:
    """Join the parts of each table. `stored_zones` gives the zones of places that have no position in the parts."""
    grouped: dict[str, list[Part]] = {}
    for part in parts:
        grouped.setdefault(part.origin.table, []).append(part)
    tables = {"places": joined_places(grouped.pop("places"), notify)} if "places" in grouped else {}
    zones = partial(zones_in, tables["places"], stored_zones) if tables else stored_zones
    for name, group in grouped.items():
        tables[name] = _joined([without_future(origin, rows, zones, notify) for origin, rows in group])
    return tables


def zones_in(places: pd.DataFrame, others: Zones, ids: Collection[str]) -> dict[str, tzinfo]:
    """The time zones of these places, by their positions in a table, or else by `others`."""
    located = places.reindex(columns=["id", "lat", "lon"])[places["id"].isin(ids)].dropna()
    zones = {place: zone_at(lat, lon) for place, lat, lon in located.itertuples(index=False)}
    return {**others(set(ids) - zones.keys()), **zones}


def _header_faults(source: Source, hints: Hints) -> Iterator[str]:
    try:
        check_header(source.read(hints), lambda _: None)
    except WaymootError as error:
        yield str(error)


def _unused_options(hints: Hints, parts: list[Part], headers: set[str], given: set[str]) -> Iterator[str]:
    """A fault for each option that fits no file. `headers` has the files' column names, and `given` ours."""
    scaled = given.intersection(STARS)
    for theirs, ours in hints.renames:
        fields = sorted(name for name in headers if name.startswith(f"{theirs}."))
        if fields and theirs not in headers and ours not in (SKIP, "attributes"):
            yield f"--columns: {theirs} holds objects; name one of their fields: {', '.join(fields[:FAULTS_SHOWN])}"
        elif not fields and theirs not in headers:
            near = [name for name in sorted(headers) if name.endswith(f".{theirs}")] or get_close_matches(
                theirs, headers
            )
            yield f"--columns: no file has a column {theirs}" + (f"; is it {near[0]}?" if near else "")
    for order in hints.orders:
        if not any(part.origin.order == order for part in parts):
            yield f"--columns {','.join(order)} fits none of the files; it must name a table's required columns"
    if hints.scale and not scaled:
        yield "--scale: no file has a column of ratings or degrees; map one with --columns"
    if hints.scale and len(scaled) > 1:
        yield "--scale would apply to both ratings and degrees of trust; import them one after the other"
    if hints.attributes and not any(part.origin.table == "places" for part in parts):
        yield "--attributes: no file holds places"
    if hints.zone and "time" not in given:
        yield "--timezone: no file has a column of times; map one with --columns"


def _read_table(sheet: Sheet, notify: Notify) -> pd.DataFrame:
    check_header(sheet, notify)
    sheet = one_tie_a_row(sheet, notify)
    values: dict[str, list[Any]] = {}
    faults: list[Fault] = []
    for name, column in TABLES[sheet.origin.table].columns.items():
        if name in sheet.columns:
            values[name] = _read_column(sheet, name, column, faults)
        elif column.default is not None or column.holds is Holds.TIME:
            values[name] = [column.default] * len(sheet.lines)
    first = next(iter(values))
    if sheet.lines and FOOTER.match(last := sheet.columns[first][-1]):
        faults.append((len(sheet.lines) - 1, first, f"{last[:60]!r}: this looks like a total or a comment; remove it"))
    if faults := faults or list(_half_positions(values)):
        raise WaymootError(_first_faults(sheet, sorted(faults)))
    report_oddities(sheet, values, notify)
    if (keys := sheet.attribute_keys) and all(key and key == sheet.header[at].strip() for at, key in keys.items()):
        values[attributes.KEYS] = [frozenset(keys.values())] * len(sheet.lines)
    return without_own_ties(sheet.origin, pd.DataFrame(values, pd.Index(sheet.lines), dtype=object), notify)


def _reader(sheet: Sheet, name: str, column: Column, texts: Collection[str]) -> Reader:
    """The column's reader, with `--scale` and `--timezone` applied. A name such as `time_utc` means UTC."""
    hints = sheet.origin.hints
    if column.holds is Holds.STARS and hints.scale:
        return cells.stars(*hints.scale)
    if column.holds is Holds.TIME:
        named = UTC if all(says_utc(sheet.theirs(at)) for at in sheet.positions(name)) else None
        return time_reader(texts, hints.zone or named)
    return reader_for(column, texts)


def _first_faults(sheet: Sheet, faults: list[Fault]) -> str:
    """A message with the first ten faults, and the first of every other column."""
    firsts = {fault[1]: fault for fault in reversed(faults)}
    shown = [sheet.fault(*fault) for fault in sorted({*faults[:FAULTS_SHOWN], *firsts.values()})]
    return "\n".join(shown + [f"and {len(faults) - len(shown)} more faults"] * (len(faults) > len(shown)))


def _read_column(sheet: Sheet, name: str, column: Column, faults: list[Fault]) -> list[Any]:
    """The column's values. Its faults are added to `faults`. Each distinct cell is read only once."""
    texts, is_free_text = sheet.columns[name], column.holds in FREE_TEXT
    distinct = set(texts)
    read = _reader(sheet, name, column, distinct)
    meanings, wrong = {}, {}
    for text in distinct:
        unknown = not text.strip() if is_free_text else cells.is_unknown(text)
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


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    if len(parts) == 1:
        return parts[0].reset_index(drop=True)
    names = dict.fromkeys(name for part in parts for name in part)
    filled = [part.assign(**{str(name): None for name in names if name not in part}) for part in parts]
    return pd.concat(filled, ignore_index=True)
