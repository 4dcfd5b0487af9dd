"""What holds for every proposer, and ContextAg's and ClusterAg's own order."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.content import Refusal
from tests.support.data import ballot, evidence, query
from tests.support.towns import AT, TOWNS, USERS
from waymoot.paper.clusters import PaperClusters
from waymoot.paper.context import PaperContext
from waymoot.proposer import cast_ballot, give_reasons, tune_on_replay
from waymoot.settings import Paper, Settings
from waymoot.skills import SKILLS
from waymoot.tuning.replay import Replay

QUICK = Settings(paper=Paper(rounds=3))


@pytest.mark.parametrize("skill", SKILLS.values())
@given(known=TOWNS, user=USERS | st.just("stranger"), k=st.integers(1, 4), tuned=st.booleans(), at=AT)
def test_a_proposer_refuses_with_a_reason_or_ranks_eligible_places(skill, known, user, k, tuned, at):
    proposer = skill(QUICK)
    with np.errstate(invalid="raise", divide="raise"):
        model = tune_on_replay(proposer, Replay(known))[0] if tuned else {}
        for method in ("paper", "tuned"):
            asked = query(known, user, model, k=k, at=at, method=method)
            cast = cast_ballot(proposer, asked)
            if isinstance(cast, Refusal):
                assert cast.refused
            else:
                assert len(cast.places) <= asked.request.depth
                assert asked.eligible[known.places.find(cast.places)].all()
    assert not {str(value) for array in model.values() for value in array.flat} & set(known.users)


def test_contextag_puts_the_nearest_first_and_places_without_a_position_last():
    places = [("far", None, 0, -170), ("near", None, 0, -179.9), "busy", "quiet"]
    known = evidence(places, checkins=[("bo", "busy")])
    assert ballot(PaperContext(), known, at=(0, 179.9)).places == ["near", "far", "busy", "quiet"]


def test_without_a_position_contextag_goes_by_visits_and_a_rating_is_one():
    known = evidence("abcd", ratings=[("bo", "c", 1), ("cy", "c", 1)], checkins=[("bo", "b", None, 3), ("bo", "d")])
    assert ballot(PaperContext(), known).places == ["b", "c", "d", "a"]


def test_eligibility_applies_before_the_list_is_cut():
    known = evidence(map(str, range(10, 40)))
    assert ballot(PaperContext(), known, k=2, exclude=list(map(str, range(10, 20)))).places == ["20", "21"]


def test_strangers_check_ins_are_a_reason_only_where_three_agree():
    known = evidence(checkins=[(user, "two") for user in ("ana", "b", "c")] + [(user, "three") for user in "bcd"])
    reasons = give_reasons(PaperContext(), query(known), ["two", "three"]).reasons
    assert {place: reason.text for place, reason in reasons.items()} == {"three": "3 visits by 3 people"}


def test_clusterag_ranks_the_favourite_cluster_by_distance_to_its_centre():
    west = [(f"w{n}", None, 0, n / 10) for n in range(7)]
    east = [(f"e{n}", None, 0, 50 + n / 10) for n in range(7)]
    proposer = PaperClusters()
    model = proposer.learn(evidence(west + east))
    later = evidence([*west[:5], *east, "new"], checkins=[("ana", "w0"), ("ana", "w2"), ("ana", "e0", None, 9)])
    assert ballot(proposer, later, model=model).places == ["w3", "w4", "w1"]
    assert "no cluster yet" in ballot(proposer, later).refused
