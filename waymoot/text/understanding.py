"""Turning a request's `text` into filters, the names of places, and other fields of the request."""

from datetime import datetime
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ontology.recommendation import MAX_K, Request
from ontology.understood import Filter, Name, Term, Understood
from waymoot.arrays import Indices, Mask, best
from waymoot.evidence import Evidence
from waymoot.evidence.filters import narrowed, passing
from waymoot.kinds.words import stem, words_of
from waymoot.text.moments import moment_for
from waymoot.text.names import NOWHERE, Names
from waymoot.text.phrases import FILLERS, NEAR, Phrase, known_words, phrases_of
from waymoot.text.spelling import Vocabulary
from waymoot.world.clock import in_zone, now, zone_at
from waymoot.world.geo import distance_km

MOST_WORDS = 20
SURE_TYPO = 6
"""From this length, a word that resembles a known one is a typo of it, even if it is also part of a place's name."""


def understand(evidence: Evidence, request: Request) -> Request:
    """The request with `understood`, and with the fields that its text sets and that it left out."""
    words = words_of(request.text or "")
    return request.model_copy(update=Reading(evidence, request, words).fields() if words else {"understood": None})


class Reading:
    """Only the places that the asker may see take part, so no other shows in a match or changes one."""

    def __init__(self, evidence: Evidence, request: Request, words: list[str]) -> None:
        self.request = request
        self.places = evidence.places
        self.visible = evidence.offered & evidence.places.visible_to(request.user)
        self.names = Names(evidence, self.visible)
        self.words, self.unread = words[:MOST_WORDS], words[MOST_WORDS:]
        self.at = request.at
        self.corrected: dict[str, str] = {}

    def fields(self) -> dict[str, Any]:
        landmark = self._landmark()
        phrases, name = self._read()
        fields, preferences = self._preferences(phrases)
        understood = Understood(
            filters=self._filters(phrases),
            name=name,
            preferences=landmark + preferences,
            corrected=self.corrected,
            unknown=[phrase.text for phrase in phrases if phrase.is_unknown] + self.unread,
        )
        return fields | {"at": self.at, "understood": understood}

    def _read(self) -> tuple[list[Phrase], Name | None]:
        """The first of these readings that holds: known phrases, a name, phrases with typos, part of a name."""
        phrases = self._phrases(self.words)
        unknown = [phrase.text for phrase in phrases if phrase.is_unknown and not phrase.is_negated]
        is_plain = not unknown and self._matching(phrases).any()
        if is_plain and (len(self.words) < 2 or not self._is_rather_a_name(phrases)):
            return self._with_typos(phrases, 0) or phrases, None
        if len(self.names.whole(self.words)):
            return [], self._name(self.words, self.names.having(self.words, Vocabulary.containing))
        if not unknown:
            return phrases, None
        if mended := self._with_typos(phrases, SURE_TYPO):
            return mended, None
        known = [phrase for phrase in phrases if phrase.text not in unknown]
        for matches in ((Vocabulary.containing,), (Vocabulary.containing, Vocabulary.resembling)):
            words = [word for word in self.words if stem(word) not in FILLERS]
            if len(found := self.names.having(words, *matches)):
                return [], self._name(words, found)
            found = self.names.having(unknown, *matches) if len(matches) == 1 or len(known) < 2 else NOWHERE
            if len(found := found[self._matching(known)[found]]) and (
                len(matches) == 1 or len("".join(unknown)) >= SURE_TYPO
            ):
                return known, self._name(unknown, found)
            if mended := self._with_typos(phrases, 0):
                return mended, None
            if len(found := self.names.whole(self.words, typos=True)):
                return [], self._name(self.words, found)
        return self._with_typos(phrases, 0, partly=True) or phrases, None

    def _is_rather_a_name(self, phrases: list[Phrase]) -> bool:
        """Whether known words name a place, as `The Bar` and `Beach Cafe` may, unlike `the bars` or `sushi bar`."""
        if not len(named := self.names.whole(self.words)):
            return False
        return not self._matching(phrases)[named].any() or stem(self.words[0]) == "the" or not phrases

    def _phrases(self, words: list[str]) -> list[Phrase]:
        return phrases_of(words, lambda text: bool((self.places.in_categories([text]) & self.visible).any()))

    def _with_typos(self, phrases: list[Phrase], shortest: int, partly: bool = False) -> list[Phrase] | None:
        """The phrases with unknown words corrected, if all become known or, `partly`, if some do."""
        unknown, vocabulary, typos = [phrase.text for phrase in phrases if phrase.is_unknown], known_words(), {}
        for word in (word for word in unknown if len(word) >= shortest):
            alike = (vocabulary.words[n] for each in (word, stem(word)) for n in vocabulary.resembling(each))
            if meant := next((other for other in alike if other[0] == word[0] and other != stem(word)), None):
                typos[word] = meant
        mended = self._phrases([typos.get(word, word) for word in self.words]) if typos else []
        left = [phrase.text for phrase in mended if phrase.is_unknown]
        if not mended or (left and not partly) or set(left) & set(typos.values()):
            return None
        self.corrected = typos
        return mended

    def _name(self, words: list[str], found: Indices) -> Name:
        """The nearest or the best known of the places that have just that name, and of the others that were found."""
        whole = self.names.whole(words)
        exact, partial = self._foremost(whole), self._foremost(np.setdiff1d(found, whole))
        ids, text = self.places.ids, " ".join(words)
        first = self.places.names[[*exact, *partial][0]] or text
        means = f"a name, such as {first[:200]}"
        return Name(words=text, means=means, exact=[ids[p] for p in exact], partial=[ids[p] for p in partial])

    def _foremost(self, places: Indices) -> list[int]:
        places = places[self._allowed[places]] if self._allowed[places].any() else places
        scores = self.places.fame[places]
        if self.at:
            scores = -np.nan_to_num(distance_km(self.at, self.places.lat[places], self.places.lon[places]), nan=np.inf)
        return places[best(self.places.order(places), scores, MAX_K)].tolist()

    @cached_property
    def _allowed(self) -> Mask:
        return narrowed(self.visible.copy(), self.places, self.request.model_copy(update={"understood": None}))

    def _landmark(self) -> list[Term]:
        """Take "near NAME" off the end of the words, and stand there."""
        for at in (at for at, word in enumerate(self.words) if word in NEAR):
            words = [word for word in self.words[at + 1 :] if stem(word) not in FILLERS]
            if not any(phrase.is_unknown for phrase in self._phrases(words)) or len(self.names.whole(self.words)):
                continue
            ways = (self.names.whole(words), self.names.having(words, Vocabulary.containing, Vocabulary.resembling))
            if len(found := next(filter(len, (each[self.places.located[each]] for each in ways)), NOWHERE)):
                km = distance_km(self.at, self.places.lat[found], self.places.lon[found]) if self.at else 0
                place = found[best(self.places.order(found), self.places.fame[found] - 0.1 * np.log1p(km), 1)[0]]
                self.at = float(self.places.lat[place]), float(self.places.lon[place])
                self.words, typed = self.words[:at], " ".join(self.words[at:])
                return [Term(words=typed, means=f"near {(self.places.names[place] or typed)[:200]}")]
        return []

    def _matching(self, phrases: list[Phrase]) -> Mask:
        return reduce(np.logical_and, (passing(self.places, each) for each in self._filters(phrases)), self.visible)

    def _filters(self, phrases: list[Phrase]) -> list[Filter]:
        """A filter for each wish. Kinds with "or" or "and" between them, or that no place has both of, are one."""
        filters: list[Filter] = []
        for phrase in phrases:
            if not (wanted := phrase.wish and phrase.wish.filter):
                continue
            means = f"not {wanted.means}" if phrase.is_negated else wanted.means
            wanted = wanted.model_copy(update={"words": phrase.text, "means": means, "excludes": phrase.is_negated})
            if filters and self._are_alternatives(filters[-1], wanted, phrase):
                wanted = _either(filters.pop(), wanted)
            filters.append(wanted)
        return filters

    def _are_alternatives(self, one: Filter, other: Filter, phrase: Phrase) -> bool:
        if one.excludes or other.excludes:
            return False
        are_kinds = not any(each.attributes or each.good_for or each.outdoor is not None for each in (one, other))
        if phrase.joined_by:
            return are_kinds or phrase.joined_by == "or" or bool(one.good_for and other.good_for)
        if not are_kinds:
            return False
        these, those = (self.visible & passing(self.places, each) for each in (one, other))
        return bool(these.any() and those.any() and not (these & those).any())

    def _preferences(self, phrases: list[Phrase]) -> tuple[dict[str, Any], list[Term]]:
        """The fields that the words set. One that the request states is kept."""
        phrases, fields, terms = [phrase for phrase in phrases if not phrase.is_negated], dict[str, Any](), []
        for phrase in phrases:
            for name, value in phrase.sets.items():
                if name != "tomorrow" and getattr(self.request, name) is None:
                    fields[name] = value
                    terms.append(Term(words=phrase.text, means="open" if name == "open_now" else f"{name}: {value}"))
        timed = [phrase for phrase in phrases if "tomorrow" in phrase.sets or (phrase.wish and phrase.wish.hours)]
        said = " ".join(phrase.text for phrase in timed)
        if timed and not self.request.when and (clock := self._clock()):
            spans = [phrase.wish.hours for phrase in sorted(timed, key=_is_a_meal) if phrase.wish]
            tomorrow = any("tomorrow" in phrase.sets for phrase in timed)
            is_now = any(phrase.text.endswith("now") for phrase in phrases)
            moment = None if is_now else moment_for(clock, spans[0] if spans else (), tomorrow)
            fields["when"] = moment or (None if self.at else clock.replace(tzinfo=None))
            terms += [Term(words=said, means=f"at {moment:%H:%M on %A}")] if moment else []
        return fields, terms

    def _clock(self) -> datetime | None:
        """The time now, at the position or else at one of the places."""
        (located,) = (self.visible & self.places.located).nonzero() if not self.at else (NOWHERE,)
        at = self.at or (len(located) and (self.places.lat[located[0]], self.places.lon[located[0]]))
        return in_zone(now(), zone_at(*at)) if at else None


def _is_a_meal(phrase: Phrase) -> bool:
    return bool(phrase.wish and phrase.wish.filter)


def _either(one: Filter, other: Filter) -> Filter:
    lists = {name: getattr(one, name) + getattr(other, name) for name in ("kinds", "good_for", "categories")}
    return Filter(
        words=f"{one.words} or {other.words}",
        means=f"{one.means} or {other.means}",
        attributes=one.attributes | other.attributes,
        outdoor=other.outdoor if one.outdoor is None else one.outdoor,
        **lists,
    )
