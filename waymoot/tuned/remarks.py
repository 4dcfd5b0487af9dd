"""Remarks: reasons that say how the weather, mood or time favoured a place."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import DECIMALS, Indices
from waymoot.evidence.kind_hours import BEST
from waymoot.evidence.lifts import BY_CATEGORY, BY_PLACE, OUTDOORS, WORDS
from waymoot.kinds.table import Kind
from waymoot.proposer import Query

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
SUBJECTS = {
    BY_PLACE: ("place", "people tend to come here"),
    BY_CATEGORY: ("category", "people tend to choose such places"),
}


def remarks(query: Query, places: Indices) -> list[Reason | None]:
    """For each place, a remark on its strongest confirmed lift, or else on what common sense says."""
    lifts = query.lifts
    if not (words := lifts.words(places)):
        return [None] * len(places)
    all_logs, confirmed = lifts.logs(places), lifts.confirmations(places)

    def remark(number: int, otherwise: Reason | None) -> Reason | None:
        logs = {column: lift[number] for column, lift in all_logs.items() if confirmed[column][number] in SUBJECTS}
        column = max(logs, key=logs.__getitem__, default=None)
        if column is None or logs[column] < WORTH_SAYING:
            return otherwise
        word = WORDS[column][np.broadcast_to(words[column], len(places))[number]]
        phrase = PHRASES.get(word, PHRASES[column]).format(word.title() if column == "weekday" else word)
        about, subject = SUBJECTS[confirmed[column][number]]
        return Reason(kind=column, text=f"{subject} {phrase}", values={column: str(word), "about": about})

    return list(map(remark, range(len(places)), _common_sense(query, places)))


def _common_sense(query: Query, places: Indices) -> list[Reason | None]:
    """Say that a place is probably closed, or else that it suits the weather, the mood or the hour."""
    catalogue, situation, sense = query.evidence.places, query.situation, query.common_sense
    none = np.zeros(len(places))
    moods = sense.suits_the_mood(places) if situation.mood else none
    hours = sense.hour_fit(places, in_full=True).round(DECIMALS) if situation.local_time else none
    doubts = sense.out_of_hours(places) & ~catalogue.hours.are_told(places) if situation.local_time else none

    def remark(kind: Kind, weather: Reason | None, mood: float, hour: float, is_in_doubt: float) -> Reason | None:
        if kind.name and is_in_doubt:
            return Reason(kind="hours", text="its hours are unknown, and few go to such a place at this time")
        if weather:
            return weather
        noun, values = kind.noun[:200], {"category": kind.name[:200]}
        if mood == 1:
            text = f"{noun} suits someone who feels {situation.mood}"
            return Reason(kind="mood", text=text, values=values | {"mood": str(situation.mood)})
        is_good = kind.name and hour >= BEST
        return Reason(kind="daytime", text=f"a good time for {noun}", values=values) if is_good else None

    return list(map(remark, map(catalogue.place_kinds.main, places), _weather(query, places), moods, hours, doubts))


def _weather(query: Query, places: Indices) -> list[Reason | None]:
    """Say that a place is indoors or outdoors, if that suits the weather and its lift is above the area's others."""
    weather, outdoor = query.situation.weather, query.evidence.places.outdoor
    if weather not in OUTDOORS or not (suits := outdoor[places] == (is_fine := OUTDOORS[weather] > 1)).any():
        return [None] * len(places)
    others = query.area.places((query.area.pick(outdoor) == (not is_fine)).nonzero()[0])
    usual = query.lifts.logs(others)["weather"].mean() if len(others) else np.inf
    where = "outdoors" if is_fine else "indoors"
    reason = Reason(kind="weather", text=f"{where}, and it is {weather}", values={"where": where, "weather": weather})
    return [reason if says else None for says in suits & (query.lifts.logs(places)["weather"] - usual >= WORTH_SAYING)]
