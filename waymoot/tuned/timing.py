"""What timed check-ins show: when each place is visited, how recently, and how people move between places."""

from typing import Self

import numpy as np

from waymoot.arrays import Floats, Indices, Mask, among, ranges
from waymoot.evidence import Evidence
from waymoot.evidence.chronology import SAME_OUTING
from waymoot.evidence.grouped import AtPlaces, Columns
from waymoot.evidence.patch import ColumnOf, Patch, Patchable
from waymoot.evidence.privacy import CROWD, CROWD_AND_ASKER, PrivacyRule, may_link

PRIOR_VISITS = 4
RECENT_DAYS = {"this season": 60, "this week": 10}
"""The days in which a visit fades to 1/e."""
STRAY_DAYS = 30


def phases(seconds: Floats) -> Floats:
    """Cosine and sine of the time within a day, half a day and a week. UTC will do, as neighbours are compared."""
    angles = 2 * np.pi * seconds[:, None] / 86400 * (1, 2, 1 / 7)
    return np.hstack([np.cos(angles), np.sin(angles)])


class Outings(AtPlaces, Patchable):
    """The check-ins that have a time, by user and then by time. Use `evidence.derive`."""

    entry: Indices
    """Its entry in the history."""
    seconds: Floats
    weight: Floats
    """preference / sqrt(visits), so that no regular drowns out the rest."""
    stop: Indices
    stops: Indices
    """Its position in its outing, and how many check-ins that has."""
    moves_on: Mask
    """Whether the outing's next check-in is at another place."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(self._columns(evidence, evidence.column), *evidence.history.shape)

    def patched(self, evidence: Evidence, patch: Patch) -> Self:
        return self.replaced(patch.users, self._columns(evidence, patch.column), len(evidence.user_ids))

    def next_from(self, privacy: PrivacyRule, places: Indices, weights: Floats) -> Floats:
        """Over the area: the moves to each place from some places, each of which has a weight."""
        here, which = self.at_places(places)
        left, which = here[moves_on := self.moves_on[here]], which[moves_on]
        return self._support(
            privacy, left + 1, weights[which] * self._may_link(privacy, left, which) * self.weight[left + 1]
        )

    def same_outing(self, privacy: PrivacyRule, places: Indices, weights: Floats) -> Floats:
        """Over the area: the outings that took in both that place and one of some places."""
        here, which = self.at_places(places)
        starts, visit = np.unique(here - self.stop[here], return_inverse=True)
        link_weights = np.bincount(
            visit, weights[which] * self._share(here) * self._may_link(privacy, here, which), len(starts)
        )
        stops, outing = ranges(starts, self.stops[starts])
        return self._support(privacy, stops, link_weights[outing] * self._share(stops))

    def step_lengths(self, evidence: Evidence, left: Indices) -> Floats:
        """The log of the distance from each of some check-ins to the next."""
        points = evidence.places.points
        return np.log(np.linalg.norm(points[self.place[left + 1]] - points[self.place[left]], axis=1) + 0.05)

    def own_step_length(self, evidence: Evidence, user: int | None) -> float:
        """How much farther than usual a user goes, as a logarithm."""
        own = self.of(user)
        lengths = self.step_lengths(evidence, own.start + self.moves_on[own].nonzero()[0])
        return float((lengths - evidence.statistic(Timing).usual_step).sum() / (len(lengths) + PRIOR_VISITS))

    def _share(self, events: Indices) -> Floats:
        return self.weight[events] / np.sqrt(self.stops[events])

    def _may_link(self, privacy: PrivacyRule, events: Indices, start: Indices) -> Mask:
        is_first = among(np.arange(len(events)), np.unique(self.entry[events], return_index=True)[1], len(events))
        return may_link(start, privacy.is_own_or_friends(self.entry[events]), is_first)

    def _support(self, privacy: PrivacyRule, events: Indices, amounts: Floats) -> Floats:
        """Sum amounts by place under the privacy rule. A stranger's moves are private even between rated places."""
        entries = self.entry[events]
        return privacy.support_of_repeats(entries, amounts, privacy.is_own_or_friends(entries))

    @staticmethod
    def _columns(evidence: Evidence, column: ColumnOf) -> Columns:
        history = evidence.history
        user, place, time = (column("checkins", name) for name in ("user", "place", "time"))
        order = np.lexsort((evidence.places.order(place), time, user))
        order = order[~np.isnat(time[order])]
        user, place, time = user[order].astype(int), place[order].astype(int), time[order]
        starts, moves_on = np.ones(len(user), dtype=bool), np.zeros(len(user), dtype=bool)
        starts[1:] = (np.diff(user) != 0) | (np.diff(time) > SAME_OUTING)
        moves_on[:-1] = ~starts[1:] & (np.diff(place) != 0)
        outing, entry = starts.cumsum() - 1, history.entries_of(user, place)
        return {
            "user": user,
            "place": place,
            "entry": entry,
            "seconds": time.astype("datetime64[s]").astype(float),
            "weight": history.preference[entry] / np.sqrt(history.visits[entry]),
            "stop": np.arange(len(user)) - starts.nonzero()[0][outing],
            "stops": np.bincount(outing)[outing],
            "moves_on": moves_on,
        }


