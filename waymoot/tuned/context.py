"""ContextAg's ranking: what is popular or famous, and near, and suits the hour and the last stop. It never abstains."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, at_or_zero, best
from waymoot.evidence.privacy import CROWD
from waymoot.proposer import Query
from waymoot.tuned.appeal import APPEAL, appeal, draw, well_known
from waymoot.tuned.blend import Blend, Signals, shortlist
from waymoot.tuned.geography import AMONG_FREQUENT_PLACES, NEARNESS, ON_THE_MOVE, few_rivals, nearness
from waymoot.tuned.popularity import POPULARITY, popularity
from waymoot.tuned.profile import Profile
from waymoot.tuned.timing import Outings, Timing, phases, recent_visits

HERE_KM, NEARBY_KM = 0.15, 1.5
UNVISITED = 10
"""Without a position, this many places that nobody has visited join the shortlist."""
WITH_POSITION = {
    "next": 0.3,
    "next from nearby": 0.1,
    "same outing": 0.05,
    "step length from here": 0.1,
    "own step length": 0.1,
    "arrivals": 0.0,
    "few rivals": 0.1,
    "popular and far": 0.6,
    "unvisited next door": 0.0,
    "as busy as here": 0.0,
}
CYCLES = {"hour": 0.2, "half day": 0.1, "weekday": 0.1}


class TunedContext(Blend):
    WEIGHTS = {
        **POPULARITY,
        "likes": 0.6,  # in place of the weight in POPULARITY
        **APPEAL,
        "category": 0.3,
        "this season": 0.0,
        "this week": 0.0,
        **AMONG_FREQUENT_PLACES,
        **NEARNESS,
        **WITH_POSITION,
        **CYCLES,
    }
    POSITIONED = {"likes": 0.5, "unvisited": 0.45, "category": 0.2, **ON_THE_MOVE}  # one visit says next to nothing
    EITHER_WAY = frozenset({"return visits", "trend", "nearest frequent place", "unvisited next door"})

    def signals(self, query: Query) -> Signals:
        own = Profile(query)
        if query.request.at:
            places, values = self._with_position(query, self.unweighted(query))
            values |= nearness(query, places) | self._cycles(query, places)
        else:
            places, values = self._without_position(query, own), {}
        recent = query.evidence.statistic(recent_visits)
        values |= {name: np.log(at_or_zero(visits, places) + 0.2) for name, visits in recent.items()}
        personal = own.frequent_places(places) | own.categories(places) if len(own.places) else {}
        values |= popularity(query.evidence, places) | appeal(query, places) | personal
        return Signals(places, values, bool(personal))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        def popular(opinions: reasons.Opinions) -> Reason | None:
            enough = opinions.likes >= CROWD
            return opinions.reason("popular", f"popular with {opinions.likes} people") if enough else None

        of_all = reasons.opinions_of_strangers(query.evidence.history, places, None, query.user)
        distances = reasons.distance_away(query, places)
        known = (well_known(query, place) for place in places.tolist())
        return [away or popular(each) or fame for away, each, fame in zip(distances, of_all, known, strict=True)]

    @staticmethod
    def _without_position(query: Query, own: Profile) -> Indices:
        """Shortlist popular places around the user's own, and the few unvisited ones that fit best.

        Without those, a new place would never get its first visit.
        """
        around = np.broadcast_to(own.around() * draw(query, np.arange(len(query.area))), len(query.area))
        (unvisited,) = (query.evidence.visitors == 0).nonzero()
        unvisited = unvisited[query.choices.pass_filters(unvisited) & ~query.dislikes.ruled_out(unvisited)]
        fit = np.log(around[unvisited]) + sum(query.lifts.logs(unvisited).values(), query.common_sense.hopes(unvisited))
        fit += own.categories(unvisited).get("category", 0)
        popular = shortlist(query, (own.history.likes + 0.5) * around)
        return np.union1d(popular, unvisited[best(query.evidence.places.order(unvisited), fit, UNVISITED)])

    @staticmethod
    def _with_position(query: Query, unweighted: set[str]) -> tuple[Indices, dict[str, Floats]]:
        """Shortlist near and popular places, and measure how people move to them.

        The user is taken to be at the places closest to the position, and to move on as others did from there.
        """
        evidence, area, km, likes = query.evidence, query.area, query.km, query.evidence.history.likes
        outings, timing = evidence.derive(Outings), evidence.statistic(Timing)
        (close,) = (km < NEARBY_KM).nonzero()
        nearby, nearby_km = area.places(close), km[close]
        here, at = nearby[nearby_km < HERE_KM], 1 / (1 + (nearby_km[nearby_km < HERE_KM] / 0.02) ** 2)
        onward = outings.next_from(query.privacy, here, at)
        pull = np.sqrt(area.pick(likes) + 0.5) * draw(query, area.places(np.arange(len(area))))
        places = shortlist(query, pull * (1 + 5 * onward) / (km + 0.1) ** 1.5)
        slots = area.slots(places)
        far, busy = np.log(km[slots] + 0.05), np.log1p(likes[places])
        busy_here = np.log1p(likes[here[best(evidence.places.order(here), at, 1)]])
        values = {
            "next": np.log(onward[slots] + 0.2),
            "arrivals": np.log(at_or_zero(timing.arrivals, places) + 0.5),
            "few rivals": few_rivals(query, places),
            "step length from here": far * (at @ at_or_zero(timing.step_length_from, here)) / (at.sum() + 0.1),
            "own step length": far * outings.own_step_length(evidence, query.user),
            "popular and far": busy * np.minimum(far + 3, 4) / 4,
            "unvisited next door": (evidence.visitors[places] == 0) * np.maximum(-far, 0),
            "as busy as here": -np.abs(busy - busy_here) if len(here) else 0 * busy,
        }
        if "next from nearby" not in unweighted:
            from_nearby = outings.next_from(query.privacy, nearby, 1 / (1 + (nearby_km / 0.3) ** 2))
            values["next from nearby"] = np.log(from_nearby[slots] + 0.1)
        if "same outing" not in unweighted:
            values["same outing"] = np.log(outings.same_outing(query.privacy, here, at)[slots] + 0.003)
        return places, values

    @staticmethod
    def _cycles(query: Query, places: Indices) -> dict[str, Floats]:
        """How well the request's time matches when each place is visited, over a day, half a day and a week."""
        when = query.situation.local_time
        if when is None or when.tzinfo is None:
            return {}
        fit = at_or_zero(query.evidence.statistic(Timing).time_profile, places) * phases(np.array([when.timestamp()]))
        return dict(zip(CYCLES, (fit[:, :3] + fit[:, 3:]).T, strict=True))
