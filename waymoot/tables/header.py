"""Checking a file's columns, and putting all the advice that it needs in one message."""

import re
import shlex
from collections.abc import Collection, Iterator

from ontology.columns import Holds
from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.tables import cells
from waymoot.tables.aliases import candidates, is_typo, words
from waymoot.tables.columns import FREE_TEXT, LISTS, STARS, lacking, reader_for
from waymoot.tables.hints import SKIP, column_key
from waymoot.tables.origin import Notify
from waymoot.tables.sheet import Sheet
from waymoot.tables.times import has_no_offset

NAMES_SHOWN = 30
POSITION = {"lat", "lon"}
OBVIOUS_WORDS = {
    "name": ("title",),
    "lat": ("latitude",),
    "lon": ("longitude", "long", "lng"),
    "categories": ("category", "type", "tags"),
    "opening_hours": ("hours",),
    "time": ("date", "datetime", "timestamp", "when", "at"),
    "count": ("visits", "frequency"),
    "temperature": ("temp",),
    "degree": ("weight", "level", "value", "score"),
}
"""A likely column with one of these words in its name is obviously ours, so it is not skipped unasked."""
PRIVACY_COLUMNS = {
    "private_to": (
        r"(is_)?private(_(place|to|for|by|user)\w*)?|(\w+_)?owner(_\w+)?",
        "it may keep a place private, which only private_to does, by the id of the one user who sees it",
    ),
    "pending": (
        r"(\w+_)?(status|accepted|confirmed)(_\w+)?|pending_\w+",
        "it may tell requests from friendships, which only pending does, by yes for a request",
    ),
}
"""Names of columns that may keep something private, and why, by our column that does so.

No mapping is known to read them correctly, and skipping them silently might expose something.
"""
ZONE = r"(\w+_)?(time_?zone|tz|(utc|gmt)_?offset)(_\w+)?|offset(_(minutes|hours|seconds))?"
HEADINGS = re.compile(r"(user|friend|place|poi|item|source|target|from|to|trust(s|er|or|ee))_?(id|\d|a|b)?$")
Renames = dict[str, str]
"""Our name for each of the file's names."""


def check_header(sheet: Sheet, notify: Notify) -> None:
    """Refuse a file that lacks a required column, or has one that is obviously ours under another name.

    Any other unknown column is skipped and reported, with the option that reads it if it may be one of ours.
    """
    table, found = sheet.origin.table, _likely(sheet)
    mapping = {sheet.theirs(at): ours for ours, ats in found.items() if len(ats) == 1 or ours in LISTS for at in ats}
    unknown = [sheet.theirs(at) for ours, ats in found.items() for at in ats if _is_obviously(ours, sheet.names[at])]
    missing, name = _missing(sheet), sheet.origin.name
    faults = [*_object_faults(sheet, found), *_privacy_faults(sheet), *_zone_faults(sheet, mapping)]
    advice = [
        f"{name}: {ours} may be {' or '.join(map(sheet.theirs, ats))}; map one of them to it by --columns"
        for ours, ats in found.items()
        if ours not in mapping.values()
    ]
    if missing or unknown:
        faults.insert(
            0, _missing_fault(sheet, missing, mapping) if missing else _unknown_fault(sheet, unknown, mapping)
        )
    elif mapping:
        advice.insert(0, f"{name}: to read {', '.join(mapping)}, use {_option(sheet, mapping)}")
    if faults:
        raise WaymootError("\n".join([*faults, *advice, *_cell_faults(sheet, mapping)]))
    if sheet.origin.order and _begins_with_a_header(sheet):
        raise WaymootError(sheet.fault(0, "", "this looks like a header; map its names as --columns THEIRS=OURS,..."))
    if sheet.others:
        columns, ours = _listed(list(sheet.others.values())), ", ".join(TABLES[table].columns)
        fate = f"skipped the columns {columns}, as {table} has only {ours}"
        if table == "places":
            kept = sheet.origin.hints.attributes
            fate = f"kept the columns {columns} as attributes" if kept else f"{fate}; --attributes keeps them"
        notify("\n".join([f"{name}: {fate}", *advice]))