def recent_visits(evidence: Evidence) -> dict[str, Floats]:
    """A statistic: each place's visits, weighted by exp(-age in days / d) for each d of RECENT_DAYS.

    Age counts back from the latest time that three people's check-ins have reached, never from the clock. A check-in
    dated over STRAY_DAYS beyond that is taken for a mistake.
    """
    events = evidence.derive(Outings)
    latest = np.sort(events.seconds[(events.starts + events.sizes - 1)[events.sizes > 0]])
    days = (latest[-CROWD:][:1].sum() - events.seconds) / 86400
    weight = events.weight * (days > -STRAY_DAYS)
    return {
        name: np.bincount(events.place, weight * np.exp(-days.clip(0) / fading), len(evidence.places)).astype(float)
        for name, fading in RECENT_DAYS.items()
    }


class Timing:
    """A statistic of each place's times of visit and moves, for requests with a position."""

    def __init__(self, evidence: Evidence) -> None:
        events, count = evidence.derive(Outings), len(evidence.places)
        place, entry = events.place, events.entry
        _, first, visitor, visits = np.unique(entry, return_index=True, return_inverse=True, return_counts=True)
        share = evidence.history.preference[entry] / visits[visitor]
        share *= np.bincount(place[first], minlength=count)[place] >= CROWD_AND_ASKER

        def by_place(values: Floats | float) -> Floats:
            return np.bincount(place, share * values, count).astype(float)

        self.time_profile = (
            np.column_stack(list(map(by_place, phases(events.seconds).T))) / (by_place(1) + PRIOR_VISITS)[:, None]
        )
        """The mean phases of each place's visitors, who count once each, shrunk toward none."""

        (left,) = events.moves_on.nonzero()
        origin, goal = place[left], place[left + 1]
        self.arrivals = np.bincount(goal[np.unique(entry[left + 1], return_index=True)[1]], minlength=count)
        """How many people have come to each place straight from another."""
        length = events.step_lengths(evidence, left)
        self.usual_step = length.sum() / max(len(length), 1)
        leaver, first, which = np.unique(entry[left], return_index=True, return_inverse=True)
        own_means = _shrunk_means(which, length - self.usual_step, len(leaver), 0)
        self.step_length_from = _shrunk_means(origin[first], own_means, count)
        """How much farther than usual people go from each place, as a logarithm. They count once each."""
        self.step_length_from *= np.bincount(origin[first], minlength=count) >= CROWD_AND_ASKER


def _shrunk_means(groups: Indices, values: Floats, count: int, prior: int = PRIOR_VISITS) -> Floats:
    return np.bincount(groups, values, count) / (np.bincount(groups, minlength=count) + prior)
