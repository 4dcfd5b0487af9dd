"""Reading a chat message as a command. Whatever is no other command is a question."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from ontology.fields import Position
from waymoot.kinds.words import words_of
from waymoot.text.phrases import phrases_of

NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
NUMBER = rf"(?:the |number |no\. ?|#)?(?P<number>\d{{1,3}}|(?:{'|'.join(ORDINALS)})(?: one)?|{'|'.join(NUMBERS)})"
STARS = rf"(?P<stars>\d{{1,3}}(?:[.,]\d+)?|{'|'.join(NUMBERS)})(?: ?/ ?5| out of (?:5|five))?"
DEGREES = r"-?\d{1,3}\.\d+|-?\d{1,3}"
POSITION = re.compile(rf"(?:geo:|^(?=-?\d+\.\d+, ?-?\d+\.\d+$))({DEGREES}), ?({DEGREES})\S*", re.IGNORECASE | re.ASCII)
BETWEEN_NAMES = r"(?: ?[,&] ?(?:and )?| and )"


class Verb(Enum):
    HELP = auto()
    THANKS = auto()
    ASK = auto()
    NARROW = auto()
    MORE = auto()
    CLOSER = auto()
    NOT_THIS = auto()
    NOT_KIND = auto()
    LIKE = auto()
    WHY = auto()
    RATE = auto()
    VISIT = auto()
    SAVE = auto()
    DISMISS = auto()
    ALONE = auto()
    GROUPS_ON = auto()
    GROUPS_OFF = auto()


PATTERNS = {
    Verb.HELP: ["/?(help|start)( me)?", "", "h(i|ello|ey)( there)?", "what can you do"],
    Verb.THANKS: ["(ok(ay)?,? )?(thanks?( you)?|thx|cheers|bye)", "ok(ay)?|yes|no(,? thanks?( you)?| more)?"],
    Verb.MORE: ["(show( me)? )?(some )?(more|next|others)( places| options)?", "(something|anything|what) else"],
    Verb.CLOSER: ["(but |some(thing|where) )?(closer|nearer)", "(that('?s| is) )?too far", f"{NUMBER} (is )?too far"],
    Verb.NOT_KIND: [f"(not|nothing) like {NUMBER}", "(not|nothing) (like that|that kind)( of place)?"],
    Verb.NOT_THIS: [f"not? {NUMBER}", "not (this|that)( one)?"],
    Verb.LIKE: [f"(more |something )?like {NUMBER}"],
    Verb.WHY: ["why", f"(why |tell me about )?{NUMBER}"],
    Verb.RATE: [
        rf"(rate|give) {NUMBER}[ :,]+(with |as )?{STARS}( ?stars?)?",
        rf"{NUMBER}[ :,]+{STARS} ?stars?",
        "rate( .*)?",
    ],
    Verb.VISIT: [f"(i was at|i went to|been to|check ?in( at)?) {NUMBER}"],
    Verb.SAVE: [f"save {NUMBER}"],
    Verb.DISMISS: [f"(never|dismiss|hide) {NUMBER}"],
    Verb.ALONE: ["alone|just me|on my own"],
    Verb.GROUPS_ON: ["(turn )?groups on|turn on groups"],
    Verb.GROUPS_OFF: ["(turn )?groups off|turn off groups"],
    Verb.NARROW: ["(not|no|without|but|only) .+"],
}


@dataclass(frozen=True)
class Command:
    verb: Verb
    text: str = ""
    """Of a question: its words, without a position."""
    at: Position | None = None
    number: int | None = None
    """Of a place that was offered."""
    stars: float | None = None


def read_command(typed: str) -> Command:
    typed = " ".join(typed.split())
    if geo := POSITION.search(typed):
        return Command(Verb.ASK, POSITION.sub("", typed).strip(), (float(geo[1]), float(geo[2])))
    plain = re.sub(
        r"^please |,? please$", "", typed.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip(" .!?")
    )
    for verb, patterns in PATTERNS.items():
        if found := next(filter(None, (re.fullmatch(pattern, plain, re.ASCII) for pattern in patterns)), None):
            number, stars = (found.groupdict().get(name) for name in ("number", "stars"))
            return Command(verb, typed, None, int(_value(number)) if number else None, _value(stars) if stars else None)
    return Command(Verb.ASK, typed)


def left_behind(text: str, company: Collection[str]) -> list[str]:
    """Those of the company whom a message such as "without bo" or "not with bo and cy" names."""
    found = re.fullmatch(r"(?:but )?(?:not with|without|not|no) (.+)", text, re.IGNORECASE)
    rest, names = without_company(f"with {found[1]}", company) if found else ("", [])
    return [] if rest else [name for name in names if name in company]


def without_company(text: str, friends: Collection[str]) -> tuple[str, list[str]]:
    """The text without "with bo and cy", and those names.

    They are names if any is a friend's, or if the text has nothing else and they mean nothing, as "with wifi" does.
    """
    known = {friend.casefold(): friend for friend in sorted(friends)} | {friend: friend for friend in friends}
    name = "|".join([*map(re.escape, sorted(known, key=len, reverse=True)), r"[^\s,&]+"])
    name = rf"(?:{name})(?![^\s,&])"
    text = text.rstrip(" .!?")
    for found in re.finditer(rf"(?<!not )\bwith ({name}(?:{BETWEEN_NAMES}{name})*)", text, re.IGNORECASE):
        typed = [each for each in re.findall(name, found[1], re.IGNORECASE) if each.casefold() != "and"]
        names = [known.get(each) or known.get(each.casefold(), each) for each in typed]
        rest = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split()).strip(" ,")
        means_nothing = all(phrase.is_unknown for phrase in phrases_of(words_of(found[1]), lambda _: False))
        if any(each in known for each in names) or (means_nothing and not rest):
            return rest, names
    return text, []


def _value(word: str) -> float:
    first = word.split()[0]
    named = [words.index(first) + 1 for words in (NUMBERS, ORDINALS) if first in words]
    return named[0] if named else float(word.replace(",", "."))
