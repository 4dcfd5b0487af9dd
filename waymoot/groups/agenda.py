"""From the members' own votes to what their delegates may negotiate about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from ontology.fields import MAX_IDS
from ontology.groups import LONGEST_RANKING
from ontology.recommendation import MAX_K, Request
from waymoot.arrays import Mask
from waymoot.evidence import Evidence
from waymoot.evidence.eligibility import Choices
from waymoot.evidence.fallback import nearest_or_most_popular
from waymoot.groups.members import favoured, vetoes, visited_by, visited_by_all
from waymoot.groups.utility import UNRANKED, by_fair_rule, utilities
from waymoot.vote.election import Election
from waymoot.vote.variety import Variety

VISITED = 3
"""A place that a member has been to goes down to this many times its rank, as they asked for something new."""


def members_requests(evidence: Evidence, request: Request) -> list[Request]:
    """For each member, a request for their longest list. Only places that all have been to are left out as visited."""
    common: dict[str, object] = {"k": MAX_K, "offset": 0, "revisit": True}
    if not (request.revisit or request.names_places):
        old = evidence.places.named(visited_by_all(evidence, request.members)).tolist()
        common["exclude"] = [*(request.exclude or ()), *old][:MAX_IDS] or None
    others = {member: [other for other in request.members if other != member] for member in request.members}
    return [request.model_copy(update=common | {"user": member, "with_": with_}) for member, with_ in others.items()]


@dataclass(frozen=True)
class ChoicesAmong(Choices):
    among: Mask

    @cached_property
    def may_pass(self) -> Mask:
        return super().may_pass & self.among


class Agenda:
    """The public places with the fewest vetoes, and each member's ranking of them."""

    def __init__(self, request: Request, elections: Sequence[Election]) -> None:
        """`elections` are those of `members_requests`, and have heard RatAg."""
        self.request = request
        self.elections = dict(zip(request.members, elections, strict=True))
        self.evidence = evidence = elections[0].evidence
        self._vetoes = {member: vetoes(evidence, member) for member in request.members}
        vetoed = sum(self._vetoes.values(), np.zeros(len(evidence.places), np.int8))
        lists = {member: _whole_list(election) for member, election in self.elections.items()}
        self._ranked = sorted({place for places in lists.values() for place in places})

        unvetoed = self._fallback(vetoed == 0)
        ids = list(dict.fromkeys([*(unvetoed or self._fallback(vetoed >= 0)), *self._ranked]))
        self.suits_everyone = bool(unvetoed or not ids)
        places = evidence.places.find(ids)
        usable = ~evidence.places.private[places] & ~(self.suits_everyone & (vetoed[places] > 0))
        counts = dict(compress(zip(ids, vetoed[places].tolist(), strict=True), usable))
        fewest = min(counts.values(), default=0)

        self.utilities = {
            member: self._utilities(member, [*filter(counts.__contains__, places)]) for member, places in lists.items()
        }
        self.order = sorted(by_fair_rule(counts, self.utilities.values()), key=counts.__getitem__)
        """All that the group may be offered, by the fair rule. If all have vetoes, those with the fewest come first."""
        self.places = [place for place in self.order if counts[place] == fewest]
        self.rankings = {
            member: {place: value for place, value in own.items() if counts[place] == fewest}
            or dict.fromkeys(self.places[:LONGEST_RANKING], UNRANKED)
            for member, own in self.utilities.items()
        }
        """For the delegates. A member who ranks none of these places does not mind which it is."""

    def utilities_of(self, place: str) -> dict[str, float]:
        return {member: own.get(place, UNRANKED) for member, own in self.utilities.items()}

    def name_of(self, place: str) -> str:
        name = self.evidence.places.names[self.evidence.places.index[place]]
        return f"{name[:60]} ({place})" if name else place

    def vetoes_among_ranked(self) -> dict[str, list[str]]:
        places = self.evidence.places.find(self._ranked)
        return {member: list(compress(self._ranked, mask[places])) for member, mask in self._vetoes.items()}

    def _utilities(self, member: str, ranking: list[str]) -> dict[str, float]:
        places = self.evidence.places.find(ranking)
        is_old = np.isin(places, visited_by(self.evidence, member)) & (not self.request.revisit)
        order = (np.arange(1, len(places) + 1) * np.where(is_old, VISITED, 1)).argsort(kind="stable")[:LONGEST_RANKING]
        own = utilities([ranking[each] for each in order], favoured(self.evidence, member, places[order]).tolist())
        if not (election := self.elections[member]).request.wants_variety:
            return own
        varied, _ = Variety(election.query, self.evidence.places.find(list(own))).pick(MAX_K)
        return dict(zip(dict.fromkeys([*varied, *own]), own.values(), strict=True))

    def _fallback(self, among: Mask) -> list[str]:
        """The nearest or most popular of some places, as the members' lists may hold too few of them."""
        any_member = next(iter(self.elections.values()))
        anyone = any_member.request.model_copy(update={"user": None})
        choices = ChoicesAmong(self.evidence, anyone, any_member.call.situation, among)
        places = nearest_or_most_popular(choices, self.evidence.history.likes, MAX_K)
        return self.evidence.places.named(places).tolist()


def _whole_list(election: Election) -> list[str]:
    """The list that the member would get alone, and then the rest of their tally."""
    return list(dict.fromkeys([*election.order, *election.by_rule]))