def _likely(sheet: Sheet) -> dict[str, list[int]]:
    """For each of our columns that is absent, the positions of the file's columns that may be it.

    `lat` and `lon` are looked for even if present, in columns that fill their blanks.
    """
    others = {at: sheet.header[at] for at in sheet.others if column_key(sheet.header[at]) not in sheet.origin.renames}
    found = {}
    for ours in TABLES[sheet.origin.table].columns:
        ats = candidates(ours, others, sheet.sample) if ours not in sheet.names or ours in ("lat", "lon") else []
        if ours in sheet.names:
            given = set[int]().union(*(_filled(sheet, at) for at, name in enumerate(sheet.names) if name == ours))
            ats = [at for at in ats if (rows := _filled(sheet, at)) and rows.isdisjoint(given)]
        if ats:
            found[ours] = ats
            others = {at: name for at, name in others.items() if at not in ats}
    return found


def _filled(sheet: Sheet, at: int) -> set[int]:
    return {row for row, text in enumerate(sheet.sample(at)) if text}


def _is_obviously(ours: str, name: str) -> bool:
    """Whether a likely column is obviously ours. A nested field is so only if its object has our name."""
    if "." in name:
        return name.startswith(f"{ours}.")
    return is_typo(name, ours) or not {ours, *OBVIOUS_WORDS.get(ours, ())}.isdisjoint(name.split("_"))


def _missing(sheet: Sheet) -> list[str]:
    """The required columns that are absent, and the other half of a position."""
    half = POSITION.intersection(sheet.names) if sheet.origin.table == "places" else None
    return lacking(sheet.origin.table, sheet.names) + sorted(POSITION - half if half else ())


def _unknown_fault(sheet: Sheet, unknown: list[str], mapping: Renames) -> str:
    plural, them = ("s", "them") if len(unknown) > 1 else ("", "it")
    read = f"read {them if mapping.keys() >= set(unknown) else 'the file'} with {_option(sheet, mapping)}, or "
    skip = f"skip {them} with {_option(sheet, dict.fromkeys(unknown, SKIP))}"
    where = f"{sheet.origin.where(sheet.header_line)}, column{plural} {', '.join(unknown)}"
    return f"{where}: unknown column{plural}; {read if mapping else ''}{skip}"


def _missing_fault(sheet: Sheet, missing: list[str], mapping: Renames) -> str:
    also = f", as {'is' if len(missing) == 2 else 'are'} {' and '.join(missing[1:])}" if missing[1:] else ""
    fault = sheet.fault(None, missing[0], f"it is missing{also}")
    if sheet.origin.order:
        return fault
    if not (unfound := [ours for ours in missing if ours not in mapping.values()]):
        return f"{fault}; read the file with {_option(sheet, mapping)}"
    names, required = [name for name in sheet.header if name.strip()], lacking(sheet.origin.table, [])
    blanks = {"NAME" + str(number) * (len(unfound) > 1): ours for number, ours in enumerate(unfound, 1)}
    by_name = f"map the file's own {'names' if unfound[1:] else 'name'} by {_option(sheet, blanks | mapping)}"
    by_order = (
        f"with no header, name all: --columns {','.join(required)}"
        if len(names) <= len(required)
        else f"with no header, give --columns a name or - for each of its {len(names)} columns, "
        f"with {', '.join(required)} among them"
    )
    may_be_data = sheet.header_line and not mapping and not TABLES[sheet.origin.table].columns.keys() & sheet.names
    if may_be_data and any(map(cells.NUMBER.fullmatch, names)):
        return f"{fault}; {by_order}"
    return f"{fault}; {by_name}" + f" or, {by_order}" * bool(may_be_data) + f". It has {_listed(names)}" * bool(names)


def _positions(sheet: Sheet, mapping: Renames, ours: str) -> list[int]:
    """The positions of the columns that are this one of ours, or will be once the advice is followed."""
    return [at for at, name in enumerate(sheet.names) if ours in (name, mapping.get(sheet.theirs(at)))]


