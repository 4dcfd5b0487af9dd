"""Remarks: reasons that say how the weather, mood or time favoured a place."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.evidence.lifts import BY_CATEGORY, BY_PLACE, OUTDOORS, WORDS, ContextLifts

WORTH_SAYING = np.log(1.3)
"""The least log lift that gets a remark."""
PHRASES = {
    "weather": "when it is {}",
    "mood": "when they feel {}",
    "daytime": "in the {}",
    "noon": "around noon",
    "night": "at night",
    "weekday": "on {}s",
    "season": "in {}",
}
SUBJECTS = {BY_PLACE: "people tend to come here", BY_CATEGORY: "people tend to choose such places"}


def remarks(lifts: ContextLifts, places: Indices) -> list[Reason | None]:
    """For each place, a remark on its strongest confirmed lift, or else on being indoors or outdoors."""
    if not lifts.logs:
        return [None] * len(places)
    confirmed = {column: lifts.confirmation(column) for column in lifts.logs}

    def remark(place: int) -> Reason | None:
        logs = {column: lift[place] for column, lift in lifts.logs.items() if confirmed[column][place] in SUBJECTS}
        column = max(logs, key=logs.__getitem__, default=None)
        if column is None or logs[column] < WORTH_SAYING:
            return _common_sense(lifts, place)
        word = WORDS[column][np.broadcast_to(lifts.words[column], len(lifts.places))[place]]
        phrase = PHRASES.get(word, PHRASES[column]).format(word.title() if column == "weekday" else word)
        return Reason(kind=column, text=f"{SUBJECTS[confirmed[column][place]]} {phrase}")

    return list(map(remark, places))


def _common_sense(lifts: ContextLifts, place: int) -> Reason | None:
    """Say that the place is indoors or outdoors, if that suits the weather and its lift shows it."""
    weather, outdoor = lifts.situation.weather, lifts.places.outdoor
    if weather not in OUTDOORS or np.isnan(outdoor[place]):
        return None
    lift, others = lifts.logs["weather"], outdoor == 1 - outdoor[place]
    suits = (OUTDOORS[weather] > 1) == outdoor[place]
    if not (suits and others.any() and lift[place] - lift[others].mean() >= WORTH_SAYING):
        return None
    return Reason(kind="weather", text=f"{'outdoors' if outdoor[place] else 'indoors'}, and it is {weather}")
