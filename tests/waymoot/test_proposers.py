"""What holds for every proposer, and ContextAg's and ClusterAg's own order."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.content import Refusal
from tests.support.data import ballot, evidence, query
from waymoot.paper.clusters import Clusters
from waymoot.paper.context import HereAndNow
from waymoot.paper.friends import Friends
from waymoot.paper.taste import Taste
from waymoot.paper.trust import DeclaredTrust
from waymoot.proposer import cast_ballot, give_reasons
from waymoot.settings import Paper, Settings

SKILLS = [Taste, Friends, DeclaredTrust, HereAndNow, Clusters]
QUICK = Settings(paper=Paper(rounds=3))
USERS, PLACES = st.sampled_from(["ana", "bo", "cy", "di"]), st.sampled_from("abcdef")
PAIRS = st.lists(st.lists(USERS, min_size=2, max_size=2, unique=True).map(tuple), unique_by=frozenset)
TOWNS = st.builds(
    evidence,
    places=st.lists(
        st.tuples(PLACES, st.none(), st.integers(0, 2), st.just(0)) | st.tuples(PLACES), unique_by=lambda p: p[0]
    ),
    ratings=st.lists(st.tuples(USERS, PLACES, st.integers(1, 5)), unique_by=lambda row: row[:2], max_size=20),
    checkins=st.lists(st.tuples(USERS, PLACES)),
    friends=PAIRS,
    trust=PAIRS,
)


@pytest.mark.parametrize("skill", SKILLS)
@given(known=TOWNS, user=USERS | st.just("stranger"), k=st.integers(1, 4), tuned=st.booleans())
def test_a_proposer_refuses_with_a_reason_or_ranks_eligible_places(skill, known, user, k, tuned):
    proposer = skill(QUICK)
    asked = query(known, user, proposer.learn(known) if tuned else {}, k=k)
    with np.errstate(invalid="raise", divide="raise"):
        cast = cast_ballot(proposer, asked)
    if isinstance(cast, Refusal):
        assert cast.refused
        return
    assert len(cast.places) <= k
    assert asked.eligible[known.places.find(cast.places)].all()
    for reason in give_reasons(proposer, asked, cast.places).reasons.values():
        assert not set(reason.text.split()) & set(known.users)


def test_contextag_puts_the_nearest_first_and_places_without_a_position_last():
    places = [("far", None, 0, -170), ("near", None, 0, -179.9), "busy", "quiet"]
    known = evidence(places, checkins=[("bo", "busy")])
    assert ballot(HereAndNow(), known, at=(0, 179.9)).places == ["near", "far", "busy", "quiet"]


def test_without_a_position_contextag_goes_by_visits_and_a_rating_is_one():
    known = evidence("abcd", ratings=[("bo", "c", 1), ("cy", "c", 1)], checkins=[("bo", "b", None, 3), ("bo", "d")])
    assert ballot(HereAndNow(), known).places == ["b", "c", "d", "a"]


def test_eligibility_applies_before_the_list_is_cut():
    known = evidence(map(str, range(10, 40)))
    assert ballot(HereAndNow(), known, k=2, exclude=list(map(str, range(10, 20)))).places == ["20", "21"]


def test_strangers_check_ins_are_a_reason_only_where_three_agree():
    known = evidence(checkins=[(user, "two") for user in ("ana", "b", "c")] + [(user, "three") for user in "bcd"])
    reasons = give_reasons(HereAndNow(), query(known), ["two", "three"]).reasons
    assert {place: reason.text for place, reason in reasons.items()} == {"three": "3 visits by 3 people"}


def test_clusterag_ranks_the_favourite_cluster_by_distance_to_its_centre():
    west = [(f"w{n}", None, 0, n / 10) for n in range(7)]
    east = [(f"e{n}", None, 0, 50 + n / 10) for n in range(7)]
    proposer = Clusters()
    model = proposer.learn(evidence(west + east))
    later = evidence([*west[:5], *east, "new"], checkins=[("ana", "w0"), ("ana", "w2"), ("ana", "e0", None, 9)])
    assert ballot(proposer, later, model=model).places == ["w3", "w4", "w1"]
    assert "no cluster yet" in ballot(proposer, later).refused
