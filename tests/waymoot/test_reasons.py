"""Every kind of reason, checked against the rows by plain sets."""

import math
import re
from itertools import product

import pytest
from hypothesis import example, given, settings
from pytest import approx

from ontology.negotiation import Ballot
from tests.support.data import evidence, explained, query, society_of, town
from tests.support.towns import AT, ROWS, USERS
from waymoot.proposer import cast_ballot, give_reasons
from waymoot.settings import Paper, Settings
from waymoot.skills import SKILLS

KINDS = {"taste", "friends", "friends-went", "circle", "trust", "trust-chain", "popular", "distance", "cluster"}
CROWDED = {
    "places": [(place, None, 0, 0, "x") for place in "abcd"],
    "ratings": [("ana", "a", 5), ("di", "d", 4)],
    "checkins": [("bo", "c", None), *((who, place, None) for who in ("cy", "di", "ed", "flo") for place in "ab")],
    "friends": [("bo", who) for who in ("ana", "cy", "di", "ed")],
    "trust": [("ana", "bo"), ("bo", "di")],
}


class Facts:
    def __init__(self, rows, user):
        self.rows, self.user = rows, user
        self.stars = {(who, place): value for who, place, value in rows["ratings"]}
        self.went = {(who, place) for who, place, _ in rows["checkins"]}
        ties = {*rows["friends"], *(pair[::-1] for pair in rows["friends"])}
        self.friends, self.circle = self._one_and_two_steps(ties)
        self.trusted, self.chain = self._one_and_two_steps(rows["trust"])

    def _one_and_two_steps(self, ties):
        first = {other for who, other in ties if who == self.user}
        return first, {other for who, other in ties if who in first} - first - {self.user}

    def rated_well(self, place):
        return {who for (who, where), value in self.stars.items() if where == place and value >= 3.5}

    def liked(self, place):
        return self.rated_well(place) | {who for who, where in self.went - self.stars.keys() if where == place}

    def disliked(self, place):
        return {who for (who, where), value in self.stars.items() if where == place and value <= 2.5}

    def against(self, reason, place):
        """How many of the people of whom a reason speaks disliked the place."""
        critics = self.disliked(place) - {self.user}
        if reason.kind == "taste":
            link = re.search(r"who liked (\w)", reason.text)[1]
            return self.discreetly(critics & self.liked(link), critics & self.rated_well(link))
        groups = {"circle": self.circle, "trust": self.trusted, "trust-chain": self.chain, "popular": critics}
        return len(critics & (groups | {"friends": self.friends, "friends-went": set()}).get(reason.kind, set()))

    def discreetly(self, liked, rated_well):
        """Strangers' check-ins count only where three agree."""
        return len(liked) if len(liked - rated_well) >= 3 else len(rated_well)

    def check(self, reason, place, at):
        number = float(re.search(r"[\d.]+|$", reason.text)[0] or 1)
        named = {
            "friends": self.friends & self.rated_well(place),
            "friends-went": self.friends & {who for who, where in self.went if where == place},
            "trust": self.trusted & self.rated_well(place),
        }.get(reason.kind, set())
        assert set(reason.users) == named
        assert not set(reason.text.split()) & {"ana", "bo", "cy", "di", "ed", "flo"}
        assert int(re.search(r"(?<=though )\d+|$", reason.text)[0] or 0) == self.against(reason, place) < max(number, 1)
        if named:
            assert number == len(named)
        elif reason.kind == "circle":
            assert number == self.discreetly(self.circle & self.liked(place), self.circle & self.rated_well(place))
        elif reason.kind == "trust-chain":
            assert number == len(self.chain & self.rated_well(place))
        elif reason.kind == "popular":
            assert number == self.discreetly(self.liked(place) - {self.user}, self.rated_well(place) - {self.user}) >= 3
        elif reason.kind == "taste":
            link = re.search(r"who liked (\w)", reason.text)[1]
            assert self.user in self.liked(link)
            both = (found(link) & found(place) - {self.user} for found in (self.liked, self.rated_well))
            assert number == self.discreetly(*both)
        elif reason.kind == "distance":
            lat = next(row[2] for row in self.rows["places"] if row[0] == place)
            km = number / 1000 if " m " in reason.text else number
            assert km == approx(math.radians(abs(lat - at[0])) * 6371, abs=0.06, rel=0.005)
        else:
            listed = {row[0]: row for row in self.rows["places"] if len(row) > 1}
            been = {p for who, p in self.went | self.stars.keys() if who == self.user and who not in self.disliked(p)}
            own = [listed[p] for p in been - {place} if p in listed]
            if category := re.match(r"(\w), like", reason.text):
                assert category[1] in listed[place][4]
                assert number == sum(category[1] in (row[4] or "") for row in own)
            else:
                assert number == sum(row[2] == listed[place][2] for row in own)
        assert number > 0 or reason.kind == "distance"


def test_every_reason_is_true_of_the_store_and_every_kind_comes_up():
    seen = set()

    @settings(max_examples=150)
    @given(ROWS, USERS, AT)
    @example(CROWDED, "ana", None)
    def reasons_hold(rows, user, at):
        known, facts = evidence(**rows), Facts(rows, user)
        for skill in SKILLS.values():
            proposer = skill(Settings(paper=Paper(rounds=1)))
            asked = query(known, user, proposer.learn(known), method="tuned", at=at, revisit=True)
            if isinstance(cast := cast_ballot(proposer, asked), Ballot):
                for place, reason in give_reasons(proposer, asked, cast.places).reasons.items():
                    facts.check(reason, place, at)
                    seen.add(reason.kind)

    reasons_hold()
    assert seen == KINDS


@pytest.mark.parametrize("method", ["tuned", "paper"])
def test_every_number_and_place_in_a_reason_is_among_its_values(method):
    society, kinds = society_of(town(), tuned=method == "paper"), set()
    situations = {}, {"at": (35.93, 0.12), "when": "2026-07-04T09:30", "weather": "rainy", "mood": "tired"}
    for user, fields in product(town().user_ids[:12], situations):
        for place in explained(society, user=user, method=method, k=30, **fields).places:
            for reason in place.reasons:
                text = reason.text.replace(reason.values.get("name", ""), "")
                assert {float(number) for number in re.findall(r"\d+\.?\d*", text)} <= set(reason.values.values())
                assert not any(name in text for name in town().places.names)
                assert "name" not in reason.values or reason.values["place"] in town().places.ids
                kinds.add(reason.kind)
    assert kinds >= {"taste", "friends", "trust", "cluster", "distance", "popular"}
