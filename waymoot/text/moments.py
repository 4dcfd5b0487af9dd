"""The time that words such as "tonight" or "tomorrow morning" stand for."""

from collections.abc import Sequence
from datetime import datetime, timedelta

DAY_STARTS = 5
"""Before this hour, "tomorrow" is later the same day."""
ANY_TIME = 12


def moment_for(clock: datetime, hours: Sequence[int], tomorrow: bool) -> datetime | None:
    """The next time, by the asker's clock, that is within some hours of the day. None if that is now.

    It is an hour into the span, when the places for it have opened.
    """
    if not tomorrow and (not hours or clock.hour in hours):
        return None
    hour = hours[min(1, len(hours) - 1)] if hours else ANY_TIME
    moment = clock.replace(hour=hour, minute=0, second=0, microsecond=0, tzinfo=None)
    is_next_day = clock.hour >= DAY_STARTS if tomorrow else hour < clock.hour
    return moment + timedelta(days=is_next_day)
