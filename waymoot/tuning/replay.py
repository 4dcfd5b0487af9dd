"""The replay: requests made from past data, whose right answers are known because their rows are held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from ontology.recommendation import Request, Situation
from waymoot.arrays import Indices
from waymoot.evidence import Evidence
from waymoot.evidence.eligibility import Choices
from waymoot.evidence.feedback import OPENED
from waymoot.tuning.holdout import NEVER, NO_ENTRIES, digest, latest, latest_interests, moves, shuffled, without
from waymoot.tuning.segments import Segment, segment_of
from waymoot.world.situation import worked_out

SHARES = (0.2, 0.1)
"""The share of a user's places that is held out, each for half of the users.

A fifth tests lasting taste. A tenth tests what comes next, from a history as fresh as a live request's.
"""
LATER = 0.2
"""Moves are drawn from this latest share of everyone's check-ins."""
REGULARS, NEWCOMERS, MOVES, INTERESTS = 2500, 900, 6000, 1500
"""The most cases of each kind."""
NEWCOMER_SHARE, RIVALS = 0.15, 30


@dataclass(frozen=True)
class Case:
    """One request of the replay, with the evidence that it is answered from."""

    evidence: Evidence
    request: Request
    truth: Indices
    """The held-out places that the user went on to like."""

    @cached_property
    def segment(self) -> Segment:
        return segment_of(self.evidence, self.request)

    @cached_property
    def choices(self) -> int:
        """How many places it could be answered with."""
        choices = Choices(self.evidence, self.request, self.situation)
        return int(choices.pass_filters(choices.area.chosen).sum())

    @cached_property
    def situation(self) -> Situation:
        return worked_out(self.request)

    @cached_property
    def key(self) -> str:
        """A hash of the request, history and answer. It is the same in every agent, and does not reveal the user."""
        history = self.evidence.history
        known = np.sort(history.place[history.of(self.evidence.user(self.request.user))])
        places = [[self.evidence.places.ids[place] for place in places] for places in (known, self.truth)]
        return digest(f"{self.request.model_dump_json()}{places}")


class Replay:
    """Cases of four kinds, all made from the evidence `whole`.

    Most users are asked for their latest places. Some are first cut down to a newcomer's history. Moves ask, at one
    check-in, for the next. And those who give feedback are asked for what they saved or opened last.
    """

    def __init__(self, whole: Evidence) -> None:
        self.whole = whole
        self.history = history = whole.history
        users = shuffled(whole, np.flatnonzero(history.sizes > 1))
        count = min(NEWCOMERS, int(NEWCOMER_SHARE * len(users)))
        self.newcomers, self.others = users[:count], users[count:]
        hashes = np.array([int(digest(user), 16) % 6 for user in whole.users], dtype=int)[history.user]
        # A newcomer keeps 0 to 2 places, and is asked for the latter half of theirs.
        is_new, kept, half = np.isin(history.user, self.newcomers), hashes % 3, history.sizes[history.user] // 2
        self.latest = np.where(is_new, history.age() < half, latest(history, np.take(SHARES, hashes % 2)))
        # Moves are asked before the latest fifth of everyone's check-ins. Otherwise other people's later visits would
        # give away which places were about to open or to catch on.
        times = np.sort(whole.rows["checkins"]["time"].dropna().to_numpy())
        self.since = times[int(len(times) * (1 - LATER))] if len(times) else NEVER
        self.moves = moves(whole, history.first_time >= self.since, MOVES)
        self.held = self.latest | (is_new & (history.age() >= half + kept))
        self.held[[entry for _, entry in self.moves]] = True
        self.interests = latest_interests(whole, SHARES[0], INTERESTS)

    @cached_property
    def evidence(self) -> Evidence:
        """The evidence without the held-out entries."""
        return without(self.whole, self.held, of_feedback=np.concatenate([NO_ENTRIES, *self.interests.values()]))

    @cached_property
    def earlier(self) -> Evidence:
        """The evidence for moves, which also ends before the first of them."""
        return without(self.whole, self.held, self.since)

    @cached_property
    def cases(self) -> list[Case]:
        history = self.history
        wanted = self.latest & (history.preference == 1) & self.evidence.offered[history.place]

        def asked(users: list[int]) -> Iterator[Case]:
            for user in users:
                if len(truth := history.place[history.of(user)][wanted[history.of(user)]]):
                    yield Case(self.evidence, Request(user=self.whole.user_ids[user]), truth)

        on_the_move = (Case(self.earlier, request, history.place[[entry]]) for request, entry in self.moves)
        return [*asked(self.newcomers), *islice(asked(self.others), REGULARS), *on_the_move, *self._of_interest()]

    def _of_interest(self) -> Iterator[Case]:
        """The right answers are a user's held-out saves or, if there are none, their opens.

        People act only on what they were offered, so among all places a tuning would learn to offer the same again.
        The candidates are therefore the held-out places, and a sample of those that others acted on.
        """
        feedback, history = self.whole.feedback, self.history
        for user, entries in self.interests.items():
            random = np.random.default_rng(int(digest(self.whole.user_ids[user]), 16))
            places, interest = feedback.place[entries], feedback.interest[entries]
            known = np.append(history.place[history.of(user)], feedback.place[feedback.starts[user] : entries[0]])
            choices = np.setdiff1d(np.append(places, random.choice(feedback.place, RIVALS)), known)
            truth = np.intersect1d(places[interest == max(interest.max(), OPENED)], choices)
            if len(truth := truth[self.evidence.offered[truth]]):
                request = Request(user=self.whole.user_ids[user], candidates=self.whole.places.named(choices).tolist())
                yield Case(self.evidence, request, truth)
