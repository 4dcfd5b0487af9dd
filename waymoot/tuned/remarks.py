"""Saying that the situation spoke for a place."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.evidence.habits import ITS_KIND, ITS_OWN, OUTDOORS, WORDS, Occasion

MATTERS = np.log(1.3)
PHRASES = {
    "weather": "when it is {}",
    "mood": "when they feel {}",
    "daytime": "in the {}",
    "noon": "around noon",
    "night": "at night",
    "weekday": "on {}s",
    "season": "in {}",
}
SUBJECTS = {ITS_OWN: "people tend to come here", ITS_KIND: "people tend to choose such places"}


def remarks(occasion: Occasion, places: Indices) -> list[Reason | None]:
    """The strongest lift that enough people bear out; or else what common sense says of the weather."""
    if not occasion.lifts:
        return [None] * len(places)
    witnesses = {column: occasion.witnesses(column) for column in occasion.lifts}

    def remark(place: int) -> Reason | None:
        lifts = {column: lift[place] for column, lift in occasion.lifts.items() if witnesses[column][place] in SUBJECTS}
        column = max(lifts, key=lifts.__getitem__, default=None)
        if column is None or lifts[column] < MATTERS:
            return _common_sense(occasion, place)
        word = WORDS[column][np.broadcast_to(occasion.words[column], len(occasion.places))[place]]
        phrase = PHRASES.get(word, PHRASES[column]).format(word.title() if column == "weekday" else word)
        return Reason(kind=column, text=f"{SUBJECTS[witnesses[column][place]]} {phrase}")

    return list(map(remark, places))


def _common_sense(occasion: Occasion, place: int) -> Reason | None:
    weather, outdoor = occasion.situation.weather, occasion.places.outdoor
    if weather not in OUTDOORS or np.isnan(outdoor[place]):
        return None
    lift, others = occasion.lifts["weather"], outdoor == 1 - outdoor[place]
    suits = (OUTDOORS[weather] > 1) == outdoor[place]
    if not (suits and others.any() and lift[place] - lift[others].mean() >= MATTERS):
        return None
    return Reason(kind="weather", text=f"{'outdoors' if outdoor[place] else 'indoors'}, and it is {weather}")
