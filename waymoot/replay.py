"""The past, asked again: requests whose right answers are known because their rows are held out."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property

import numpy as np
import pandas as pd

from ontology.recommendation import Request, Situation
from waymoot.arrays import Indices, Mask
from waymoot.evidence import Evidence, row
from waymoot.history import History
from waymoot.situation import worked_out

HELD_OUT = 0.2
FEW = 4
"""Up to this many places, a user's history is thin."""
WARM_CASES, COLD_CASES, MOVES = 1500, 1200, 1500
COLD_SHARE = 0.3
COLD_SIZES = (0, 1, 0, 2)
SAME_OUTING = np.timedelta64(6, "h")


def footing(evidence: Evidence, request: Request) -> str:
    """The situation for which weights are learned: how much history there is, and whether there is a position."""
    places = len(row(evidence.visits, evidence.user(request.user))[0])
    if request.at:
        return "known, positioned" if places else "new, positioned"
    return "regular" if places > FEW else "thin" if places else "new"


@dataclass(frozen=True)
class Case:
    evidence: Evidence
    request: Request
    truth: Indices
    """The held-out places that the user went on to like."""

    @cached_property
    def footing(self) -> str:
        return footing(self.evidence, self.request)

    @cached_property
    def situation(self) -> Situation:
        return worked_out(self.request)

    @cached_property
    def key(self) -> str:
        """The same in every agent that replays this case, and it tells nobody who the user is."""
        known = row(self.evidence.visits, self.evidence.user(self.request.user))[0]
        places = [[self.evidence.places.ids[place] for place in places] for places in (known, self.truth)]
        return digest(f"{self.request.model_dump_json()}{places}")


def digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=8).hexdigest()


def shuffled(evidence: Evidence, users: Iterable[int], seed: int | None = None) -> list[int]:
    """In an order that goes by id alone, so that a sample hardly changes when a user comes or goes."""
    ids = evidence.users.to_numpy()
    return sorted(users, key=lambda user: digest(f"{seed} {ids[user]}"))


def without(evidence: Evidence, entries: Mask) -> Evidence:
    """The evidence less all rows of some entries of its history."""
    history = evidence.derive(History)
    dropped = np.zeros(len(history.events), dtype=bool)
    dropped[history.events.index] = entries[history.entry_of_event]
    ratings, checkins = np.split(dropped, [len(evidence.rows["ratings"])])
    rows = {"ratings": evidence.rows["ratings"][~ratings], "checkins": evidence.rows["checkins"][~checkins]}
    return Evidence(evidence.version, evidence.users, evidence.places, evidence.rows | rows)


def latest(history: History, share: float) -> Mask:
    """Each user's latest places: that share of them, and at least one of two or more."""
    sizes = history.sizes[history.user]
    return history.age < np.maximum(np.floor(sizes * share + 1e-9), sizes > 1)


def moves(evidence: Evidence, held: Mask, count: int, seed: int = 0) -> list[tuple[Request, int]]:
    """A sample of the held-out places that a user reached from another within one outing, each with its request."""
    history, places = evidence.derive(History), evidence.places
    events = history.events.assign(entry=history.entry_of_event)
    events = events.assign(first=~events["entry"].duplicated())
    events = events[events["time"].notna() & (events["table"] == 1)]
    before = events.groupby("user")[["place", "time"]].shift()
    entry = events["entry"].to_numpy()
    is_move = (
        events["first"] & (events["time"] - before["time"] <= SAME_OUTING) & held[entry] & (history.liking[entry] == 1)
    )
    found = pd.concat([events[["user", "place"]], before.set_axis(["start", "when"], axis=1)], axis=1)[is_move]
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
                exclude=[places.ids[start]],
            ),
            place,
        )
        for user, place, start, when in found.iloc[np.argsort(order)[:count]].itertuples(index=False)
    ]


class Replay:
    """Holds out each user's latest fifth. A sample is asked as they are, cut to 0 to 2 places, and on the move."""

    def __init__(self, whole: Evidence) -> None:
        self.whole = whole
        self.history = whole.derive(History)
        self.held = latest(self.history, HELD_OUT)

    @cached_property
    def evidence(self) -> Evidence:
        return without(self.whole, self.held)

    @cached_property
    def cases(self) -> list[Case]:
        history, ids = self.history, self.whole.users.to_numpy()
        wanted = self.held & (history.liking == 1) & self.evidence.offered[history.place]
        users = shuffled(self.whole, np.unique(history.user[wanted]))
        cut = users[::-1][: min(COLD_CASES, int(COLD_SHARE * len(users)))]
        kept = np.full(len(ids), np.inf)
        kept[cut] = np.resize(COLD_SIZES, len(cut))
        newest_first = history.age - np.bincount(history.user, self.held, len(ids))[history.user]
        cold = without(self.whole, self.held | (newest_first >= kept[history.user]))

        def asked(evidence: Evidence, user: int) -> Case:
            return Case(evidence, Request(user=ids[user]), history.place[history.of(user)][wanted[history.of(user)]])

        on_the_move = moves(self.whole, wanted, 2 * MOVES)
        newcomers = set(ids[kept == 0])
        return [
            *(asked(self.evidence, user) for user in users[:WARM_CASES]),
            *(asked(cold, user) for user in cut),
            *(Case(self.evidence, request, np.array([place])) for request, place in on_the_move[:MOVES]),
            *(Case(cold, request, np.array([place])) for request, place in on_the_move if request.user in newcomers),
        ]
