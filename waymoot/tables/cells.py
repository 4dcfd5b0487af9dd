"""Reading one cell of text. Each reader raises ValueError with what is wrong."""

import re
from collections.abc import Callable
from math import inf, isfinite

from ontology.fields import MAX_COUNT, MAX_TEXT, checked_latitude, checked_text
from ontology.vocabulary import Word

UNKNOWN = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}
FLAGS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
ROUNDED = r"\d([.,]\d+)?[Ee]\+\d\d"
CELL_START = r"(?:^|(?<=[;\t\r\n]))"
"""Every position at which a spreadsheet may start a cell, whichever separator its country uses."""
FORMULA = rf"(?='*(?:(?!-\d+(\.\d+)?$) *[=+\-@]|({ROUNDED}|{'|'.join(map(re.escape, sorted(ERRORS)))})$))"


def escape_formulas(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return re.sub(CELL_START + FORMULA, "'", text)


def unescape_formulas(text: str) -> str:
    """Undo `escape_formulas`."""
    return re.sub(f"{CELL_START}'{FORMULA}", "", text) if "'" in text else text


def is_unknown(cell: str) -> bool:
    return cell.strip().lower() in UNKNOWN


def text(cell: str) -> str:
    return checked(unescape_formulas(cell).strip())


def checked(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise ValueError(f"should have at most {MAX_TEXT} characters")
    return checked_text(text)


def number(low: float, high: float) -> Callable[[str], float]:
    def read(cell: str) -> float:
        value = _decimal(cell)
        if not (low <= value <= high and isfinite(value)):
            raise ValueError(
                f"should lie between {low} and {high}" if high < inf else f"should be a number from {low} up"
            )
        return value

    return read


def stars(worst: float, best: float) -> Callable[[str], float]:
    """A reader that maps the range from `worst` to `best` linearly onto 1 to 5."""

    def read(cell: str) -> float:
        value = _decimal(cell)
        if not min(worst, best) <= value <= max(worst, best):
            raise ValueError(f"should lie between {worst:g} and {best:g}; --scale gives another range")
        return value if (worst, best) == (1, 5) else round(1 + 4 * (value - worst) / (best - worst), 4)

    return read


def latitude(cell: str) -> float:
    return checked_latitude(_decimal(cell))


def count(cell: str) -> int:
    """Read a whole number. `1,000` is refused, because it means one in some countries and a thousand in others."""
    spelling = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))", "", cell.strip())
    value = _decimal(spelling) if NUMBER.fullmatch(spelling) and not re.search(r"[.,]\d{3}$", spelling) else 0.0
    if not (value.is_integer() and 1 <= value <= MAX_COUNT):
        raise ValueError(f"should be a whole number from 1 to {MAX_COUNT}, without a separator")
    return int(value)


def flag(cell: str) -> bool:
    spelling = re.sub(r"[.,]0+$", "", cell.strip().lower())
    if spelling not in FLAGS:
        raise ValueError("should be yes or no, true or false, or 1 or 0")
    return FLAGS[spelling]


def word(kind: type[Word]) -> Callable[[str], str]:
    def read(cell: str) -> str:
        try:
            return kind(cell).value
        except ValueError:
            raise ValueError(f"should be one of {', '.join(kind)}") from None

    return read


def _decimal(cell: str) -> float:
    """Read a number with a decimal point or a decimal comma. Thousands separators are not accepted."""
    spelling = cell.strip().replace("\N{MINUS SIGN}", "-")
    if not NUMBER.fullmatch(spelling):
        raise ValueError("should be a number")
    return float(spelling.replace(",", "."))
