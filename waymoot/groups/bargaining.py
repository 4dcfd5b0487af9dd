"""The monotonic concession protocol, as its chair keeps it. It sends nothing itself.

while called := bargaining.next_round():
    if bargaining.hear_offers(...):  # the replies of `called` to a call for proposals
        bargaining.hear_stances(...)  # every party's reply to the others' offers
"""

from collections.abc import Iterable, Mapping, Sequence

from ontology.content import Content, Refusal
from ontology.groups import Offer, Round, Stance, Table

MAX_ROUNDS = 16


class Bargaining:
    """The parties go by their members' ids. One that is silent or faulty is lost, and its offer with it."""

    def __init__(self, parties: Iterable[str], agenda: Sequence[str]) -> None:
        """Only a place on the agenda can be offered. Of several that all would go to, its first is agreed."""
        self.agenda = agenda
        self.offers: dict[str, list[str]] = {party: [] for party in sorted(parties)}
        self.rounds: list[Round] = []
        self._on_agenda = set(agenda)
        self._accepted: dict[str, set[str]] = {party: set() for party in self.offers}
        self._called: list[str] = []
        self._is_in_conflict = False

    @property
    def agreed(self) -> str | None:
        """A place that every party has offered or accepted."""
        if len(self.offers) < 2:
            return None
        common = set.intersection(*({*offer, *self._accepted[party]} for party, offer in self.offers.items()))
        return next(filter(common.__contains__, self.agenda)) if common else None

    def next_round(self) -> list[str]:
        """Who must make an offer: at first all, and then those with the least risk. Nobody, once it is over.

        A party with no risk at all has met each of the others already, so it is called on only if all have.
        """
        if self._is_in_conflict or len(self.offers) < 2 or self.agreed or len(self.rounds) == MAX_ROUNDS:
            return []
        risks = self.rounds[-1].risks if self.rounds else dict.fromkeys(self.offers, 0)
        least = min(filter(None, risks.values()), default=0)
        self._called = [party for party, risk in risks.items() if risk == least]
        self.rounds.append(Round())
        return self._called

    def table(self, party: str, seat: str = "", news: str = "") -> Table:
        others = sorted(offer for other, offer in self.offers.items() if other != party)
        return Table(seat=seat, member=party, round=len(self.rounds), own=self.offers[party], others=others, news=news)

    def hear_offers(self, replies: Mapping[str, Content]) -> bool:
        """Take the replies of those who were called on. False if it ends here, as when they all stand firm."""
        now = self.rounds[-1]
        for party in self._called:
            reply, offer = replies.get(party), self.offers[party]
            new = self._on_agenda.difference(offer)
            added = [*filter(new.__contains__, dict.fromkeys(reply.places))] if isinstance(reply, Offer) else []
            if added or (offer and isinstance(reply, Offer | Refusal)):
                now.offers[party], self.offers[party] = added, offer + added
            else:
                self._lose(party)
        self._is_in_conflict = not (now.lost or any(now.offers.values()))
        return not self._is_in_conflict and len(self.offers) > 1

    def hear_stances(self, replies: Mapping[str, Content]) -> None:
        offered = {place for offer in self.offers.values() for place in offer}
        for party in list(self.offers):
            if isinstance(reply := replies.get(party), Stance):
                self.rounds[-1].risks[party] = reply.risk
                self._accepted[party] |= offered.intersection(reply.accepts)
            else:
                self._lose(party)

    def _lose(self, party: str) -> None:
        del self.offers[party]
        self.rounds[-1].lost.append(party)
