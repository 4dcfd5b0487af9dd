"""Dividing the rows into what a recommender may see and what it must find."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from ontology.errors import WaymootError
from ontology.fields import LIKED
from ontology.recommendation import Request
from waymoot.arrays import Indices, Mask
from waymoot.evaluation import feedback
from waymoot.evidence import Evidence
from waymoot.evidence.history import History
from waymoot.tables import Tables
from waymoot.tuning.holdout import latest, moves, shuffled, without

HELD_OUT = 0.2
NEWCOMER_SIZES = (0, 2)
NEWCOMER_SHARE = 0.2


@dataclass(frozen=True)
class Trial:
    """One request, with its right answers."""

    request: Request
    relevant: frozenset[str]
    """Held-out places that the user checked in at, or gave 3.5 stars or more."""
    stars: Mapping[str, float]

    @property
    def user(self) -> str:
        return self.request.user or ""


@dataclass(frozen=True)
class Split:
    train: Evidence
    trials: list[Trial]

    @property
    def on_offer(self) -> set[str]:
        """The places that its requests rank."""
        return set(self.trials[0].request.candidates or compress(self.train.places.ids, self.train.offered))


@dataclass(frozen=True)
class HoldOut:
    """Which history entries of `whole` are held out. Each method makes trials of them in its own way.

    All of a user's rows for a place are held out together, so that none gives it away. That includes feedback.
    """

    whole: Evidence
    held: Mask
    in_time: bool = False
    """Whether each user's latest entries are held out, so that their later feedback must be too."""

    def split(self, users: int, seed: int) -> Split:
        """Each trial asks for all held-out places of one user."""
        history = self.whole.history
        asked = shuffled(self.whole, np.unique(history.user[self.held]), seed)[:users]
        return self._checked(self._train(self.held), map(self._trial, asked))

    def newcomers(self, users: int, seed: int) -> Split:
        """Up to a fifth of the users keep no place, or only their latest two. Their friends and trust stay.

        They keep no feedback.
        """
        history = self.whole.history
        asked = shuffled(self.whole, np.unique(history.user[self.held]), seed)
        asked = asked[: min(users, max(1, int(NEWCOMER_SHARE * len(asked))))]
        dropped = self.held.copy()
        for user, size in zip(asked, np.resize(NEWCOMER_SIZES, len(asked)), strict=True):
            known = history.starts[user] + np.flatnonzero(~self.held[history.of(user)])
            dropped[known[::-1][size:]] = True
        theirs = np.isin(self.whole.column("feedback", "user"), asked)
        return self._checked(self._train(dropped, theirs), map(self._trial, asked))

    def among_held_places(self, users: int, seed: int) -> Split:
        """Each trial ranks just the places that are held out."""
        split, places = self.split(users, seed), np.unique(self.whole.history.place[self.held])
        only = {"candidates": self.whole.places.named(places).tolist()}
        return Split(
            split.train, [replace(t, request=t.request.model_copy(update=only), stars={}) for t in split.trials]
        )

    def positions(self, users: int, seed: int) -> Split:
        """Each trial is asked at a check-in, for the new place that came next within six hours."""
        ids, places = self.whole.places.ids, self.whole.history.place
        found = moves(self.whole, self.held, users, seed)
        trials = [Trial(request, frozenset([ids[places[entry]]]), {}) for request, entry in found]
        if not trials:
            raise WaymootError(
                "--positions needs check-ins with times, at places with coordinates, within hours of each other"
            )
        return Split(self._train(self.held), trials)

    def single_rows(self, users: int, seed: int, give: bool) -> Split:
        """Each trial asks for one held-out place, with the time, weather and mood of its first row, or without.

        Opening hours are off, so that what is measured is the ranking.
        """
        history, ids = self.whole.history, self.whole.users.to_numpy()
        rows = pd.concat([self.whole.rows["ratings"], self.whole.rows["checkins"]], ignore_index=True)
        rows = rows.iloc[history.events.index][["user", "place", "time", "weather", "mood"]]
        wanted = (self.held & ~(history.stars < LIKED))[history.entry_of_event]
        rows = rows[wanted].dropna(subset=["time", "weather", "mood"], how="all").drop_duplicates(["user", "place"])
        if rows.empty:
            raise WaymootError("--context needs held-out ratings or check-ins with a time, a weather or a mood")
        rows = rows.sample(min(users, len(rows)), random_state=seed).assign(time=rows["time"].dt.tz_localize("UTC"))
        trials = []
        for user, place, when, weather, mood in rows.astype(object).where(rows.notna(), None).itertuples(index=False):
            context = {"when": when and when.to_pydatetime(), "weather": weather, "mood": mood} if give else {}
            request = Request(user=ids[user], open_now=False, **context)
            trials.append(Trial(request, frozenset([self.whole.places.ids[place]]), {}))
        return Split(self._train(self.held), trials)

    def _train(self, entries: Mask, more_feedback: Mask | bool = False) -> Evidence:
        """The evidence without some entries, and without the feedback that would give them away."""
        later = feedback.since(self.whole, self.held) & self.in_time
        return without(feedback.dropping(self.whole, later | more_feedback), entries)

    def _trial(self, user: int) -> Trial:
        history = self.whole.history
        entries = history.starts[user] + np.flatnonzero(self.held[history.of(user)])
        stars = {self.whole.places.ids[history.place[entry]]: float(history.stars[entry]) for entry in entries}
        relevant = frozenset(place for place, value in stars.items() if not value < LIKED)
        rated = {place: value for place, value in stars.items() if not np.isnan(value)}
        return Trial(Request(user=self.whole.users[user]), relevant, rated)

    @staticmethod
    def _checked(train: Evidence, trials: Iterable[Trial]) -> Split:
        split = Split(train, list(trials))
        if not split.trials:
            raise WaymootError("there is nothing to hold out; import ratings or check-ins of two places a user or more")
        return split


