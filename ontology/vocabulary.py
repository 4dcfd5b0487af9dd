"""The words for a situation, feedback and so on. They are accepted in any letter case, and so are their synonyms."""

import re
from enum import StrEnum
from typing import Self

SYNONYMS = {
    "sunny": ("sun", "sunshine", "shine", "clear", "clear sky", "fair"),
    "cloudy": ("cloud", "clouds", "overcast", "partly cloudy"),
    "rainy": ("rain", "raining", "drizzle", "shower", "showers", "wet"),
    "stormy": ("storm", "thunder", "thunderstorm"),
    "snowy": ("snow", "snowing", "sleet"),
    "cold": ("chilly", "freezing"),
    "foggy": ("fog", "mist", "misty", "haze", "hazy"),
    "humid": ("muggy",),
    "moderate": ("mild", "medium"),
    "normal": ("natural", "neutral", "calm", "relaxed"),
    "happy": ("cheerful", "glad", "joyful"),
    "nervous": ("stressed", "tense"),
    "upset": ("sad", "angry", "unhappy"),
    "excited": ("active", "energetic"),
    "tired": ("lazy", "sleepy", "exhausted"),
    "worried": ("anxious",),
    "light": ("low", "quiet"),
    "heavy": ("high", "busy", "congested"),
    "autumn": ("fall",),
    "morning": ("dawn",),
    "noon": ("midday", "lunchtime"),
    "evening": ("dusk",),
    "night": ("midnight", "nighttime", "night time"),
    "dismiss": ("dismissed", "dismissal", "hide", "hidden", "not interested"),
    "save": ("saved", "bookmark", "bookmarked", "favourite", "favourited", "favorite", "favorited"),
    "open": ("opened", "view", "viewed", "click", "clicked", "tap", "tapped"),
}


class Word(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        text = " ".join(re.split(r"[\s_-]+", str(value).strip().casefold()))
        return next((word for word in cls if text == word or text in SYNONYMS.get(word, ())), None)


class Weather(Word):
    SUNNY = "sunny"
    CLOUDY = "cloudy"
    RAINY = "rainy"
    STORMY = "stormy"
    SNOWY = "snowy"
    COLD = "cold"
    FOGGY = "foggy"
    HUMID = "humid"
    MODERATE = "moderate"


class Mood(Word):
    NORMAL = "normal"
    HAPPY = "happy"
    NERVOUS = "nervous"
    UPSET = "upset"
    EXCITED = "excited"
    TIRED = "tired"
    WORRIED = "worried"


class Traffic(Word):
    LIGHT = "light"
    MODERATE = "moderate"
    HEAVY = "heavy"


class Season(Word):
    SPRING = "spring"
    SUMMER = "summer"
    AUTUMN = "autumn"
    WINTER = "winter"


class Daytime(Word):
    MORNING = "morning"
    NOON = "noon"
    AFTERNOON = "afternoon"
    EVENING = "evening"
    NIGHT = "night"


class Weekday(Word):
    MONDAY = "monday"
    TUESDAY = "tuesday"
    WEDNESDAY = "wednesday"
    THURSDAY = "thursday"
    FRIDAY = "friday"
    SATURDAY = "saturday"
    SUNDAY = "sunday"


class FeedbackKind(Word):
    DISMISS = "dismiss"
    SAVE = "save"
    OPEN = "open"


VOCABULARY: dict[str, type[Word]] = {
    "weather": Weather,
    "mood": Mood,
    "traffic": Traffic,
    "season": Season,
    "daytime": Daytime,
}
"""The words that a visit is recorded with, by column."""
