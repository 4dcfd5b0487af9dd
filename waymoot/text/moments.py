"""The time that words such as "tonight" or "lunch on Saturday" stand for."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from waymoot.text.phrases import Phrase
from waymoot.world.clock import WEEKDAYS

DAY_STARTS = 5
"""Before this hour, "tomorrow" is later the same day."""
ANY_TIME = 12


def is_about_time(phrase: Phrase) -> bool:
    return "day" in phrase.sets or bool(phrase.wish and phrase.wish.hours)


def moment_for(clock: datetime, phrases: Sequence[Phrase]) -> datetime | None:
    """The next time, by the asker's clock, that the phrases are about. None if that is now.

    It is an hour into their span, when the places for it have opened.
    """
    hours, day = _hours(phrases), next((phrase.sets["day"] for phrase in phrases if "day" in phrase.sets), None)
    if day in (None, WEEKDAYS[clock.weekday()]) and (not hours or clock.hour in hours):
        return None
    hour = hours[min(1, len(hours) - 1)] if hours else ANY_TIME
    moment = clock.replace(hour=hour, minute=0, second=0, microsecond=0, tzinfo=None)
    if day == "tomorrow":
        return moment + timedelta(days=clock.hour >= DAY_STARTS)
    coming = (moment + timedelta(days=days) for days in range(hour < clock.hour, 8))
    return next(each for each in coming if day in (None, WEEKDAYS[each.weekday()]))


def _hours(phrases: Sequence[Phrase]) -> list[int]:
    """Those of a clock time, or else of a meal, narrowed by the other spans where they overlap."""
    wishes = [phrase.wish for phrase in phrases if phrase.wish and phrase.wish.hours]
    hours: list[int] = []
    for wish in sorted(wishes, key=lambda wish: (len(wish.hours) > 1, not wish.filter)):
        hours = [hour for hour in hours if hour in wish.hours] or hours or list(wish.hours)
    return hours
