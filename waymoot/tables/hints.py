"""The options that describe a file: its table, its columns, its scale, its encoding and its time zone."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.tables.columns import COLUMNS, lacking

SKIP = "-"
SCALE = re.compile(r"\s*(-?\d+(?:\.\d+)?)\s*(?:\.\.|to|[-:,; ])\s*(-?\d+(?:\.\d+)?)\s*")
OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")


def column_key(name: str) -> str:
    """The form in which column names are compared: lower case, with underscores for spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", name.strip().strip('"\ufeff').casefold())


def table_named(name: str) -> str | None:
    name = re.sub(r"[\s_-]", "", name.casefold())
    return name if name in TABLES else None


@dataclass(frozen=True)
class Hints:
    """The parsed options `--as`, `--columns`, `--scale`, `--encoding`, `--timezone` and `--attributes`."""

    table: str | None = None
    renames: tuple[tuple[str, str], ...] = ()
    """Pairs of a file's name and ours, or SKIP."""
    orders: tuple[list[str], ...] = ()
    """For each table without a header: our names, or SKIP, for its columns."""
    scale: tuple[float, float] | None = None
    encoding: str = "utf-8"
    zone: tzinfo | None = None
    """The zone of times that have no offset."""
    attributes: bool = False
    """Whether the other columns of a file of places are kept."""

    @classmethod
    def read(
        cls,
        table: str | None = None,
        columns: Sequence[str] | None = None,
        scale: str | None = None,
        encoding: str = "utf-8",
        zone: str | None = None,
        attributes: bool = False,
    ) -> Self:
        """Parse the options as they were typed. `--columns` may be given more than once."""
        if table is not None and not table_named(table):
            raise WaymootError(f"--as takes one of {', '.join(TABLES)}")
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            raise WaymootError(f"--encoding: {encoding} is not known; try windows-1252 or mac-roman") from None
        table = table and table_named(table)
        lists = [_pairs(text, table) for text in columns or () if text]
        renames = [(theirs, ours) for pairs in lists for theirs, ours in pairs if theirs is not None]
        orders = [[ours for _, ours in pairs] for pairs in lists if pairs[0][0] is None]
        return cls(table, tuple(renames), tuple(orders), _scale(scale), encoding, _zone(zone), attributes)

    def renames_for(self, table: str) -> dict[str, str]:
        """The renames for one table. Of a name mapped twice, as in `shop=id,shop=place`, the one that it has wins."""
        return dict(sorted(self.renames, key=lambda pair: pair[1] in {SKIP, *TABLES[table].columns}))

    def order_for(self, table: str) -> list[str]:
        """The list in `orders` that fits the table: it has the required columns, and the fewest of other tables."""
        fitting = [order for order in self.orders if not lacking(table, order)]
        return min(fitting, key=lambda order: len(set(order) - {SKIP, *TABLES[table].columns}), default=[])


def _pairs(text: str, table: str | None) -> list[tuple[str | None, str]]:
    """One `--columns` as pairs of the file's name, if it is given, and ours."""
    parts = [part.rpartition("=") for part in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))]
    if len({sign for _, sign, _ in parts}) > 1:
        raise WaymootError("--columns takes either THEIRS=OURS,... or, without a header, a name or - for each column")
    pairs = [
        (column_key(theirs) if sign else None, SKIP if ours.strip() in (SKIP, "_", "") else column_key(ours))
        for theirs, sign, ours in parts
    ]
    known = TABLES[table].columns if table else COLUMNS
    if unknown := next((ours for _, ours in pairs if ours not in {SKIP, *known}), None):
        theirs_first = "; write the file's name first, as in poiLat=lat" if "=" in text else ""
        raise WaymootError(f"--columns: {unknown} is none of {', '.join(sorted(known))}{theirs_first}")
    return pairs


def _scale(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if not (ends := SCALE.fullmatch(text)) or float(ends[1]) == float(ends[2]):
        raise WaymootError("--scale takes the worst and the best rating, such as 0..10")
    return float(ends[1]), float(ends[2])


def _zone(text: str | None) -> tzinfo | None:
    if text is None:
        return None
    if offset := OFFSET.fullmatch(text := text.strip().lower()):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-ahead if offset[1] == "-" else ahead)
    if name := next((name for name in available_timezones() if name.lower() == text), None):
        return ZoneInfo(name)
    raise WaymootError("--timezone takes UTC, a zone such as Asia/Tokyo, or an offset such as +09:00")
