"""ContextAg's skill: what is popular, near, and suits the hour and the last stop. It always has a proposal."""

import numpy as np
from scipy.sparse import csr_array

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.geo import nearest_km
from waymoot.history import History
from waymoot.proposer import Query
from waymoot.reasons import CROWD
from waymoot.replay import SAME_OUTING
from waymoot.tuned.blend import Blend, Signals, shortlist
from waymoot.tuned.geography import AMONG_HAUNTS, NEARNESS, km_from_position, nearness
from waymoot.tuned.profile import Profile
from waymoot.tuned.standing import STANDING, Standing

ANCHORS = 3
HERE_KM = 0.15
"""Within this distance of a place, the user may well be at it."""


class Timing:
    """When each place is visited, and where people go from it. UTC will do, as neighbours are compared."""

    def __init__(self, evidence: Evidence) -> None:
        history, count = evidence.derive(History), len(evidence.places)
        events = history.events.assign(liking=history.liking[history.entry_of_event], entry=history.entry_of_event)
        events = events[events["time"].notna() & (events["table"] == 1)].sort_values("user", kind="stable")
        user, place, time, liking, entry = (
            events[name].to_numpy() for name in ("user", "place", "time", "liking", "entry")
        )
        once = liking / np.sqrt(history.visits[entry])
        phases = self.phases(time.astype("datetime64[s]").astype(float))
        totals = np.column_stack([np.bincount(place, once * phase, count) for phase in phases.T])
        self.rhythm: Floats = totals / (np.bincount(place, once, count) + 4)[:, None]
        """The mean of its visits' phases, shrunk toward none."""
        days = (time.max() - time) / np.timedelta64(1, "D") if len(time) else np.zeros(0)
        self.fresh: Floats = np.log(np.bincount(place, once * np.exp(-days / 60), count) + 0.2)
        moved = (user[1:] == user[:-1]) & (place[1:] != place[:-1]) & (np.diff(time) <= SAME_OUTING)
        self.moves = csr_array((once[1:][moved], (place[:-1][moved], place[1:][moved])), shape=(count, count))
        self.back = self.moves.T.tocsr()
        self.arrivals: Floats = np.log1p(self.moves.sum(axis=0))

    @staticmethod
    def phases(seconds: Floats) -> Floats:
        """Cosine and sine of the time within a day, half a day and a week."""
        angles = 2 * np.pi * seconds[:, None] / 86400 * (1, 2, 1 / 7)
        return np.hstack([np.cos(angles), np.sin(angles)])


class HereAndNow(Blend):
    WEIGHTS = {
        **STANDING,
        "fans": 0.8,
        **AMONG_HAUNTS,
        **NEARNESS,
        **{"category": 0.3, "next": 0.3, "previous": 0.1, "arrivals": 0.0, "fresh": 0.0},
        **{"hour": 1.0, "half day": 0.5, "weekday": 0.5},
    }
    EITHER_WAY = frozenset({"returns", "trend", "by a haunt"})

    def signals(self, query: Query) -> Signals:
        own, timing = Profile(query), query.evidence.derive(Timing)
        appeal = own.history.fans + 0.5
        values: dict[str, Floats] = {}
        if query.request.at:
            km = km_from_position(query)
            here = np.flatnonzero(km < HERE_KM)
            at = 1 / (1 + (km[here] / 0.02) ** 2)
            onward, back = at @ timing.moves[here], at @ timing.back[here]
            places = shortlist(query, np.sqrt(appeal) * (1 + 5 * onward) / (km + 0.1) ** 1.5)
            values |= {"next": np.log(onward[places] + 0.2), "previous": np.log(back[places] + 0.2)}
            values |= self._hour(query, timing.rhythm[places])
        else:
            places = shortlist(query, appeal * self._around(own))
        values |= {"arrivals": timing.arrivals[places], "fresh": timing.fresh[places]} | nearness(query, places)
        personal = own.haunts(places) | own.categories(places) if len(own.places) else {}
        return Signals(places, values | query.evidence.derive(Standing).of(places) | personal, bool(personal))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        history = query.evidence.derive(History)

        def popular(place: int) -> Reason | None:
            count = (history.user[history.fans_of(place)] != query.user).sum()
            return Reason(kind="popular", text=f"popular with {count} people") if count >= CROWD else None

        return [reasons.away(query, place) or popular(place) for place in places]

    @staticmethod
    def _around(own: Profile) -> Floats | float:
        """A rough decay from the user's latest and most visited places, for the shortlist."""
        points = own.query.evidence.places.points
        located = np.flatnonzero(points[own.places].any(axis=1))
        if not len(located):
            return 1.0
        anchors = np.union1d(located[-ANCHORS:], located[np.argsort(own.visits[located], kind="stable")[-ANCHORS:]])
        return 1 / (nearest_km(points, points[own.places[anchors]]) + 2)

    @staticmethod
    def _hour(query: Query, rhythm: Floats) -> dict[str, Floats]:
        when = query.situation.local_time
        if when is None or when.tzinfo is None:
            return {}
        fit = rhythm * Timing.phases(np.array([when.timestamp()]))
        return dict(zip(("hour", "half day", "weekday"), (fit[:, :3] + fit[:, 3:]).T, strict=True))
