"""Turning a request's `text` into filters, the names of places, and other fields of the request."""

from datetime import datetime
from itertools import takewhile
from typing import Any

import numpy as np

from ontology.recommendation import MAX_K, Request
from ontology.understood import Filter, Name, Term, Understood
from waymoot.arrays import Indices, best
from waymoot.evidence import Evidence
from waymoot.evidence.filters import narrowed
from waymoot.kinds.words import stem, words_of
from waymoot.text.conditions import Conditions
from waymoot.text.moments import is_about_time, moment_for
from waymoot.text.names import NOWHERE, Names
from waymoot.text.phrases import FILLERS, NEAR, NOT, Phrase, is_common, is_kind, known_words, phrases_of, without_idioms
from waymoot.world.clock import in_zone, now, zone_at
from waymoot.world.geo import distance_km

MOST_WORDS, LONGEST_NAME = 20, 8
HERE = {"me", "us", "here", "by", "now"}
"""After "near", "close" or "around", these words point to no landmark."""
SURE_TYPO = 6
"""From this length, a word that resembles a known one is a typo of it, even if it is also part of a place's name."""


def understand(evidence: Evidence, request: Request) -> Request:
    """The request with `understood`, and with the fields that its text sets and that it left out."""
    text = (request.text or "").strip()
    if not (words := words_of(text)):
        return request.model_copy(update={"understood": Understood(unknown=[text]) if text else None})
    return request.model_copy(update=Reading(evidence, request).fields(words))


