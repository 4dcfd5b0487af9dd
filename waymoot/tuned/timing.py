"""What timed check-ins show: when each place is visited, how recently, and how people move between places."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, Mask, spans
from waymoot.evidence import Evidence
from waymoot.evidence.chronology import SAME_OUTING
from waymoot.evidence.history import History
from waymoot.evidence.privacy import CROWD, CROWD_AND_ASKER, PrivacyRule

PRIOR_VISITS = 4
RECENT_DAYS = {"this season": 60, "this week": 10}
"""The days in which a visit fades to 1/e."""
STRAY_DAYS = 30


def phases(seconds: Floats) -> Floats:
    """Cosine and sine of the time within a day, half a day and a week. UTC will do, as neighbours are compared."""
    angles = 2 * np.pi * seconds[:, None] / 86400 * (1, 2, 1 / 7)
    return np.hstack([np.cos(angles), np.sin(angles)])


def _timed(evidence: Evidence) -> pd.DataFrame:
    """The check-ins that have a time. Each weighs preference / sqrt(visits), so no regular drowns out the rest."""
    history, rows = evidence.derive(History), evidence.rows["checkins"][["user", "place", "time"]].dropna()
    entry = history.entries_of(rows)
    seconds = rows["time"].to_numpy().astype("datetime64[s]").astype(float)
    return rows.assign(entry=entry, seconds=seconds, weight=history.preference[entry] / np.sqrt(history.visits[entry]))


def recent_visits(evidence: Evidence) -> dict[str, Floats]:
    """Each place's visits, weighted by exp(-age in days / d) for each d of RECENT_DAYS.

    Age counts back from the latest time that three people's check-ins have reached, never from the clock. A check-in
    dated over STRAY_DAYS beyond that is taken for a mistake.
    """
    events = evidence.derive(_timed)
    present = events.groupby("user")["seconds"].max().nlargest(CROWD).min()
    days = (present - events["seconds"].to_numpy()) / 86400
    place, weight = events["place"].to_numpy(), events["weight"].to_numpy() * (days > -STRAY_DAYS)
    return {
        name: np.bincount(place, weight * np.exp(-days.clip(0) / fading), len(evidence.places)).astype(float)
        for name, fading in RECENT_DAYS.items()
    }


class Timing:
    """Times of visits and moves between places, for requests with a position. Use `evidence.derive`."""

    def __init__(self, evidence: Evidence) -> None:
        events, count = evidence.derive(_timed).sort_values(["user", "time", "place"]), len(evidence.places)
        user, place, time, entry, seconds, weight = (events[name].to_numpy() for name in events)

        _, first, visitor, visits = np.unique(entry, return_index=True, return_inverse=True, return_counts=True)
        share = evidence.derive(History).preference[entry] / visits[visitor]
        share *= np.bincount(place[first], minlength=count)[place] >= CROWD_AND_ASKER

        def by_place(values: Floats | float) -> Floats:
            return np.bincount(place, share * values, count).astype(float)

        self.time_profile = (
            np.column_stack(list(map(by_place, phases(seconds).T))) / (by_place(1) + PRIOR_VISITS)[:, None]
        )
        """The mean phases of each place's visitors, who count once each, shrunk toward none."""

        starts = np.ones(len(user), dtype=bool)
        starts[1:] = (np.diff(user) != 0) | (np.diff(time) > SAME_OUTING)
        outing = starts.cumsum() - 1
        self._entry, self._share = entry, weight / np.sqrt(np.bincount(outing)[outing])
        self._outing, self._outings = outing, np.append(np.flatnonzero(starts), len(user))
        self._events_at = _by_place(place, np.arange(len(user)), count)

        moved = np.flatnonzero(~starts & (np.diff(place, prepend=-1) != 0))
        origin, goal = place[moved - 1], place[moved]
        self._weight, self._moves_from = weight, _by_place(origin, moved, count)
        self.arrivals = np.bincount(goal[np.unique(entry[moved], return_index=True)[1]], minlength=count)
        """How many people have come to each place straight from another."""
        length = np.log(np.linalg.norm(evidence.places.points[goal] - evidence.places.points[origin], axis=1) + 0.05)
        length -= length.sum() / max(len(length), 1)
        self.step_length_of = _shrunk_means(user[moved], length, len(evidence.users))
        """How much farther than usual each user goes, as a logarithm."""
        leaver, first, which = np.unique(entry[moved - 1], return_index=True, return_inverse=True)
        self.step_length_from = _shrunk_means(origin[first], _shrunk_means(which, length, len(leaver), 0), count)
        """The same for each place, from the people who left it, who count once each."""
        self.step_length_from *= np.bincount(origin[first], minlength=count) >= CROWD_AND_ASKER

    def next_from(self, privacy: PrivacyRule, places: Indices, weights: Floats) -> Floats:
        """For every place, the moves to it from some places, each of which has a weight."""
        positions, which = spans(self._moves_from.indptr, places)
        arrivals = self._moves_from.indices[positions]
        link_weights = weights[which] * self._may_link(privacy, arrivals - 1)
        return self._support(privacy, arrivals, link_weights * self._weight[arrivals])

    def same_outing(self, privacy: PrivacyRule, places: Indices, weights: Floats) -> Floats:
        """For every place, the outings that took in both it and one of some places."""
        positions, which = spans(self._events_at.indptr, places)
        here = self._events_at.indices[positions]
        outings, visit = np.unique(self._outing[here], return_inverse=True)
        link_weights = np.bincount(
            visit, weights[which] * self._share[here] * self._may_link(privacy, here), len(outings)
        )
        stops, outing = spans(self._outings, outings)
        return self._support(privacy, stops, link_weights[outing] * self._share[stops])

    def _may_link(self, privacy: PrivacyRule, events: Indices) -> Mask:
        return privacy.may_link(self._entry[events], privacy.is_own_or_friends(self._entry[events]))

    def _support(self, privacy: PrivacyRule, events: Indices, amounts: Floats) -> Floats:
        """Sum amounts by place under the privacy rule. A stranger's moves are private even between rated places."""
        entries = self._entry[events]
        return privacy.support_of_repeats(entries, amounts, privacy.is_own_or_friends(entries))


def _by_place(places: Indices, events: Indices, count: int) -> csr_array:
    """Places by events."""
    return csr_array((np.ones(len(events), dtype=bool), (places, events)), shape=(count, events.max(initial=0) + 1))


def _shrunk_means(groups: Indices, values: Floats, count: int, prior: int = PRIOR_VISITS) -> Floats:
    return np.bincount(groups, values, count) / (np.bincount(groups, minlength=count) + prior)
