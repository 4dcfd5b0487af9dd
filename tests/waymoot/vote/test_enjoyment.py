"""Places that the user will be glad to have gone to come first."""

from ontology.negotiation import Ballot, Call, Prediction
from ontology.recommendation import Request, Situation
from tests.support.data import answer_of, evidence, society_of, town
from waymoot.vote.election import Election
from waymoot.vote.enjoyment import LEADING, by_enjoyment

PLACES = [f"p{n:03}" for n in range(100)]


def election(**fields):
    call = Call(request=Request(user="ana", method="tuned", **fields), situation=Situation(), version=0, generation=0)
    known = evidence(PLACES, ratings=[("bo", "p099", 5)])
    return Election(known, call, ["RatAg"], {"RatAg": Ballot(places=PLACES)}, {})


def test_the_order_by_hand():
    # a: ln 3 + 1 = 2.10; b: ln 4 + 0.4 = 1.79; c, at the median: ln 5 + 0.4 = 2.01; d: ln 6 = 1.792
    assert by_enjoyment("abcd", {"a": 3, "b": 3.6, "d": 5}, 1) == (list("bdca"), [])
    assert by_enjoyment("abcd", {"a": 3, "b": 3.6, "d": 5}, 2) == (list("badc"), [])


def test_a_place_expected_to_be_disliked_is_set_apart_only_beside_one_expected_to_be_liked():
    assert by_enjoyment("abc", {"a": 2.5, "b": 3.4, "c": 3.5}, 1) == (list("bc"), ["a"])
    assert by_enjoyment("abc", {"a": 2.5, "b": 2.5, "c": 2.6}, 1) == (list("abc"), [])


def test_ratag_is_asked_for_the_leading_places_and_then_only_for_other_winners():
    counted = election(k=10, offset=45)
    first = counted.stars_wanted()
    assert first.places == PLACES[:LEADING]
    counted.hear(first, Prediction(ratings=dict.fromkeys(first.places, 4) | {"p000": 2}))
    second = counted.stars_wanted()
    assert second.places == PLACES[LEADING:56]
    counted.hear(second, Prediction(ratings={"p055": 3}))
    assert counted.stars_wanted() is None
    assert [place.rating for place in counted.answer("c", {}).places] == [4] * 4 + [None] * 5 + [3]
    assert (counted.poll().stars["p000"], counted.poll().order) == (2, PLACES[1:56])


def test_a_ratag_that_gave_no_stars_is_not_asked_again():
    counted = election(k=100)
    counted.hear(counted.stars_wanted(), None)
    assert counted.stars_wanted() is None
    assert counted.answer("c", {}).places[-1].rating > 3


def test_in_the_demo_no_place_expected_to_be_disliked_stands_above_one_expected_to_be_liked():
    society, mixed = society_of(town(), tuned=False), 0
    for user in town().user_ids[:40]:
        stars = [place.rating for place in answer_of(society, user, k=100).places if place.points and place.rating]
        sides = [each >= 3.5 for each in stars[:LEADING] if not 2.5 < each < 3.5]
        assert sides == sorted(sides, reverse=True), user
        mixed += len(set(sides)) == 2
    assert mixed > 5


def test_variety_draws_on_no_place_that_is_expected_to_be_disliked_however_far_down_the_tally():
    cafes, museums = [f"cafe{n}" for n in range(60)], [f"museum{n}" for n in range(6)]
    places = [{"id": id_, "categories": id_.rstrip("0123456789")} for id_ in cafes + museums]
    ratings = [(f"u{n}", id_, 5 if id_ in cafes else 1) for n in range(30) for id_ in cafes + museums]
    call = Call(request=Request(user="ana", method="tuned"), situation=Situation(), version=0, generation=0)
    counted = Election(evidence(places, ratings), call, ["RatAg"], {"RatAg": Ballot(places=cafes + museums)}, {})
    assert counted.order == cafes[:10]
    assert max(counted.poll().stars[museum] for museum in museums) <= 2.5