class Reading:
    """Only the places that the asker may see take part, so no other shows in a match or changes one."""

    def __init__(self, evidence: Evidence, request: Request) -> None:
        self.request = request
        self.places = evidence.places
        self.visible = evidence.offered & evidence.places.visible_to(request.user)
        self.names, self.conditions = Names(evidence, self.visible), Conditions(self.places, self.visible)
        self.at = request.at
        self.preferences: list[Term] = []
        self.corrected: dict[str, str] = {}
        self.unknown: list[str] = []

    def fields(self, words: list[str]) -> dict[str, Any]:
        words, unread = words[:MOST_WORDS], words[MOST_WORDS:]
        if len(found := self._named_by_all(words)):
            return {"understood": Understood(name=self._name(words, found), unknown=unread)}
        phrases = self._mended(self._without_landmark(self._with_names_joined(without_idioms(words))))
        filters, dropped = self.conditions.eased(self.conditions.of(phrases), self._with_word)
        name, refused = self._names_among([phrase for phrase in phrases if phrase.is_unknown], filters)
        fields = self._settings([phrase for phrase in phrases if not phrase.is_negated])
        if self.unknown and all(map(is_common, self.unknown)) and not (filters or refused or name or self.preferences):
            self.preferences.append(Term(words="", means="anywhere"))  # "somewhere warm" is no name that was not found
        understood = Understood(
            filters=filters + refused,
            name=name,
            preferences=self.preferences,
            corrected=self.corrected,
            unknown=[*self.unknown, *dropped, *unread],
        )
        return fields | {"at": self.at, "understood": understood}

    def _phrases(self, words: list[str]) -> list[Phrase]:
        return phrases_of(words, lambda text: bool((self.places.in_categories([text]) & self.visible).any()))

    def _named_by_all(self, words: list[str]) -> Indices:
        """The places that the text as a whole names, unless it rather says what they are, as `sushi bar` does."""
        phrases, exact = self._phrases(words), self.names.whole(words)
        unknown = [word for phrase in phrases if phrase.is_unknown for word in phrase.words]
        telling = [word for word in words if stem(word) not in FILLERS]
        if len(exact):
            is_plain = all(phrase.filter and not phrase.is_negated for phrase in phrases) or len(words) == 1
            is_plain &= not unknown and sum(len(phrase.words) for phrase in phrases) == len(words)
            is_description = is_plain and self._describe(phrases, exact, words)
            return NOWHERE if is_description else np.union1d(exact, self.names.having(words))
        mended = self._phrases([self._meant(word) or word if word in unknown else word for word in words])
        is_mended = not any(phrase.is_unknown for phrase in mended)
        if not unknown or any(phrase.is_negated or phrase.after in ("in", *NEAR) for phrase in phrases):
            return self.names.whole(words, typos=True) if unknown and len(words) > 2 else NOWHERE
        near = self.names.whole(words, typos=True) if len(words) > 1 else NOWHERE
        if len(near) and not (is_mended and self._describe(mended, near, words)):
            return near
        if (is_mended and min(map(len, unknown)) >= SURE_TYPO) or (all(map(is_common, unknown)) and len(telling) < 3):
            return NOWHERE
        found = self.names.having(telling)
        if len(found) or is_mended or all(map(is_common, unknown)):
            return found
        return near if len(near := self.names.whole(words, typos=True)) else self.names.having(telling, typos=True)

    def _describe(self, phrases: list[Phrase], named: Indices, words: list[str]) -> bool:
        """Whether phrases say what one of these places is. One known word need only say what any place is."""
        fitting = self.conditions.met(phrase.filter for phrase in phrases)
        return bool((fitting if len(words) == 1 else fitting[named]).any())

    def _meant(self, word: str) -> str | None:
        """The known word of which this one is a typo."""
        vocabulary = known_words()
        groups = () if is_common(word) else (*vocabulary.resembling(word), *vocabulary.resembling(stem(word)))
        alike = (vocabulary.words[number] for group in groups for number in group)
        return next((other for other in alike if other[0] == word[0] and other != stem(word)), None)

    def _mended(self, words: list[str]) -> list[Phrase]:
        """The phrases, with each typo corrected that gives a known one and is no place's name."""
        unknown = [
            phrase for phrase in self._phrases(words) if phrase.is_unknown and not len(self.names.whole(phrase.words))
        ]
        typos = {word: meant for phrase in unknown for word in phrase.words if (meant := self._meant(word))}
        mended = self._phrases([typos.get(word, word) for word in words])
        known = {word for phrase in mended if not phrase.is_unknown for word in phrase.words}
        self.corrected = {word: meant for word, meant in typos.items() if meant in known}
        return self._phrases([self.corrected.get(word, word) for word in words])

    def _names_among(self, unknown: list[Phrase], filters: list[Filter]) -> tuple[Name | None, list[Filter]]:
        """Read unknown words as names: of places that are wanted, of those that are not, or of a landmark."""
        wanted, refused, fitting = list[Name](), list[Filter](), self.conditions.met(filters)
        for phrase in unknown:
            words, is_telling = phrase.words, not all(map(is_common, phrase.words))
            found = whole = self.names.whole(words) if is_telling or not filters else NOWHERE
            if is_telling and not (filters and phrase.after == "in") and not len(found):
                found = self.names.having(words, typos=not filters or len(phrase.text) >= SURE_TYPO)
                found = found if len(found) else self.names.whole(words, typos=True)
            if phrase.is_negated and len(found):
                ids = self._foremost(np.union1d(found, self.names.having(words)))
                refused.append(Filter(words=phrase.text, means=f"not {self._called(ids)}", places=ids, excludes=True))
            elif fitting[found].any():
                wanted.append(self._name(words, found[fitting[found]]))
            elif phrase.is_negated or not self._stand_at(whole, phrase.text):
                self.unknown += words
        lists = {part: [id_ for name in wanted for id_ in getattr(name, part)] for part in ("exact", "partial")}
        return wanted[0].model_copy(update=lists) if wanted else None, refused

    def _with_names_joined(self, words: list[str]) -> list[str]:
        """Make one word of a name after "not", so that `not Espresso House` does not refuse all coffee."""
        for at in (at + 1 for at, word in enumerate(words) if word in NOT):
            for end in range(min(at + LONGEST_NAME, len(words)), at + 1, -1):
                if len(self.names.whole(words[at:end])) and any(p.is_unknown for p in self._phrases(words[at:end])):
                    return [*words[:at], "".join(words[at:end]), *self._with_names_joined(words[end:])]
        return words

    def _without_landmark(self, words: list[str]) -> list[str]:
        """Take "near X" out of the words, and stand there. X is a name, or a kind such as "the cathedral"."""
        for at in (at for at, word in enumerate(words) if word in NEAR and HERE.isdisjoint(words[at + 1 : at + 3])):
            start = at + 1 + len(list(takewhile(lambda word: stem(word) in FILLERS, words[at + 1 :])))
            spans = [(first, end) for end in range(start + LONGEST_NAME, start, -1) for first in (start - 1, start)]
            for first, end in (span for span in spans if at < span[0] < span[1] <= len(words)):
                is_telling = end - first > 1 or not is_common(words[first])
                if is_telling and self._stand_at(self.names.whole(words[first:end]), " ".join(words[at:end])):
                    after = self._phrases(words[end : end + 1])  # as in "near the Ateneum museum"
                    return words[:at] + words[end + any(is_kind(phrase.filter) for phrase in after) :]
            if not (phrases := self._phrases(words[start:])) or not (
                phrases[0].is_unknown or is_kind(phrases[0].filter)
            ):
                continue
            if (what := phrases[0]).is_unknown:
                found = NOWHERE if all(map(is_common, what.words)) else self.names.having(what.words, typos=True)
            elif "my" in words[at:start]:
                found = NOWHERE
            else:
                found = self.conditions.met([what.filter]).nonzero()[0]
            end = start + len(what.words)
            self.unknown += [] if self._stand_at(found, " ".join(words[at:end])) else what.words
            return words[:at] + words[end:]
        return words

    def _stand_at(self, found: Indices, typed: str) -> bool:
        """Ask from the best known of some places, or the nearest of equals. False if none has a position."""
        if not len(found := found[self.places.located[found]]):
            return False
        km = distance_km(self.at, self.places.lat[found], self.places.lon[found]) if self.at else 0
        place = found[best(self.places.order(found), self.places.fame[found] - 0.3 * np.log1p(km), 1)[0]]
        self.at = float(self.places.lat[place]), float(self.places.lon[place])
        self.preferences.append(Term(words=typed, means=f"near {self._called([self.places.ids[place]])}"))
        return True

    def _name(self, words: list[str], found: Indices) -> Name:
        is_exact = np.isin(found, self.names.whole(words))
        exact, partial = self._foremost(found[is_exact]), self._foremost(found[~is_exact])
        means = f"a name, such as {self._called(exact + partial)}"
        return Name(words=" ".join(words), means=means, exact=exact, partial=partial)

    def _with_word(self, words: str) -> list[str]:
        return self._foremost(self.names.having(list(map(stem, words.split()))))

    def _foremost(self, places: Indices) -> list[str]:
        """The ids of the nearest or the best known of some places, and first of those that the request allows."""
        if len(places) > MAX_K:
            allowed = narrowed(self.visible.copy(), self.places, self.request.model_copy(update={"understood": None}))
            places = places[allowed[places]] if allowed[places].any() else places
        scores = self.places.fame[places]
        if self.at:
            scores = -np.nan_to_num(distance_km(self.at, self.places.lat[places], self.places.lon[places]), nan=np.inf)
        return self.places.named(places[best(self.places.order(places), scores, MAX_K)]).tolist()

    def _called(self, ids: list[str]) -> str:
        return (self.places.names[self.places.index[ids[0]]] or ids[0])[:200]

    def _settings(self, phrases: list[Phrase]) -> dict[str, Any]:
        """The fields that the words set. One that the request states is kept."""
        fields = dict[str, Any]()
        for phrase in phrases:
            for name, value in phrase.sets.items():
                if name != "day" and getattr(self.request, name) is None:
                    fields[name], means = value, "open" if name == "open_now" else f"{name}: {value}"
                    self.preferences.append(Term(words=phrase.text, means=means))
        if (timed := list(filter(is_about_time, phrases))) and not self.request.when and (clock := self._clock()):
            moment = None if any(phrase.text.endswith("now") for phrase in phrases) else moment_for(clock, timed)
            fields["when"] = moment or (None if self.at else clock.replace(tzinfo=None))
            if moment:
                said = " ".join(phrase.text for phrase in timed)
                self.preferences.append(Term(words=said, means=f"at {moment:%H:%M on %A}"))
        return fields

    def _clock(self) -> datetime | None:
        """The time now, at the position or else at one of the places."""
        (located,) = (self.visible & self.places.located).nonzero() if not self.at else (NOWHERE,)
        at = self.at or (len(located) and (self.places.lat[located[0]], self.places.lon[located[0]]))
        return in_zone(now(), zone_at(*at)) if at else None
