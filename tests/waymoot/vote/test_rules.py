import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pref_voting.c1_methods import copeland
from pref_voting.grade_methods import approval
from pref_voting.grade_profiles import GradeProfile
from pref_voting.iterative_methods import instant_runoff_for_truncated_linear_orders
from pref_voting.profiles_with_ties import ProfileWithTies

from ontology.recommendation import Rule
from tests.support.data import answer_of, society_of, town
from waymoot.skills import SKILLS
from waymoot.vote import rules
from waymoot.vote.borda import Count
from waymoot.vote.scales import paper_scales

LONGEST = 6
BALLOT = st.lists(st.integers(0, LONGEST - 1), min_size=1, unique=True)


def winners(scores):
    return sorted(int(place) for place, score in scores.items() if score == max(scores.values()))


@settings(max_examples=200)
@given(st.lists(st.tuples(BALLOT, st.integers(1, 4)), min_size=1, max_size=6))
def test_every_rule_agrees_with_pref_voting_on_weighted_ballots_short_ones_included(cast):
    ballots = {f"v{number}": list(map(str, ballot)) for number, (ballot, _) in enumerate(cast)}
    counts = [weight for _, weight in cast]
    weights = dict(zip(ballots, counts, strict=True))
    ranks = [{place: rank for rank, place in enumerate(ballot, 1)} for ballot, _ in cast]
    profile = ProfileWithTies(ranks, rcounts=counts)

    def by_number(scores):
        return {int(place): score for place, score in scores.items()}

    assert by_number(rules.plurality(ballots, weights)) == profile.plurality_scores()
    assert winners(rules.runoff(ballots, weights)) == instant_runoff_for_truncated_linear_orders(profile)
    grades = [{place: int(place in each) for place in profile.candidates} for each in ranks]
    assert winners(rules.approval(ballots, weights)) == approval(GradeProfile(grades, [0, 1], gcounts=counts))

    profile.use_extended_strict_preference()
    assert by_number(rules.copeland(ballots, weights)) == profile.copeland_scores()
    assert winners(rules.copeland(ballots, weights)) == copeland(profile)
    winner = rules.condorcet_winner(ballots, weights)
    assert (winner and int(winner)) == profile.condorcet_winner()

    scales = paper_scales(weights, len(profile.candidates))
    beaten = {a: sum(profile.support(a, b) for b in profile.candidates) for a in profile.candidates}
    assert by_number(Count(ballots, scales).points) == beaten


def test_the_rules_can_all_differ_and_a_tie_goes_by_the_borda_count():
    ballots = {"x": ["a", "b"], "y": ["c", "b"], "z": ["d", "c", "b"]}
    orders = rules.by_every_rule(["c", "b", "a", "d"], ballots, {"x": 0.4, "y": 0.35, "z": 0.25})
    assert {rule: "".join(order) for rule, order in orders.items()} == {
        "borda": "cbad",
        "plurality": "acdb",
        "approval": "bcad",
        "copeland": "cbad",
        "runoff": "cadb",
    }


def test_weights_that_add_up_to_the_same_tie():
    ballots = {"x": ["a", "b"], "y": ["a", "b"], "z": ["b", "a"]}
    assert rules.condorcet_winner(ballots, {"x": 0.1, "y": 0.2, "z": 0.3}) is None


@pytest.mark.parametrize("method", ["tuned", "paper"])
@pytest.mark.parametrize("rule", list(Rule)[1:])
def test_an_answer_follows_the_rule_and_the_weights_of_its_request(rule, method):
    weights = {"ratag": 1.5, "FrAg": 1, "ContextAg": 1, "TrAg": 0}
    fields = {"rule": rule, "weights": weights, "method": method, "ballots": True, "variety": False}
    answer = answer_of(society_of(town(), tuned=False), voters=SKILLS, **fields)
    assert answer.weights == {"RatAg": 1.5, "FrAg": 1, "ContextAg": 1}
    scores = rules.scores_by(rule, answer.ballots, answer.weights)
    assert [place.score for place in answer.places] == sorted(scores.values(), reverse=True)[:10]
    assert [place.score for place in answer.places] == [scores[place.id] for place in answer.places]
