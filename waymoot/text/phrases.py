"""Cutting a text into the phrases that the tables of common sense, or the places' categories, give a meaning."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from ontology.understood import Filter
from ontology.vocabulary import SYNONYMS, Mood, Weather, Weekday
from waymoot.kinds.wishes import Wish, wishes
from waymoot.kinds.words import UNSPACED, phrase_key, stem
from waymoot.text.spelling import Vocabulary

LONGEST = 5
"""The most words in a phrase."""
NOT = {"no", "not", "non", "without", "except", "avoid", "nor", "hate", "dislike", "без", "sin", "sem", "ohne", "san"}
OR, NEAR = {"or", "and"}, {"near", "around", "by", "beside", "close", "next", "opposite"}
FILLERS = set(
    phrase_key("""
    a an the some any i im id ive me my we us our you it its is are am be can could would should will do does to go
    going get grab have has having want wanna need like love feel feeling find look looking search searching take
    recommend suggest give tell let lets please thanks where wheres what whats which that there here this with for of
    in on at from out up but just really very also only all somewhere anywhere something anything place spot thing
    option idea visit good great best nice top lovely cool decent popular famous favourite favorite interesting tasty
    delicious nearby nearest closest local town city area today day weather serve serves serving friendly friend how
    when who about maybe then too within cup glass so if as hi hello
    где хочу рядом で が を お 近く 近くの 食べたい 行きたい おいしい 附近 的 我想 喝 吃 근처 ร้าน \u306e
    """).split()
)
"""Words that carry no wish of their own."""
IDLE = FILLERS | NOT | OR | NEAR
IDIOMS = {
    r"no idea|not sure|dont know|why not|show (me|us)|see an?|i fancy": "",
    r"good (morning|afternoon|evening)|opening hours": "",
    r"walking distance|(\w+ )?min(ute)?s? walk": "",
    r"(any|every)thing but|(other|rather) than|instead of|apart from": "not",
    r"(dont|cant|wont|isnt|arent|never|not)( eat| drink)?": "not",
    r"(?:not|without) (meat|gluten|stairs)": r"no \1",
    r"(sugar|alcohol|nut|fat|caffeine) free": r"\1free",
    r"(\d\d?)(?: [0-5]\d)? ?([ap]m)": r"\1\2",
}
"""Turns of phrase whose words would mislead one by one, and what each is read as."""
CLOCK = re.compile(r"(0?[1-9]|1[0-2])([ap])m")


@dataclass(frozen=True)
class Phrase:
    words: list[str]
    wish: Wish | None = None
    sets: dict[str, object] = field(default_factory=dict)
    """Fields of the request, and `day`: a weekday, or tomorrow."""
    is_negated: bool = False
    after: str = ""
    """The word before it, if that is an idle one, such as "or" or "in"."""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def is_unknown(self) -> bool:
        return not (self.wish or self.sets)

    @property
    def filter(self) -> Filter | None:
        if not (wanted := self.wish and self.wish.filter):
            return None
        means = f"not {wanted.means}" if self.is_negated else wanted.means
        return wanted.model_copy(update={"words": self.text, "means": means, "excludes": self.is_negated})


def is_kind(wanted: Filter | None) -> bool:
    """Whether a filter asks just what a place is, and not for an occasion or a quality."""
    return wanted is not None and not (wanted.attributes or wanted.good_for) and wanted.outdoor is None


@cache
def _settings() -> dict[str, dict[str, object]]:
    """The phrases that set a field. Of the synonyms of weather and mood, some would be too easy to mistake."""
    doubtful = {"sun", "shine", "clear", "fair", "moderate", "mild", "medium", "normal", "natural", "neutral", "cloud"}
    found: dict[str, dict[str, object]] = {
        phrase_key(spelling): {name: word}
        for name, words in (("weather", Weather), ("mood", Mood), ("day", Weekday))
        for word in words
        for spelling in (word, *SYNONYMS.get(word, ()))
        if spelling not in doubtful
    }
    found |= {key: {"open_now": True} for key in ("open", "now", "open now", "right now", "still open")}
    return found | {"tomorrow": {"day": "tomorrow"}, "weekend": {"day": Weekday.SATURDAY}}


@cache
def known_words() -> Vocabulary:
    """For correcting typos: every word of every phrase."""
    return Vocabulary(word for key in (*wishes(), *_settings()) for word in key.split())


@cache
def _common_words() -> set[str]:
    return {*phrase_key(Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")).split(), *IDLE}


def is_common(word: str) -> bool:
    """Whether it is a number or everyday English. By itself, such a word is neither a typo nor part of a name."""
    return word.isdigit() or not _common_words().isdisjoint((stem(word), re.sub("(ing|ed|ly|er|est)$", "", word)))


def without_idioms(words: list[str]) -> list[str]:
    text = " ".join(words)
    for pattern, meaning in IDIOMS.items():
        text = re.sub(rf"\b(?:{pattern})\b", meaning, text)
    return text.split()


def phrases_of(words: list[str], is_category: Callable[[str], bool]) -> list[Phrase]:
    """The longest known phrase at each point, and each run of unknown words.

    `is_category` says whether a place has that category, which is how the data's own words are understood.
    """
    words, found, negated, after = list(_segmented(words)), list[Phrase](), False, ""
    while words:
        tried = (_phrase(words[:size], is_category) for size in range(min(LONGEST, len(words)), 0, -1))
        phrase = next((each for each in tried if not each.is_unknown), Phrase(words[:1]))
        words, key, last = words[len(phrase.words) :], stem(phrase.text), found[-1] if found else None
        if phrase.is_unknown and key in IDLE:
            negated, after = negated or key in NOT, after if after in OR else key
        elif last and last.is_unknown and phrase.is_unknown and not after:
            found[-1] = replace(last, words=last.words + phrase.words)
        else:
            goes_on = last and last.is_negated and (after == "or" or (after in ("", "and") and is_kind(phrase.filter)))
            found.append(replace(phrase, is_negated=negated or bool(goes_on), after=after))
            negated, after = False, ""
    return found


def _phrase(words: list[str], is_category: Callable[[str], bool]) -> Phrase:
    wish, sets = wishes().get(key := phrase_key(text := " ".join(words))), _settings().get(key, {})
    if clock := CLOCK.fullmatch(text):
        wish = Wish(text, None, (int(clock[1]) % 12 + 12 * (clock[2] == "p"),))
    elif not (wish or sets or key in IDLE) and (own := next(filter(is_category, (text, key)), None)):
        wish = Wish(own, Filter(words=text, means=own, categories=[own]))
    return Phrase(words, wish, sets)


@cache
def _unspaced_words() -> re.Pattern[str]:
    words = sorted(filter(UNSPACED.search, (*wishes(), *FILLERS)), key=lambda word: (-len(word), word))
    return re.compile(f"({'|'.join(map(re.escape, words))})")


def _segmented(words: list[str]) -> Iterator[str]:
    """Split each run of a script without spaces at the words that are known."""
    for word in words:
        yield from filter(None, _unspaced_words().split(word)) if UNSPACED.search(word) else [word]
