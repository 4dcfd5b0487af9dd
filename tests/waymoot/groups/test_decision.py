import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.recommendation import Request
from tests.support.data import evidence, society_of
from tests.support.groups import PLACES, TASTES
from waymoot.evaluation.offline import negotiate
from waymoot.groups.utility import UNRANKED

MEMBERS = ["ana", "bo", "cy"]
IDS = [place[0] for place in PLACES]
PAIRS = st.lists(st.tuples(st.sampled_from(MEMBERS), st.sampled_from(IDS)), unique=True, max_size=14)


def decide(known, user="ana", others=("bo", "cy"), **fields):
    return negotiate(society_of(known, tuned=False), Request(user=user, with_=list(others), **fields))


@pytest.mark.parametrize("dislikes", [[], [("cy", "steak_house", False)]])
@pytest.mark.parametrize("where", [{}, {"at": (60, 25), "when": "2026-07-04T13:00"}])
def test_two_steak_lovers_and_a_vegan_who_all_like_markets_go_to_a_market_whoever_asks(dislikes, where):
    known = evidence(PLACES, tastes=TASTES + dislikes)
    orders = [decide(known, user, [other for other in MEMBERS if other != user], **where).order for user in MEMBERS]
    assert orders[0][0].startswith("market")
    assert orders[0] == orders[1] == orders[2]


def test_so_they_do_when_only_their_ratings_show_it():
    ratings = [(user, place, 5) for user in ("ana", "bo") for place in ("steak1", "steak2", "market1")]
    ratings += [("cy", place, 5) for place in ("vegan1", "vegan2", "market1")]
    assert decide(evidence(PLACES, ratings)).order[0] in ("market2", "market3")


@given(PAIRS, PAIRS, PAIRS, st.permutations(MEMBERS))
def test_no_veto_wins_while_another_place_is_left_nor_a_place_that_all_rank_lower(low, dismissed, visits, members):
    known = evidence(
        PLACES,
        ratings=[(*pair, 2) for pair in low],
        checkins=visits,
        feedback=[(*pair, "dismiss") for pair in dismissed],
        tastes=TASTES,
    )
    decision = decide(known, members[0], members[1:], k=12, revisit=True)
    vetoed = {place for _, place in low + dismissed}
    assert set(decision.order) == (set(IDS) - vetoed or set(IDS))
    assert decision.result.suits_everyone == (vetoed != set(IDS))
    assert decision.order == decide(known, k=12, revisit=True).order
    utilities = decision.agenda.utilities.values()
    for position, chosen in enumerate(decision.order if decision.result.suits_everyone else ()):
        for later in decision.order[position + 1 :]:
            assert not all(each.get(later, UNRANKED) > each.get(chosen, UNRANKED) for each in utilities)


def test_where_nothing_suits_everyone_the_fewest_vetoes_come_first_and_no_reason_tells_whose():
    ratings = [("bo", "pub1", 1), ("cy", "pub1", 1), ("bo", "pub3", 2), ("cy", "pub3", 2)]
    known = evidence(PLACES, ratings, friends=[("ana", "bo"), ("ana", "cy")], tastes=[("ana", "pub", False)])
    answer = decide(known, categories=["pub"]).answer("", {})
    assert (answer.places[0].id, len(answer.places), answer.group.suits_everyone) == ("pub2", 3, False)
    assert {reason.kind for place in answer.places for reason in place.reasons} == {"least-bad"}
    assert any(note.startswith("nothing suits everyone") for note in answer.notes)


def test_a_good_rating_overrules_a_dislike_of_the_kind():
    known = evidence(PLACES, [("bo", "pub1", 5)], tastes=[("bo", "pub", False)])
    assert decide(known, categories=["pub"]).order == ["pub1"]


def test_a_place_that_some_have_been_to_may_come_up_but_not_one_that_all_have_nor_a_private_one():
    private = [{"id": f"{user}'s home", "private_to": user} for user in MEMBERS]
    visits = [(user, place) for user in MEMBERS for place in ("pub1", f"{user}'s home")] + [("ana", "pub2")]
    known = evidence([*PLACES, *private], checkins=visits)
    assert set(decide(known, k=20).order) == set(IDS) - {"pub1"}
    assert set(decide(known, k=20, revisit=True).order) == set(IDS)


def test_two_pages_are_one_longer_list():
    known = evidence(PLACES, tastes=TASTES)
    pages = [decide(known, k=3, offset=offset).answer("", {}).places for offset in (0, 3)]
    assert [place.id for page in pages for place in page] == decide(known, k=6).order
