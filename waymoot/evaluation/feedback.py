"""Holding out more of the opens, saves and dismissals than those of the held-out pairs of user and place."""

import numpy as np
import pandas as pd

from waymoot.arrays import Mask
from waymoot.evidence import Evidence
from waymoot.evidence.chronology import SAME_OUTING


def since(whole: Evidence, entries: Mask) -> Mask:
    """Which rows of feedback come after their user set out for the first of some entries, an outing before it.

    As in a history, whatever has no time comes before all that has one.
    """
    history, feedback = whole.history, whole.rows["feedback"]
    starts = pd.Series(history.first_time[entries] - SAME_OUTING).fillna(pd.Timestamp(np.datetime64("0001", "us")))
    return (feedback["time"] >= starts.groupby(history.user[entries]).min().reindex(feedback["user"]).array).to_numpy()


def dropping(whole: Evidence, rows: Mask) -> Evidence:
    """The evidence without some rows of feedback."""
    if not rows.any():
        return whole
    kept = whole.rows | {"feedback": whole.rows["feedback"][~rows]}
    return Evidence(whole.version, whole.user_numbering, whole.places, kept)
