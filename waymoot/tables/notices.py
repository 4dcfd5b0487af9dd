"""Reporting cells that are read, but perhaps not as they were meant."""

import re
from typing import Any

from ontology.tables import PLACE, TABLES, USER
from waymoot.tables import cells, lists
from waymoot.tables.origin import Notify
from waymoot.tables.sheet import Sheet
from waymoot.world.hours import tidied

HOURS_SHOWN = 10
GARBLED = re.compile("Ã[\xa0-\xbf]|â€")
WITH_A_POINT = re.compile(r"\d+\.0")


def report_oddities(sheet: Sheet, values: dict[str, list[Any]], notify: Notify) -> None:
    _report_odd_ids(sheet, notify)
    _report_garbling(sheet, notify)
    _report_commas(sheet, notify)
    _report_hours(sheet, values.get("opening_hours", []), notify)


def _report_odd_ids(sheet: Sheet, notify: Notify) -> None:
    """Report ids such as `12.0`, or with space around them. They may be meant, but are more often mistakes."""
    for name in (name for name, column in TABLES[sheet.origin.table].columns.items() if column in (USER, PLACE)):
        if odd := {text for text in set(sheet.columns[name]) if text != text.strip() or WITH_A_POINT.fullmatch(text)}:
            row, text = next((row, text) for row, text in enumerate(sheet.columns[name]) if text in odd)
            other = text.strip().removesuffix(".0")
            notify(
                sheet.fault(row, name, f"ids are kept exactly, so {text!r} is not {other!r}. Such ids: {len(odd):,}")
            )


def _report_garbling(sheet: Sheet, notify: Notify) -> None:
    """Report UTF-8 that was read in another encoding, as happens when `--encoding` is applied to a whole folder."""
    for name, texts in sheet.columns.items() if sheet.origin.hints.encoding != "utf-8" else ():
        if row := next((row for row, text in enumerate(texts, 1) if GARBLED.search(text)), None):
            notify(sheet.fault(row - 1, name, f"{texts[row - 1][:60]!r} looks garbled; is this file UTF-8 after all?"))


def _report_commas(sheet: Sheet, notify: Notify) -> None:
    for at in sheet.positions("categories"):
        if odd := lists.with_commas(distinct := set(sheet.texts[at])):
            row, text = next((row, text) for row, text in enumerate(sheet.texts[at]) if text in odd)
            what = (
                f"is read as {len(lists.split(text))} categories; to keep such a cell whole, end it with ;"
                if lists.commas_separate(distinct)
                else "is read as one category, since other cells separate theirs with ;"
            )
            notify(sheet.fault(row, sheet.theirs(at), f"{text[:60]!r} {what}"))


def _report_hours(sheet: Sheet, hours: list[str | None], notify: Notify) -> None:
    """Report opening hours that cannot be read. They are stored as written, and count as unknown."""
    rows = [row for row, text in enumerate(hours) if text and not cells.is_unknown(text) and not tidied(text)]
    for row in rows[:HOURS_SHOWN]:
        notify(sheet.fault(row, "opening_hours", f"cannot read {str(hours[row])[:60]!r}"))
    if rows:
        notify(
            f"Places with unreadable hours: {len(rows):,}. They are never left out as closed. "
            "OpenStreetMap syntax looks like: Mo-Fr 09:00-17:00; Sa 10:00-14:00"
        )