def by_time(whole: Evidence) -> HoldOut:
    """Hold out each user's latest fifth. Rows without times go by their order."""
    return HoldOut(whole, latest(whole.history, HELD_OUT), in_time=True)


def at_random(whole: Evidence, seed: int) -> HoldOut:
    """Hold out a random fifth of each user's places."""
    history = whole.history
    return HoldOut(whole, latest(history, HELD_OUT)[_shuffle(history, seed)])


def new_places(whole: Evidence, seed: int) -> HoldOut:
    """Hold out every row of a random fifth of the listed places, so that only their descriptions are known."""
    if not len(listed := np.flatnonzero(whole.offered & whole.places.listed & ~whole.places.private)):
        raise WaymootError("--new-places needs a table of places, since it leaves some without any other row")
    chosen = np.random.default_rng(seed).permutation(listed)[: max(int(HELD_OUT * len(listed)), 1)]
    unheard_of = feedback.dropping(whole, np.isin(whole.column("feedback", "place"), chosen))
    return HoldOut(unheard_of, np.isin(whole.history.place, chosen))


def folds(whole: Evidence, count: int, seed: int) -> Iterator[HoldOut]:
    """Each user's places are dealt out in turn, so every one is held out once."""
    fold = _shuffle(whole.history, seed) % count
    return (HoldOut(whole, fold == number) for number in range(count))


def fifteen_and_five(whole: Evidence) -> HoldOut:
    """ica-fcm's split: of each user who has been to 20 places, the latest 20, with 15 to train and 5 to test."""
    history = whole.history
    if not (history.sizes >= 20).any():
        raise WaymootError("ica-fcm's split needs users who have been to 20 places, and there is none")
    recent = without(whole, history.age() >= 20)
    history = recent.history
    return HoldOut(recent, (history.sizes[history.user] == 20) & (history.age() < 5), in_time=True)


def given(train: Tables, test: Tables) -> HoldOut:
    """Hold out the rows of `test`. A pair of user and place that both have is held out, with the test's rating."""

    names = ("ratings", "checkins")
    pairs = {pair for name in names for pair in zip(test[name]["user"], test[name]["place"], strict=True)}
    tables = dict(train)
    for name in names:
        kept = train[name].loc[
            [pair not in pairs for pair in zip(train[name]["user"], train[name]["place"], strict=True)]
        ]
        later = test[name].assign(seq=test[name]["seq"] + 1 + train[name]["seq"].to_numpy().max(initial=0))
        tables[name] = pd.concat([kept, later], ignore_index=True)
    whole = Evidence.of(tables)
    history, users, places = whole.history, whole.users.to_numpy(), whole.places.ids
    held = [(users[user], places[place]) in pairs for user, place in zip(history.user, history.place, strict=True)]
    return HoldOut(whole, np.array(held, dtype=bool))


def _shuffle(history: History, seed: int) -> Indices:
    """A permutation of the entries that keeps each within its user's."""
    return np.lexsort((np.random.default_rng(seed).random(len(history.user)), history.user))
