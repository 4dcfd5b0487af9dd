"""Choosing rows to hold out, and taking them out of the evidence. The replay and `evaluate` both use it."""

import hashlib
from collections.abc import Iterable
from datetime import UTC

import numpy as np
import pandas as pd

from ontology.recommendation import MAX_K, Request
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence
from waymoot.evidence.chronology import SAME_OUTING
from waymoot.evidence.history import History

NEVER = np.datetime64("NaT")
NO_ENTRIES = np.zeros(0, dtype=int)


def digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=8).hexdigest()


def shuffled(evidence: Evidence, users: Iterable[int], seed: int | None = None) -> list[int]:
    """The users, sorted by a hash of their ids, so that a sample hardly changes when a user comes or goes."""
    ids = evidence.users.to_numpy()
    return sorted(users, key=lambda user: digest(f"{seed} {ids[user]}"))


def without(
    evidence: Evidence, entries: Mask, since: np.datetime64 = NEVER, of_feedback: Indices = NO_ENTRIES
) -> Evidence:
    """A copy of the evidence without the rows of some history entries, and without anyone's rows from `since` on.

    Those users' feedback on those places goes too, as do some entries of the feedback.
    """
    history, feedback, told = evidence.history, evidence.feedback, evidence.rows["feedback"]
    dropped = np.zeros(len(history.events), dtype=bool)
    dropped[history.events.index] = entries[history.entry_of_event] | (history.events["time"].to_numpy() >= since)
    ratings, checkins = np.split(dropped, [len(evidence.rows["ratings"])])
    rows = {"ratings": evidence.rows["ratings"][~ratings], "checkins": evidence.rows["checkins"][~checkins]}
    users = np.append(history.user[entries], feedback.user[of_feedback])
    places = np.append(history.place[entries], feedback.place[of_feedback])
    is_held = np.isin(_pairs(told["user"].to_numpy(), told["place"].to_numpy()), _pairs(users, places))
    rows["feedback"] = told[~(is_held | (told["time"].to_numpy() >= since))]
    return Evidence(evidence.version, evidence.user_numbering, evidence.places, evidence.rows | rows)


def _pairs(users: Indices, places: Indices) -> Indices:
    return users.astype(np.int64) << 32 | places.astype(np.int64)


def latest(history: History, share: float | Floats) -> Mask:
    """Which entries are among the latest `share` of their user's. A user with two or more has at least one."""
    sizes = history.sizes[history.user]
    return history.age() < np.maximum(np.floor(sizes * share + 1e-9), sizes > 1)


def latest_interests(evidence: Evidence, share: float, count: int) -> dict[int, Indices]:
    """For a sample of the users with feedback on two places or more, the entries of its latest `share`."""
    sizes, ends = evidence.feedback.sizes, evidence.feedback.starts + evidence.feedback.sizes
    users = shuffled(evidence, np.flatnonzero(sizes > 1))[:count]
    return {user: np.arange(ends[user] - np.clip(int(sizes[user] * share), 1, MAX_K), ends[user]) for user in users}


def moves(evidence: Evidence, held: Mask, count: int, seed: int = 0) -> list[tuple[Request, int]]:
    """A sample of moves to held-out entries, each as a request and the entry that is its right answer.

    A move is a first check-in at a liked place, within one outing of the check-in before. The request is made at the
    place and time of that earlier one.
    """
    history, places = evidence.history, evidence.places
    events = history.events.assign(entry=history.entry_of_event)
    events = events[events["table"] == 1]
    events = events.assign(first=~events["entry"].duplicated()).dropna(subset="time")
    before = events.groupby("user")[["place", "time"]].shift()
    entry = events["entry"].to_numpy()
    is_move = (
        events["first"]
        & (events["time"] - before["time"] <= SAME_OUTING)
        & held[entry]
        & (history.preference[entry] == 1)
    )
    found = pd.concat([events[["user", "place", "entry"]], before.set_axis(["start", "when"], axis=1)], axis=1)[is_move]
    found = found.astype({"start": int})
    found = found[~np.isnan(places.lat[found["start"]])]
    ids = evidence.users.to_numpy()
    order = [
        digest(f"{seed} {ids[user]} {places.ids[place]}")
        for user, place in zip(found["user"], found["place"], strict=True)
    ]
    return [
        (
            Request(
                user=ids[user],
                at=(places.lat[start], places.lon[start]),
                when=when.to_pydatetime().replace(tzinfo=UTC),
                open_now=False,  # today's hours say nothing of that day
                exclude=[places.ids[start]],
            ),
            entry,
        )
        for user, _, entry, start, when in found.iloc[np.argsort(order)[:count]].itertuples(index=False)
    ]
