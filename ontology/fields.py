"""The types of value that messages and tables share, each with its limits."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, WithJsonSchema, WrapValidator

LIKED, DISLIKED = 3.5, 2.5
"""A place is liked from so many stars, and disliked up to so many."""
MAX_ID, MAX_IDS = 256, 10_000
MAX_TEXT = 2000
MAX_COUNT = 10**9
MAX_TASTES, MAX_TASTE = 100, 200
"""How many tastes a user can state, and how long the category of each may be."""
COLDEST, HOTTEST = -90, 60
YEARS = range(1900, 2200)
CLOCK_SKEW = timedelta(minutes=5)
"""How far a writer's clock may be ahead, before its time counts as one from the future."""
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def as_list_of_text(values: Any) -> Any:
    """One value stands for a list of it, and a whole number for its digits."""
    return list(map(_number_as_text, values if isinstance(values, list) else [values]))


def _not_a_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def checked_id(text: str) -> str:
    if not text.strip():
        raise ValueError("should not be empty")
    if len(text) > MAX_ID:
        raise ValueError(f"should have at most {MAX_ID} characters")
    if CONTROL.search(text):
        raise ValueError("should hold no control character, such as a line break")
    return text


def checked_text(text: str) -> str:
    if "\0" in text:
        raise ValueError("should hold no NUL character")
    return text


def _checked_in_bulk(ids: Any, one_by_one: Callable[[Any], list[str]]) -> list[str]:
    """Check a list of ids all at once, and one by one only if that fails.

    It is five times as fast, which matters because ballots are most of what is parsed.
    """
    with suppress(TypeError):
        printable = type(ids) is list and len(ids) <= MAX_IDS and "".join(ids).isprintable()
        if printable and all(map(str.strip, ids)) and max(map(len, ids), default=0) <= MAX_ID:
            return ids
    return one_by_one(ids)


def checked_time(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"should lie in the years {YEARS[0]} to {YEARS[-1]}")
    return moment


def _iso_time(value: Any) -> datetime:
    """Parse ISO 8601 only. Pydantic's own parser would take "2026" for a count of seconds."""
    try:
        return value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("should be an ISO 8601 time, such as 2026-07-04T18:30 or 2026-07-04T18:30+01:00") from None


def checked_latitude(degrees: float) -> float:
    if abs(degrees) > 90:
        raise ValueError("a latitude lies between -90 and 90; are latitude and longitude swapped?")
    return degrees


def _is_none(value: object) -> bool:
    return value is None


def _one_category(text: str) -> str:
    if ";" in text:
        raise ValueError("should hold no semicolon; give each category as an item of its own")
    return text


def checked_taste(category: str) -> str:
    """The category of a stated taste, without space around it."""
    if len(category := category.strip()) > MAX_TASTE:
        raise ValueError(f"should have at most {MAX_TASTE} characters")
    if ";" in category:
        raise ValueError("should hold no semicolon; state a taste for each category")
    return checked_id(category)


CLOCK = WithJsonSchema({"type": "string", "description": "ISO 8601; local time where it has no offset."})
"""The JSON Schema of a time. The standard format `date-time` would require an offset."""

Id = Annotated[
    str,
    BeforeValidator(_number_as_text),
    AfterValidator(checked_id),
    WithJsonSchema({"type": "string", "minLength": 1, "maxLength": MAX_ID}),
]
Ids = Annotated[list[Id], Field(max_length=MAX_IDS), WrapValidator(_checked_in_bulk)]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT), AfterValidator(checked_text)
]
Category = Annotated[Text, AfterValidator(_one_category)]
TasteCategory = Annotated[
    str, AfterValidator(checked_taste), WithJsonSchema({"type": "string", "minLength": 1, "maxLength": MAX_TASTE})
]
Stars = Annotated[float, Field(ge=1, le=5), BeforeValidator(_not_a_bool)]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT), BeforeValidator(_not_a_bool)]
Time = Annotated[datetime, BeforeValidator(_iso_time), AfterValidator(checked_time), CLOCK]
Latitude = Annotated[float, AfterValidator(checked_latitude), Field(json_schema_extra={"minimum": -90, "maximum": 90})]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Position = tuple[Latitude, Longitude]
Celsius = Annotated[float, Field(ge=COLDEST, le=HOTTEST)]

OMITTED: Any = Field(default=None, exclude_if=_is_none)
"""The default of an optional field that stays out of the JSON until it is set."""
