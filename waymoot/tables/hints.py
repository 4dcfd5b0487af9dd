"""What the user tells of a foreign file: its table, its columns, its scale and its encoding."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ontology.errors import WaymootError
from waymoot.tables.columns import TABLES

SKIP = "-"
SCALE = re.compile(r"\s*(-?\d+(?:\.\d+)?)\s*(?:\.\.|to|[-:,; ])\s*(-?\d+(?:\.\d+)?)\s*")


def plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"\ufeff').casefold())


def table_named(name: str) -> str | None:
    name = re.sub(r"[\s_-]", "", name.casefold())
    return name if name in TABLES else None


@dataclass(frozen=True)
class Hints:
    table: str | None = None
    renames: dict[str, str] = field(default_factory=dict)
    """From the file's names to ours, or to SKIP."""
    order: list[str] = field(default_factory=list)
    """Our names, or SKIP, for the columns of a file without a header."""
    scale: tuple[float, float] | None = None
    encoding: str = "utf-8"

    @classmethod
    def read(cls, table: str | None, columns: str | None, scale: str | None, encoding: str) -> Self:
        """From the options as they were typed."""
        if table is not None and not table_named(table):
            raise WaymootError(f"--as takes one of {', '.join(TABLES)}")
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            raise WaymootError(f"--encoding: {encoding} is not known; try windows-1252 or mac-roman") from None
        pairs = [part.rpartition("=") for part in next(csv.reader([columns or ""], skipinitialspace=True), [])]
        if len({sign for _, sign, _ in pairs}) > 1:
            raise WaymootError(
                "--columns takes either THEIRS=OURS,... or, without a header, a name or - for each column"
            )
        ours = [SKIP if name.strip() in (SKIP, "_", "") else plain(name) for *_, name in pairs]
        renames = {plain(theirs): name for (theirs, sign, _), name in zip(pairs, ours, strict=True) if sign}
        hints = cls(table and table_named(table), renames, [] if renames else ours, _scale(scale), encoding)
        known = {SKIP}.union(*([TABLES[hints.table]] if hints.table else TABLES.values()))
        if unknown := next((name for name in ours if name not in known), None):
            theirs_first = "; write the file's name first, as in poiLat=lat" if renames else ""
            raise WaymootError(f"--columns: {unknown} is none of {', '.join(sorted(known - {SKIP}))}{theirs_first}")
        return hints

    def names(self, header: Sequence[str]) -> list[str]:
        return [self.renames.get(name, name) for name in map(plain, header)]


def _scale(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    if not (ends := SCALE.fullmatch(text)) or float(ends[1]) == float(ends[2]):
        raise WaymootError("--scale takes the worst and the best rating, such as 0..10")
    return float(ends[1]), float(ends[2])
