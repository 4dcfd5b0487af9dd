"""Mapping the classes that models see in pictures to the words of the vocabulary."""

from contextlib import suppress
from datetime import datetime
from statistics import multimode

from ontology.vocabulary import VOCABULARY, Daytime, Word
from waymoot.photos.exif import Photo
from waymoot.world.clock import DAYTIME_OF_HOUR, season_of, zone_at

COLUMNS = {"daylight": "daytime"} | {column: column for column in VOCABULARY}
"""The column of a check-in that each context fills in."""
DAY = (Daytime.MORNING, Daytime.NOON, Daytime.AFTERNOON)


def words_for(context: str, name: str) -> tuple[Word, ...]:
    """The words that a class may mean: none, one, or three for "day"."""
    if COLUMNS.get(context) == "daytime" and name.strip().casefold() in ("day", "daylight", "daytime"):
        return DAY
    with suppress(KeyError, ValueError):
        return (VOCABULARY[COLUMNS[context]](name),)
    return ()


def labels_of(photos: list[Photo], time: datetime) -> dict[str, str]:
    """For each column, what most of a visit's confidently classified photos show. A tie fills in nothing.

    The clock picks among the words for "day". A picture overrules the clock only if the clock's zone is not known.
    """
    at, zone_known = photos[0].at, any(photo.zone_known for photo in photos)
    local = time.astimezone(zone_at(*at))
    by_clock = {"daytime": DAYTIME_OF_HOUR[local.hour], "season": season_of(local.month, at[0] < 0)}
    labels = {}
    for context, column in COLUMNS.items():
        commonest = multimode(photo.classes[context] for photo in photos if context in photo.classes)
        words = words_for(context, commonest[0]) if len(commonest) == 1 else ()
        if by_clock.get(column) in words:
            labels[column] = by_clock[column].value
        elif len(words) == 1 and not (column in by_clock and zone_known):
            labels[column] = words[0].value
    return labels
