"""The words for a situation, taken in any letter case and with their obvious synonyms."""

from enum import StrEnum
from typing import Self

SYNONYMS = {
    "sunny": ("sun", "sunshine", "shine", "clear", "clear sky"),
    "cloudy": ("cloud", "clouds", "overcast", "partly cloudy"),
    "rainy": ("rain", "raining", "drizzle", "showers"),
    "stormy": ("storm", "thunder", "thunderstorm"),
    "snowy": ("snow", "snowing", "sleet"),
    "foggy": ("fog", "mist", "misty"),
    "moderate": ("mild", "medium"),
    "normal": ("natural", "neutral", "calm"),
    "upset": ("sad", "angry"),
    "excited": ("active",),
    "tired": ("lazy",),
    "light": ("low",),
    "heavy": ("high",),
    "autumn": ("fall",),
    "noon": ("midday",),
}


class Word(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        text = str(value).strip().casefold()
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


VOCABULARY: dict[str, type[Word]] = {
    "weather": Weather,
    "mood": Mood,
    "traffic": Traffic,
    "season": Season,
    "daytime": Daytime,
}
