"""Reading friendships and trust, so that each row is one tie between two different users."""

import re
from dataclasses import replace

import pandas as pd

from ontology.errors import WaymootError
from waymoot.tables import lists
from waymoot.tables.aliases import words
from waymoot.tables.columns import PARTNERS
from waymoot.tables.origin import Notify, Origin
from waymoot.tables.sheet import Sheet

SEPARATORS = re.compile(r"[,;|]|^\[")
PLURAL = re.compile(r"\w*([^s]s|list|following)")


def one_tie_a_row(sheet: Sheet, notify: Notify) -> Sheet:
    """Give each id its own row, where a column named in the plural, such as `friends`, has a list in a cell.

    Under any other name a cell is never split, because an id may hold a comma too.
    """
    name = next((name for name in PARTNERS if name in sheet.columns), None)
    if name is None:
        return sheet
    partners, users, theirs = sheet.columns[name], set(sheet.columns["user"]), sheet.theirs(sheet.positions(name)[0])
    is_ours = bool(sheet.header) and words(theirs) == name
    is_plural = words(theirs) != name and bool(PLURAL.fullmatch(words(theirs)))
    odd = [row for row, cell in enumerate(partners) if SEPARATORS.search(cell) and cell not in users]
    if name in sheet.listed or (is_plural and not any(map(SEPARATORS.search, users))):
        return _spread(sheet, name, [lists.split(cell) if cell not in users else [cell] for cell in partners])
    if odd and (is_plural or not any(map(SEPARATORS.search, users))):
        cell = f"{partners[odd[0]][:60]!r}"
        as_list = "if it is a list, give each id a row" + ("" if is_plural else ", or name the column friends")
        if not is_ours:
            what = f"{cell} may be one id or several; {as_list}. If it is one id, name the column {name} in a header"
            raise WaymootError(sheet.fault(odd[0], name, what))
        notify(sheet.fault(odd[0], name, f"{cell} is kept as one id; {as_list}. Such cells: {len(odd):,}"))
    return sheet


def without_own_ties(origin: Origin, rows: pd.DataFrame, notify: Notify) -> pd.DataFrame:
    """Skip and report the rows that tie a user to themselves."""
    for name in set(PARTNERS).intersection(rows.columns):
        if (own := rows["user"] == rows[name]).any():
            what = f"skipped, as it names the row's own user. Such rows: {own.sum():,}"
            notify(origin.fault(rows.index[own][0], name, what))
            return rows[~own]
    return rows


def _spread(sheet: Sheet, name: str, ids: list[list[str]]) -> Sheet:
    """Repeat each row once for each of its ids."""
    rows = [row for row, listed in enumerate(ids) for _ in listed]
    texts = {at: [column[row] for row in rows] for at, column in sheet.texts.items() if sheet.names[at] != name}
    texts[sheet.positions(name)[0]] = [partner for listed in ids for partner in listed]
    return replace(sheet, lines=[sheet.lines[row] for row in rows], texts=texts)
