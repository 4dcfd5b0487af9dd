"""Guessing which of a file's columns is one of ours under another name, by its whole name and its first cells.

Containing our name is not enough: `outdoor_seating` is not `outdoor`, and `artwork_type` is not `categories`.
"""

import re
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from waymoot.tables import cells
from waymoot.tables.columns import COLUMNS, reader_for
from waymoot.world.hours import tidied

PLACE = "(place|poi|venue|business|item|restaurant|spot|site|location|loc)"
USER = "(user|member|customer|person|reviewer|author|visitor)"
TIME = "(date_?time|date|time_?stamp|time|when)"
LABEL = r"(_(names?|labels?|title|primary|alternate|\d))?"
DATE = re.compile(r"\d{9}|\d[-./]\d\d?[-./]\d|\d.*\b(19|20)\d\d\b|\b(19|20)\d\d\b.+\d")
NO_KINDS = {"node", "way", "relation", "feature", "point", "place", "yes", "no", "true", "false"}
"""Values that are not categories: they name a type of record, or answer a question."""
DAYS = {"day", "days", "weekday", "weekdays"}
"""In a file with such a column, the hours are those of single days, and so are not `opening_hours`."""
Fits = Callable[[list[str]], bool]


class Alias(NamedTuple):
    """Other names for a column."""

    pattern: str
    """A regular expression for the whole name, as `words` spells it."""
    fits: Fits = lambda _: True
    """Whether the column's first cells, without the blank ones, look right."""


def _mostly(test: Callable[[str], object]) -> Fits:
    return lambda texts: 2 * sum(bool(test(text)) for text in texts) >= len(texts)


def _readable(ours: str) -> Fits:
    def fits(texts: list[str]) -> bool:
        try:
            list(map(reader_for(COLUMNS[ours], texts), texts))
        except ValueError:
            return False
        return True

    return fits


NUMBERS = _mostly(lambda text: cells.NUMBER.fullmatch(text.strip()))
KINDS = _mostly(lambda text: text.lower() not in NO_KINDS)
ALIASES = {
    "id": [Alias(rf"id|(\w+_)?{PLACE}_?idx?")],
    "name": [Alias(rf"({PLACE}_?|display_)?(name|title)"), Alias("(display_)?names?_(primary|text)")],
    "lat": [Alias(r"(\w+_)?lat(itude)?(_deg|_degrees|_dd|_wgs_84)?", NUMBERS)],
    "lon": [Alias(r"(\w+_)?(lon|lng|long|longitude)(_deg|_degrees|_dd|_wgs_84)?", NUMBERS)],
    "categories": [
        Alias(
            rf"(\w+_)?categor(y|ies){LABEL}|({PLACE}_?|primary_)?(cat|types?|tags|theme|cuisines?)"
            r"|(tags_)?(amenity|tourism|leisure|shop|cuisine)",
            KINDS,
        )
    ],
    "opening_hours": [Alias("((open|opening|business|working|operating)_?)?hours", _mostly(tidied))],
    "outdoor": [Alias("(is_)?outdoors?", _readable("outdoor"))],
    "user": [Alias(rf"{USER}_?idx?|uid"), Alias(rf"{USER}(_?name)?|(source|from|truster|trustor)(_id)?|user_1")],
    "place": [Alias(rf"(\w+_)?{PLACE}_?idx?"), Alias("poi|venue|business|item")],
    "friend": [Alias("friends?(_?ids?|_list)?|(target|to)(_id)?|user_2")],
    "trusts": [Alias("(trustee|trusted|target|to)(_id)?|user_2")],
    "rating": [Alias("stars?|score|(overall|user|review|star)_rating|rating_value", NUMBERS)],
    "time": [
        Alias(rf"((visit|check_?in|rating|review)_?)?{TIME}|(visited|checked_in|rated|reviewed)_(at|on)"),
        Alias(
            rf"(?!.*(update|modif|edit|delet|expir|birth|join|since))((\w+_)?({TIME}|at)(_\w+)?|created|unix\w*|ts)",
            _mostly(DATE.search),
        ),
    ],
    "count": [Alias("visits|frequency|(visit|check_?in)s?_count|n(um)?_(visits|checkins)", _readable("count"))],
    "temperature": [Alias("(air_)?temp(erature)?(_c|_celsius)?", _readable("temperature"))],
    "pending": [Alias("is_pending", _readable("pending"))],
    "category": [Alias("categor(y|ies)(_name)?|kind|type|cuisine|taste")],
    "likes": [Alias("(is_)?liked?", _readable("likes"))],
    "kind": [Alias("(feedback|action|event|interaction)(_(kind|type|name))?|type", _readable("kind"))],
    "conversation": [Alias("conversation_?id")],
    "degree": [Alias("(trust_)?(degree|weight|level|value|score)", NUMBERS)],
    **{
        name: [Alias(rf"\w+_{name}|{name}_(condition|name|label|level)s?", _readable(name))]
        for name in ("weather", "mood", "traffic", "season", "daytime")
    },
}
"""For each of our columns, the likeliest first. A column needs no entry: a misspelling is still recognised."""


def words(name: str) -> str:
    """A column's name in snake case: `poiLat`, `POI lat` and `poi.lat` are all `poi_lat`."""
    return "_".join(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def candidates(ours: str, theirs: Mapping[int, str], sample: Callable[[int], list[str]] = lambda _: []) -> list[int]:
    """The positions of the columns that are likeliest to be this one of ours."""
    spelled = {at: words(name) for at, name in theirs.items()}
    if ours == "opening_hours" and not DAYS.isdisjoint(spelled.values()):
        return []
    typos = [re.escape(name) for name in spelled.values() if is_typo(name, ours)]
    misspelt = Alias("|".join(typos) or "(?!)", _readable(ours) if len(ours) < 7 else lambda _: True)
    for pattern, fits in (*ALIASES.get(ours, ()), misspelt):
        named = (at for at, name in spelled.items() if re.fullmatch(pattern, name))
        if found := [at for at in named if fits([text for text in sample(at) if not cells.is_unknown(text)])]:
            return found
    return []


def is_typo(name: str, ours: str) -> bool:
    """Whether the name looks like a misspelling of ours. For a short name, `candidates` also checks the cells."""
    return (
        name[:1] == ours[0]
        and "_" not in name.removeprefix(ours[:8])
        and SequenceMatcher(a=name, b=ours).ratio() > 0.85
    )
