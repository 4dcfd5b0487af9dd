"""Date selectors, such as `Dec 24-26`, `easter`, `week 10-20` or `Su[-1]`. opening-hours-py evaluates them."""

import re
from calendar import monthrange
from datetime import date, datetime, time
from functools import lru_cache

from opening_hours import OpeningHours, validate

WEEKDAYS = ["mo", "tu", "we", "th", "fr", "sa", "su"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)})(?![a-z])"
MONTH = rf"(?:{'|'.join(MONTHS)})(?![a-z])"
OFFSET = r" ?[+-] ?\d{1,3} days?"
NTH_WEEKDAY = rf"{WEEKDAY} ?\[[-\d, ]+\](?:{OFFSET})?"
NUMBER = r"\d\d?(?!\d|[:.]\d\d(?!:)|/7| ?(?:[ap]\.?m\b|h|uhr))"
"""A day of the month, and not the start of a time."""
POINT = (
    rf"(?:(?:19|20)\d\d )?(?:{NUMBER}\.? ?{MONTH}|{MONTH}\.?(?: ?{NUMBER}| {NTH_WEEKDAY})?|easter)"
    rf"(?: ?[+-]{WEEKDAY}(?! ?-))?(?:{OFFSET})?"
)
FURTHER_DAYS = rf"(?:(?<=\d) ?[-,] ?{NUMBER}(?! ?{MONTH}))*"
DATES = rf"{POINT}(?: ?- ?{POINT}|\+)?{FURTHER_DAYS}"
YEARS = r"20[1-9]\d(?:\+|(?: ?- ?20\d\d(?:/\d+)?)?(?! ?-|\d))"
WEEKS = rf"week ?\d\d?(?: ?[-,/] ?{NUMBER})*"


def selectors(text: str) -> list[str]:
    """Respell a match of the patterns above for the library. `dec 24,31` gives two selectors.

    Raises ValueError if one is invalid.
    """
    text = text.replace(".", "")
    text = re.sub(rf"(?<!\d)(\d\d?) ?({MONTH})", r"\2 \1", text)
    text = re.sub(rf"({MONTH}|week)(?=\d)", r"\1 ", re.sub(r" ?([-,/+]) ?", r"\1", text))
    text = re.sub(r"(?=[+-]\d+ day)", " ", text).replace(" [", "[")
    if "[" in text or not (months := re.findall(MONTH, text)):
        found = [text]
    else:
        first, *more = text.split(",")
        year = re.match(r"(\d{4} )?", first)
        found = [_with_days(first), *(f"{year and year[0]}{months[-1]} {days}" for days in more)]
    found = [re.sub(f"{MONTH}|(?<![a-z]){WEEKDAY}", lambda name: name[0].title(), each) for each in found]
    if not all(map(validate, found)) or any(map(_is_impossible, found)):
        raise ValueError(text)
    return found


def _with_days(text: str) -> str:
    """Write `nov-mar` as `nov 1-mar 31`: the library cannot mix months with days, nor take them past a year's end."""
    if re.fullmatch(rf"(\d+ )?{MONTH}", text):
        text += "-" + text
    return re.sub(rf"({MONTH})$", r"\1 31", re.sub(rf"({MONTH})(?=[-+])", r"\1 1", text))


def _is_impossible(selector: str) -> bool:
    """Whether it starts on a day such as `Apr 31` or `Feb 29-31`, which the library takes for the whole year."""
    days = re.fullmatch(rf"(?:\d+ )?({MONTH}) (\d+)(-\d+)?", selector.lower())
    return bool(days and int(days[2]) > monthrange(2025 if days[3] else 2024, MONTHS.index(days[1]) + 1)[1])


def is_season(selector: str) -> bool:
    """Whether it selects a long stretch, and not a few special days."""
    return len(re.findall(f"{MONTH}|easter", selector.lower())) > 1 or bool(re.match(r"week|[\d/+-]+$|.*\+$", selector))


@lru_cache(2**14)
def selects(selector: str, day: date) -> bool:
    return OpeningHours(selector).is_open(datetime.combine(day, time(12)))
