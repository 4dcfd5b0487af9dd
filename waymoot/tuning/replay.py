"""The past, asked again: requests whose right answers are known because their rows are held out."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from ontology.recommendation import Request, Situation
from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence, row
from waymoot.evidence.eligibility import eligible, in_reach
from waymoot.evidence.history import History
from waymoot.world.situation import worked_out

SHARES = (0.2, 0.1)
"""A fifth of a user's places is held out, which asks for lasting taste. Half of the users have a tenth held out,
which asks what comes next, from a history as fresh as a live request's."""
LATER = 0.2
FEW = 4
"""Up to this many places, a user's history is thin."""
REGULARS, NEWCOMERS, MOVES = 2500, 900, 6000
NEWCOMER_SHARE = 0.15
NEVER = np.datetime64("NaT")
SAME_OUTING = np.timedelta64(6, "h")


def segment(evidence: Evidence, request: Request) -> str:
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
    def segment(self) -> str:
        return segment(self.evidence, self.request)

    @cached_property
    def choices(self) -> int:
        """How many places it could be answered with."""
        allowed = eligible(self.evidence, self.request, self.situation)
        return int(in_reach(self.evidence, self.request, allowed).sum())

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


def without(evidence: Evidence, entries: Mask, since: np.datetime64 = NEVER) -> Evidence:
    """The evidence less all rows of some entries of its history, and everyone's rows from some time on."""
    history = evidence.derive(History)
    dropped = np.zeros(len(history.events), dtype=bool)
    dropped[history.events.index] = entries[history.entry_of_event] | (history.events["time"].to_numpy() >= since)
    ratings, checkins = np.split(dropped, [len(evidence.rows["ratings"])])
    rows = {"ratings": evidence.rows["ratings"][~ratings], "checkins": evidence.rows["checkins"][~checkins]}
    return Evidence(evidence.version, evidence.users, evidence.places, evidence.rows | rows)


def latest(history: History, share: float | Floats) -> Mask:
    """Each user's latest places: that share of them, and at least one of two or more."""
    sizes = history.sizes[history.user]
    return history.age < np.maximum(np.floor(sizes * share + 1e-9), sizes > 1)


def moves(evidence: Evidence, held: Mask, count: int, seed: int = 0) -> list[tuple[Request, int]]:
    """A sample of those entries that a user reached from another place within one outing, each with its request."""
    history, places = evidence.derive(History), evidence.places
    events = history.events.assign(entry=history.entry_of_event)
    events = events[events["table"] == 1]
    events = events.assign(first=~events["entry"].duplicated()).dropna(subset="time")
    before = events.groupby("user")[["place", "time"]].shift()
    entry = events["entry"].to_numpy()
    is_move = (
        events["first"] & (events["time"] - before["time"] <= SAME_OUTING) & held[entry] & (history.liking[entry] == 1)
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


class Replay:
    """Users are asked as they are, for their latest places; some as newcomers; and some on the move."""

    def __init__(self, whole: Evidence) -> None:
        self.whole = whole
        self.history = history = whole.derive(History)
        users = shuffled(whole, np.flatnonzero(history.sizes > 1))
        count = min(NEWCOMERS, int(NEWCOMER_SHARE * len(users)))
        self.newcomers, self.others = users[:count], users[count:]
        lots = np.array([int(digest(user), 16) % 6 for user in whole.users], dtype=int)[history.user]
        # A newcomer keeps 0 to 2 places, and is asked for the latter half of theirs.
        is_new, kept, half = np.isin(history.user, self.newcomers), lots % 3, history.sizes[history.user] // 2
        self.latest = np.where(is_new, history.age < half, latest(history, np.take(SHARES, lots % 2)))
        # Moves are asked before the latest fifth of everyone's check-ins. Otherwise other people's later visits would
        # give away which places were about to open or to catch on.
        times = np.sort(whole.rows["checkins"]["time"].dropna().to_numpy())
        self.since = times[int(len(times) * (1 - LATER))] if len(times) else NEVER
        self.moves = moves(whole, history.first_time >= self.since, MOVES)
        self.held = self.latest | (is_new & (history.age >= half + kept))
        self.held[[entry for _, entry in self.moves]] = True

    @cached_property
    def evidence(self) -> Evidence:
        return without(self.whole, self.held)

    @cached_property
    def earlier(self) -> Evidence:
        """What moves are asked from."""
        return without(self.whole, self.held, self.since)

    @cached_property
    def cases(self) -> list[Case]:
        history, ids = self.history, self.whole.users.to_numpy()
        wanted = self.latest & (history.liking == 1) & self.evidence.offered[history.place]

        def asked(users: list[int]) -> Iterator[Case]:
            for user in users:
                if len(truth := history.place[history.of(user)][wanted[history.of(user)]]):
                    yield Case(self.evidence, Request(user=ids[user]), truth)

        on_the_move = (Case(self.earlier, request, history.place[[entry]]) for request, entry in self.moves)
        return [*asked(self.newcomers), *islice(asked(self.others), REGULARS), *on_the_move]
