from hypothesis import given
from hypothesis import strategies as st
from pref_voting.profiles import Profile

from waymoot.vote.borda import borda as count
from waymoot.vote.scales import paper_scales


def borda(ballots, k):
    return count(ballots, paper_scales(dict.fromkeys(ballots, 1), k))


@given(st.integers(2, 8).flatmap(lambda n: st.lists(st.permutations(range(n)), min_size=1, max_size=6)))
def test_borda_agrees_with_pref_voting(rankings):
    ballots = {f"voter{n}": list(map(str, ranking)) for n, ranking in enumerate(rankings)}
    tally = borda(ballots, k=len(rankings[0]))
    assert {int(each.place): each.points for each in tally} == Profile(rankings).borda_scores()
    assert [each.points for each in tally] == sorted((each.points for each in tally), reverse=True)


def test_a_first_place_earns_the_same_on_a_short_ballot_and_a_long_one():
    tally = borda({"short": ["a", "b"], "long": [f"p{n}" for n in range(50)]}, k=10)
    assert [(each.place, each.points) for each in tally[:2]] == [("p0", 9), ("a", 9)]


def test_the_order_of_arrival_does_not_matter():
    one, other = {"FrAg": ["a", "b"]}, {"TrAg": ["b", "a"]}
    assert borda(one | other, 2) == borda(other | one, 2)
    assert borda(one | other, 2)[0].place == "b"


def test_a_tie_goes_to_the_better_best_rank_before_the_earlier_voter():
    tally = borda({"RatAg": ["x", "a"], "TrAg": ["y", "a"], "Zed": ["b"]}, k=3)
    assert [each.place for each in tally] == ["x", "y", "b", "a"]
