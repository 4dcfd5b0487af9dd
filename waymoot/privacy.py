"""Check-ins are private: strangers' count in a reason, or in FrAg's ballot, only where enough of them agree."""

from typing import Any

CROWD = 3


def discreetly(raters: Any, checked_in: Any) -> Any:
    """A count of strangers, or an array of them, in which those who only checked in show where three agree."""
    return raters + checked_in * (checked_in >= CROWD)
