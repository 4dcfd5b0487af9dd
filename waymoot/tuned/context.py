"""ContextAg's skill: what is popular and near, and suits the hour and the last stop. It always has a proposal."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, best
from waymoot.evidence.history import History
from waymoot.evidence.privacy import CROWD
from waymoot.proposer import Query
from waymoot.tuned.blend import Blend, Signals, shortlist
from waymoot.tuned.geography import AMONG_FREQUENT_PLACES, NEARNESS, few_rivals, nearness
from waymoot.tuned.popularity import POPULARITY, Popularity
from waymoot.tuned.profile import Profile
from waymoot.tuned.timing import Timing, lately, phases

HERE_KM, NEARBY_KM = 0.15, 1.5
UNTRIED = 10
ON_THE_MOVE = {
    "next": 0.3,
    "next from nearby": 0.1,
    "same outing": 0.05,
    "stride from here": 0.1,
    "own stride": 0.1,
    "arrivals": 0.0,
    "few rivals": 0.0,
    "worth the way": 0.0,
    "untried next door": 0.0,
    "as busy as here": 0.0,
}
CYCLES = {"hour": 0.6, "half day": 0.3, "weekday": 0.3}


class TunedContext(Blend):
    WEIGHTS = {
        **POPULARITY,
        "fans": 0.6,  # in place of the weight in POPULARITY
        "category": 0.3,
        "this season": 0.0,
        "this week": 0.0,
        **AMONG_FREQUENT_PLACES,
        **NEARNESS,
        **ON_THE_MOVE,
        **CYCLES,
    }
    EITHER_WAY = frozenset({"returns", "trend", "by a haunt", "untried next door"})

    def signals(self, query: Query) -> Signals:
        own = Profile(query)
        if query.request.at:
            timing = query.evidence.derive(Timing)
            places, values = self._on_the_move(query, timing)
            values |= nearness(query, places) | self._cycles(query, timing.rhythm[places])
        else:
            places, values = self._at_home(query, own), {}
        values |= {name: np.log(visits[places] + 0.2) for name, visits in query.evidence.derive(lately).items()}
        personal = own.frequent_places(places) | own.categories(places) if len(own.places) else {}
        values |= query.evidence.derive(Popularity).of(places) | personal
        return Signals(places, values, bool(personal))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        verdicts = reasons.of_strangers(query.evidence.derive(History), places, None, query.user)
        return [
            away
            or (verdict.reason("popular", f"popular with {verdict.likes} people") if verdict.likes >= CROWD else None)
            for away, verdict in zip(reasons.away(query, places), verdicts, strict=True)
        ]

    @staticmethod
    def _at_home(query: Query, own: Profile) -> Indices:
        """Popular places around the user's own, and the few untried ones that fit best, or nobody ever would."""
        around = np.broadcast_to(own.around(), len(query.eligible))
        (untried,) = ((query.evidence.visitors == 0) & query.eligible).nonzero()
        fit = np.log(around[untried]) + sum(lift[untried] for lift in query.occasion.lifts.values())
        fit += own.categories(untried).get("category", 0)
        return np.union1d(shortlist(query, (own.history.fans + 0.5) * around), untried[best(untried, fit, UNTRIED)])

    @staticmethod
    def _on_the_move(query: Query, timing: Timing) -> tuple[Indices, dict[str, Floats]]:
        """The user is taken to be at the places closest to the position, and to move on as others did from there."""
        km, fans = query.km, query.evidence.derive(History).fans
        here, nearby = np.flatnonzero(km < HERE_KM), np.flatnonzero(km < NEARBY_KM)
        at = 1 / (1 + (km[here] / 0.02) ** 2)
        onward = timing.next_from(query.discretion, here, at)
        from_nearby = timing.next_from(query.discretion, nearby, 1 / (1 + (km[nearby] / 0.3) ** 2))
        places = shortlist(query, np.sqrt(fans + 0.5) * (1 + 5 * onward) / (km + 0.1) ** 1.5)
        far, busy = np.log(km[places] + 0.05), np.log1p(fans[places])
        return places, {
            "next": np.log(onward[places] + 0.2),
            "next from nearby": np.log(from_nearby[places] + 0.1),
            "same outing": np.log(timing.same_outing(query.discretion, here, at)[places] + 0.003),
            "arrivals": np.log(timing.arrivals[places] + 0.5),
            "few rivals": few_rivals(query, places),
            "stride from here": far * (at @ timing.stride_from[here]) / (at.sum() + 0.1),
            "own stride": far * (0 if query.user is None else timing.stride_of[query.user]),
            "worth the way": busy * np.minimum(far + 3, 4) / 4,
            "untried next door": (query.evidence.visitors[places] == 0) * np.maximum(-far, 0),
            "as busy as here": -np.abs(busy - np.log1p(fans[here[at.argmax()]])) if len(here) else 0 * busy,
        }

    @staticmethod
    def _cycles(query: Query, rhythm: Floats) -> dict[str, Floats]:
        """How well the time fits each place's rhythm."""
        when = query.situation.local_time
        if when is None or when.tzinfo is None:
            return {}
        fit = rhythm * phases(np.array([when.timestamp()]))
        return dict(zip(CYCLES, (fit[:, :3] + fit[:, 3:]).T, strict=True))
