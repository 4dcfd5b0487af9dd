"""How a delegate negotiates. A strategy of your own overrides any of `offer`, `accept` and `risk`."""

from collections.abc import Iterable

from ontology.content import Refusal
from ontology.groups import Offer, Stance, Table
from waymoot.groups.utility import UNRANKED, Utilities

FIRST_CONCESSION = 0.02


class Strategy:
    """Monotonic concession with Zeuthen's measure of risk, in Endriss's form for many parties (AAMAS 2006)."""

    def __init__(self, utilities: Utilities) -> None:
        self.utilities = utilities
        self.ranking = list(utilities)

    def offer(self, table: Table) -> list[str]:
        """The places to add to its offer when it is called on. To add none is to stand firm.

        It opens with its favourite. Its first concession costs it 0.02 of utility, and each later one triples the cost.
        """
        rest = [place for place in self.ranking if place not in table.own]
        if not table.own:
            return rest[:1]
        best = self.value(self.ranking[0])
        least = best - max(3 * (best - self.worst(table.own)), FIRST_CONCESSION)
        return [place for place in rest if self.value(place) >= least] or rest[:1]

    def accept(self, table: Table) -> list[str]:
        """Those of the others' places that are at least as good as the worst in its own offer."""
        theirs, least = {place for offer in table.others for place in offer}, self.worst(table.own)
        return [place for place in self.ranking if place in theirs and self.value(place) >= least]

    def risk(self, table: Table) -> float:
        """(u(own offer) - the least u(another's offer)) / u(own offer), or 1 with nothing left to concede.

        Of its own offer it may get the worst place, and of another's it may pick the best.
        """
        if len(table.own) >= len(self.ranking):
            return 1
        own, theirs = self.worst(table.own), min(max(map(self.value, offer)) for offer in table.others)
        return max(own - theirs, 0) / own

    def value(self, place: str) -> float:
        """The place's utility for its member, from 0.1 to 1."""
        return self.utilities.get(place, UNRANKED)

    def worst(self, places: Iterable[str]) -> float:
        return min(map(self.value, places), default=1)


def make_offer(strategy: Strategy, table: Table) -> Offer | Refusal:
    return Offer(places=places) if (places := strategy.offer(table)) else Refusal(refused="stands firm")


def take_stance(strategy: Strategy, table: Table) -> Stance:
    return Stance(accepts=strategy.accept(table), risk=round(strategy.risk(table), 3))