def _cell_faults(sheet: Sheet, mapping: Renames) -> Iterator[str]:
    """Faults in the first cells, reported now so that the user need not fix the header first to learn of them."""
    for ours, column in TABLES[sheet.origin.table].columns.items():
        if column.holds in (*FREE_TEXT, Holds.TIME, Holds.OBJECT) or (ours in STARS and sheet.origin.hints.scale):
            continue
        for at in _positions(sheet, mapping, ours) if sheet.header else ():
            texts = [text for text in sheet.sample(at) if not cells.is_unknown(text)]
            read, text = reader_for(column, texts), ""
            try:
                for text in texts:
                    read(text)
            except ValueError as error:
                skip = "" if column.required else f". To skip it, add --columns {sheet.theirs(at)}=-"
                yield sheet.origin.fault(None, sheet.theirs(at), f"{text[:60]!r}: {error}{skip}")


def _object_faults(sheet: Sheet, found: Collection[str]) -> Iterator[str]:
    """A fault for each of our columns that holds objects, none of whose fields is likely to be the value."""
    for ours in (ours for ours in TABLES[sheet.origin.table].columns if ours not in (*sheet.names, *found)):
        if fields := [name for name in sheet.others.values() if name.startswith(f"{ours}.")]:
            advice = f"map one of their fields to it ({_listed(fields)}) or, to skip them, add --columns {ours}=-"
            yield sheet.fault(None, ours, f"it holds objects; {advice}")


def _privacy_faults(sheet: Sheet) -> Iterator[str]:
    for ours, (pattern, doubt) in PRIVACY_COLUMNS.items():
        if ours in TABLES[sheet.origin.table].columns and ours not in sheet.names:
            for at, name in sheet.others.items():
                if re.fullmatch(pattern, name):
                    advice = f"Give the file such a column, or skip this: add --columns {sheet.theirs(at)}=-"
                    yield sheet.fault(None, name, f"unknown column; {doubt}. {advice}")


def _zone_faults(sheet: Sheet, mapping: Renames) -> Iterator[str]:
    """A fault for a column of offsets or zones beside times that have none.

    Such times are UTC in some exports and local time in others.
    """
    if sheet.origin.hints.zone or "time" not in TABLES[sheet.origin.table].columns:
        return
    doubtful = [at for at in _positions(sheet, mapping, "time") if not says_utc(sheet.theirs(at))]
    if any(has_no_offset(text) for at in doubtful for text in sheet.sample(at)):
        for at in sheet.others:
            if re.fullmatch(ZONE, words(sheet.header[at])) and not all(map(cells.is_unknown, sheet.sample(at))):
                yield sheet.fault(
                    None,
                    sheet.theirs(at),
                    "it holds offsets or time zones, but the times have none. If they are in UTC, add --timezone UTC. "
                    f"If they are local time at each place, add --columns {sheet.theirs(at)}=-",
                )


def says_utc(name: str) -> bool:
    return not {"utc", "gmt"}.isdisjoint(words(name).split("_"))


def _begins_with_a_header(sheet: Sheet) -> bool:
    """Whether the first row looks like a header: it has words above a column of numbers, or usual headings."""
    columns = sheet.texts.values()
    if len(sheet.lines) < 2 or any(cells.NUMBER.fullmatch(column[0]) for column in columns):
        return False
    usual = all(HEADINGS.match(column_key(column[0])) for column in columns)
    return usual or any(
        all(map(cells.NUMBER.fullmatch, column[1:])) and not cells.is_unknown(column[0]) for column in columns
    )


def _option(sheet: Sheet, mapping: Renames) -> str:
    """`--columns` with the mappings that the user gave for this file and these, ready for a shell."""
    given = {
        sheet.theirs(at): sheet.origin.renames[column_key(name)]
        for at, name in enumerate(sheet.header)
        if column_key(name) in sheet.origin.renames
    }
    pairs = (f"{theirs}={ours}" for theirs, ours in (given | mapping).items())
    return "--columns " + shlex.quote(",".join(f'"{pair}"' if "," in pair else pair for pair in pairs))


def _listed(names: list[str]) -> str:
    return ", ".join(name[:60] for name in names[:NAMES_SHOWN]) + ", ..." * (len(names) > NAMES_SHOWN)
