"""Cutting a text into the phrases that the tables of common sense, or the places' categories, give a meaning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

from ontology.understood import Filter
from ontology.vocabulary import SYNONYMS, Mood, Weather
from waymoot.kinds.wishes import Wish, wishes
from waymoot.kinds.words import UNSPACED, phrase_key
from waymoot.text.spelling import Vocabulary

LONGEST = 5
"""The most words in a phrase."""
NOT = {"no", "not", "non", "without", "except", "avoid", "nor", "dont"}
OR, NEAR = {"or", "and"}, {"near", "around", "by", "beside", "close", "next", "opposite"}
FILLERS = set(
    phrase_key("""
    a an the some any i im id ive me my we us our you it its is are am be can could would should will do does to go
    going get grab have has having want wanna need like love feel feeling fancy find show look looking search searching
    take recommend suggest give tell let lets please thanks where wheres what whats which that there here this with for
    of in on at from out up but just really very also only all somewhere anywhere something anything place spot thing
    option idea visit good great best nice top lovely cool decent popular famous favourite favorite interesting tasty
    delicious nearby nearest closest local town city area today day weather serve serves serving friendly friend
    で 近く 近くの 附近 附近的 的 рядом \u306e
    """).split()
)
"""Words that carry no wish of their own."""
IDLE = FILLERS | NOT | OR | NEAR


@dataclass(frozen=True)
class Phrase:
    words: list[str]
    wish: Wish | None = None
    sets: dict[str, object] = field(default_factory=dict)
    """Fields of the request, and `tomorrow`."""
    is_negated: bool = False
    joined_by: str = ""
    """The "or" or "and" that comes before it."""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def is_unknown(self) -> bool:
        return not (self.wish or self.sets)


@cache
def _settings() -> dict[str, dict[str, object]]:
    """The phrases that set a field. Of the synonyms of weather and mood, some would be too easy to mistake."""
    doubtful = {"sun", "shine", "clear", "fair", "moderate", "mild", "medium", "normal", "natural", "neutral", "cloud"}
    found: dict[str, dict[str, object]] = {
        phrase_key(spelling): {name: word}
        for name, words in (("weather", Weather), ("mood", Mood))
        for word in words
        for spelling in (word, *SYNONYMS.get(word, ()))
        if spelling not in doubtful
    }
    found |= {key: {"open_now": True} for key in ("open", "now", "open now", "right now", "still open")}
    return found | {"tomorrow": {"tomorrow": True}}


@cache
def known_words() -> Vocabulary:
    """For correcting typos: every word of every phrase."""
    return Vocabulary(word for key in (*wishes(), *_settings()) for word in key.split())


def phrases_of(words: list[str], is_category: Callable[[str], bool]) -> list[Phrase]:
    """The longest known phrase at each point, and each other word that is no filler.

    `is_category` says whether a place has that category, which is how the data's own words are understood.
    """
    words, found, start, negated, joint = list(_segmented(words)), list[Phrase](), 0, False, ""
    while start < len(words):
        for end in range(min(start + LONGEST, len(words)), start, -1):
            text = " ".join(words[start:end])
            wish, sets = wishes().get(key := phrase_key(text)), _settings().get(key, {})
            if not (wish or sets or key in IDLE) and (own := next(filter(is_category, (text, key)), None)):
                wish = Wish(own, Filter(words=text, means=own, categories=[own]))
            if wish or sets:
                break
        if wish or sets or key not in IDLE:
            negated = negated or (joint == "or" and found[-1].is_negated)
            found.append(Phrase(words[start:end], wish, sets, negated, joint))
            negated, joint = False, ""
        else:
            negated, joint = negated or key in NOT, key if found and key in OR else joint
        start = end
    return found


def _segmented(words: list[str]) -> Iterator[str]:
    """Split each run of a script without spaces into known words, if it is made of nothing else."""
    for word in words:
        parts, rest = list[str](), word if UNSPACED.search(word) else ""
        while part := next(
            (rest[:end] for end in range(len(rest), 0, -1) if rest[:end] in wishes() or rest[:end] in FILLERS), ""
        ):
            parts, rest = [*parts, part], rest.removeprefix(part)
        yield from parts if parts and not rest else [word]
