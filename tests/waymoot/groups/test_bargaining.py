from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ontology.content import Problem, Refusal
from ontology.groups import Offer, Stance, Table
from waymoot.evaluation.offline import bargain
from waymoot.groups.bargaining import MAX_ROUNDS, Bargaining
from waymoot.groups.strategy import Strategy
from waymoot.groups.utility import UNRANKED, by_fair_rule, utilities

PLACES = [f"p{number}" for number in range(60)]
RANKINGS = st.lists(st.tuples(st.sampled_from(PLACES), st.booleans()), min_size=1, unique_by=lambda pair: pair[0])
GROUPS = st.lists(RANKINGS.map(lambda pairs: utilities(*zip(*pairs, strict=True))), min_size=2, max_size=8)


def settle(members, strategy=Strategy):
    agenda = by_fair_rule(PLACES, members)
    return bargain({f"m{number}": strategy(each) for number, each in enumerate(members)}, agenda)


def test_utility_falls_by_rank_and_by_twenty_more_for_a_kind_that_is_not_favoured():
    assert list(utilities("abc", [False, True, False]).items()) == [("b", 1), ("a", 0.937), ("c", 0.93)]
    assert utilities("abc", [False] * 3) == utilities("abc", [True] * 3) == {"a": 1, "b": 0.997, "c": 0.993}
    assert min(utilities(range(250), [True] + [False] * 249).values()) > UNRANKED


def test_risk_is_the_share_of_utility_lost_by_taking_the_best_of_the_least_pleasing_offer():
    strategy = Strategy({"a": 1, "b": 0.8, "c": 0.6, "d": 0.2})
    table = Table(seat="", member="ana", round=2, own=["a", "b"], others=[["x", "b"], ["d", "c"]])
    assert (strategy.risk(table), strategy.accept(table)) == (approx((0.8 - 0.6) / 0.8), ["b"])
    assert strategy.offer(table) == ["c"]
    assert strategy.risk(table.model_copy(update={"own": list("abcd")})) == 1


def test_whoever_has_less_to_lose_gives_way():
    talks = settle([{"p0": 1, "p2": 0.9, "p1": 0.2}, {"p1": 1, "p2": 0.7, "p0": 0.5}])
    assert [(each.offers, each.risks) for each in talks.rounds] == [
        ({"m0": ["p0"], "m1": ["p1"]}, {"m0": 0.8, "m1": 0.5}),
        ({"m1": ["p2"]}, {"m0": 0.1, "m1": 0.286}),
        ({"m0": ["p2"]}, {"m0": 0, "m1": 0}),
    ]
    assert talks.agreed == "p2"


@given(GROUPS)
def test_a_negotiation_ends_on_no_place_that_all_rank_below_another_whatever_the_members_order(members):
    talks, backwards = settle(members), settle(members[::-1])
    assert 1 <= len(talks.rounds) <= MAX_ROUNDS
    assert (talks.agreed, len(talks.rounds)) == (backwards.agreed, len(backwards.rounds))
    order = sorted(talks.agenda, key=lambda place: place != talks.agreed)
    for position, chosen in enumerate(order):
        for later in order[position + 1 :]:
            assert not all(each.get(later, UNRANKED) > each.get(chosen, UNRANKED) for each in members)


@given(GROUPS, st.randoms(use_true_random=False))
def test_it_ends_whatever_the_delegates_say_and_only_on_the_agenda(members, random):
    class Erratic(Strategy):
        def offer(self, table):
            return random.sample([*PLACES, "vetoed"], random.randint(0, 2))

        def accept(self, table):
            return ["vetoed", *random.sample(PLACES, 5)]

        def risk(self, table):
            return random.choice([0, 0.5, 1])

    talks = settle(members, Erratic)
    assert len(talks.rounds) <= MAX_ROUNDS
    assert talks.agreed in (None, *PLACES)


def test_it_ends_in_conflict_when_those_who_should_give_way_stand_firm():
    talks = Bargaining(["ana", "bo"], ["a", "b"])
    talks.next_round()
    talks.hear_offers({"ana": Offer(places=["a"]), "bo": Offer(places=["b"])})
    talks.hear_stances({"ana": Stance(risk=0.2), "bo": Stance(risk=0.5)})
    assert talks.next_round() == ["ana"]
    assert not talks.hear_offers({"ana": Refusal(refused="no")})
    assert (talks.next_round(), talks.agreed) == ([], None)


def test_a_silent_or_faulty_party_is_lost_and_the_others_go_on():
    talks = Bargaining(["ana", "bo", "cy", "di"], ["a", "b"])
    talks.next_round()
    assert talks.hear_offers({"ana": Offer(places=["a"]), "bo": Offer(places=["a"]), "cy": Offer(places=["b"])})
    talks.hear_stances({"ana": Stance(risk=0.5), "bo": Stance(risk=0.5), "cy": Problem(error="oops")})
    assert (talks.rounds[0].lost, talks.agreed) == (["di", "cy"], "a")
