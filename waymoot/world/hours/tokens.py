"""Cuts a respelled text into tokens, and groups them into clauses, one for each rule as it is written.

Each kind of token has a letter, so that the shape of a clause is a pattern over a string of those letters.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from waymoot.world.hours import dates
from waymoot.world.hours.dates import OFFSET, WEEKDAY
from waymoot.world.hours.rules import Join
from waymoot.world.hours.times import ALWAYS, SPAN

KINDS = {
    "x": r'"[^"]*" ?:',  # days that only a comment describes
    "c": r'"[^"]*"',
    "n": dates.NTH_WEEKDAY,
    "w": rf"{WEEKDAY}\.?(?: ?-+ ?{WEEKDAY}\.?)?(?: ?-(?= ?(?:off|\d)))?",
    "p": rf"ph(?![a-z])(?:{OFFSET})?",
    "h": "sh(?![a-z])",  # school holidays
    "d": dates.DATES,
    "k": dates.WEEKS,
    "y": dates.YEARS,
    "t": f"{SPAN.pattern}|{ALWAYS}",
    "s": "(?:open|off|unknown)(?![a-z])",
    "j": r";|\|\|?",
    "a": "[,/]",  # "and": of days, of times, or of rules
    "_": r"[ :]|\.(?!\d)",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()))
DAYS, TIMES = "[xnwphdky](?:a*[xnwphdky])*+", "t(?:a*t)*+"
LAST_DAYS = f"{DAYS}(?=a*(?:j|$)|as)"
"""Days with no times or state after them, so that the state before them is theirs."""
SHAPES = [
    f"s{LAST_DAYS}",  # closed Mo
    f"{TIMES}{DAYS}(?=(?:a*{TIMES}{DAYS})*(?:a*s{DAYS})?a*(?:j|$))",  # 10:00-18:00 Mo-Fr
    f"{DAYS}s?a?{TIMES}(?:s(?!{LAST_DAYS}))?c?",  # Mo-Fr 10:00-18:00
    f"{DAYS}(?:sc?|c|(?=a*(?:j|$)))",  # Mo off
    f"{TIMES}(?![xnwphdky]a)(?:s(?!{LAST_DAYS}))?c?",  # 10:00-18:00
    "(?:sc?|c)(?=[aj]|$)",  # closed
]
CLAUSE = re.compile(f"(?P<joint>[aj]*)(?P<clause>{'|'.join(SHAPES)})")
OPEN_BEFORE = re.compile(r"(^|[;,] ?)open:? (?=[a-z\d])")
"""As in `open mo-fr`, where the word adds nothing."""


class Token(NamedTuple):
    kind: str
    text: str


Clause = tuple[Token, ...]


def tokens_of(text: str) -> Iterator[Token]:
    """The tokens of a respelled text. Raises ValueError at anything that is no token."""
    text, at = OPEN_BEFORE.sub(r"\1", text), 0
    while at < len(text):
        if not (token := TOKEN.match(text, at)):
            raise ValueError(text[at:])
        if token.lastgroup != "_":
            yield Token(str(token.lastgroup), token[0])
        at = token.end()


def clauses_of(tokens: list[Token]) -> Iterator[tuple[Join, Clause]]:
    """The clauses, each with its separator from the one before. No separator counts as a semicolon.

    Raises ValueError at tokens that fit none of SHAPES.
    """
    kinds, at = "".join(token.kind for token in tokens).rstrip("aj"), 0
    while at < len(kinds):
        if not (found := CLAUSE.match(kinds, at)):
            raise ValueError(tokens[at].text)
        joint = {token.text for token in tokens[at : found.end("joint")]}
        join = Join.FALLS_BACK if "||" in joint else Join.ADDS if joint == {","} else Join.REPLACES
        yield join, tuple(tokens[found.start("clause") : found.end()])
        at = found.end()
