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


def test_the_check_in_of_a_members_friend_counts_only_if_they_are_a_friend_of_all():
    def order(place, friends):
        visits = [(f"stranger{number}", each) for number, each in enumerate(IDS) if each != place] + [("dee", place)]
        return decide(evidence(PLACES, checkins=visits, friends=friends), others=["bo"], k=12).order

    friends = [("ana", "bo"), ("bo", "dee")]
    assert order("steak3", friends) == order("vegan3", friends)
    assert order("vegan3", [*friends, ("ana", "dee")]).index("vegan3") < order("vegan3", friends).index("vegan3")


def test_a_group_that_likes_cafes_gets_one_branch_of_a_chain_in_its_first_five():
    branches = [(f"c{number}", "Beans", 60, 25, "cafe") for number in range(8)]
    known = evidence([*PLACES, *branches], tastes=[("ana", "cafe", True), ("bo", "cafe", True)])
    assert [place[0] for place in decide(known, others=["bo"], k=5).order].count("c") == 1
    assert {place[0] for place in decide(known, others=["bo"], k=5, variety=False).order} == {"c"}


def test_an_empty_answer_says_why_and_does_not_count_the_vetoes():
    visits = [(user, f"pub{number}") for user in MEMBERS for number in (1, 2, 3)]
    been = decide(evidence(PLACES, checkins=visits), categories=["pub"]).answer("", {})
    assert (been.group.suits_everyone, "set `revisit`" in been.notes[0]) == (True, True)
    past_the_end = decide(evidence(PLACES, [("bo", "pub1", 1)]), categories=["pub"], offset=2).answer("", {})
    assert past_the_end.notes == ["the list ends before this page"]
