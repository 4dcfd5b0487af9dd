import pytest

from ontology.content import Refusal
from ontology.negotiation import Ballot, Call, Explanation
from ontology.recommendation import Reason, Request, Situation
from tests.support.data import evidence
from waymoot.evidence.eligibility import eligible
from waymoot.vote.election import Election

TOWN = evidence(
    places=[
        {"id": "cafe", "lat": 0, "lon": 0, "categories": "Cafe;bakery"},
        {"id": "park", "lat": 0, "lon": 0.02, "categories": "park"},
        {"id": "nowhere"},
        {"id": "seen"},
        {"id": "bo's", "private_to": "bo"},
    ],
    ratings=[("ana", "seen", 2), ("bo", "unlisted", 5)],
    checkins=[("bo", "park")],
)


def answer(bids, known=TOWN, results=None, **fields):
    call = Call(request=Request(user="ana", method="paper", **fields), situation=Situation(), version=0, generation=0)
    return Election(known, call, ["RatAg", "TrAg"], bids, {}).answer("c", results or {})


def ids(given):
    return [place.id for place in given.places]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "cafe nowhere park"),
        ({"revisit": True}, "cafe nowhere park seen"),
        ({"user": "bo"}, "bo's cafe nowhere seen"),
        ({"exclude": ["cafe", "unheard of"]}, "nowhere park"),
        ({"categories": ["CAFE", "zoo"]}, "cafe"),
        ({"at": (0, 0), "radius_km": 2.2}, "cafe"),
        ({"at": (0, 0), "radius_km": 2.3}, "cafe park"),
        ({"candidates": ["seen", "park", "bo's", "unlisted"]}, "park seen"),
        ({"candidates": ["seen", "park"], "categories": ["park"]}, "park"),
    ],
)
def test_eligibility(fields, expected):
    mask = eligible(TOWN, Request(**{"user": "ana"} | fields), Situation())
    assert [place for place, allowed in zip(TOWN.places.ids, mask, strict=True) if allowed] == expected.split()


def test_a_place_reports_its_distance_votes_reasons_and_the_mean_of_its_predictions():
    bids = {
        "RatAg": Ballot(places=["cafe", "park"], ratings={"park": 4}),
        "TrAg": Ballot(places=["park"], ratings={"park": 5}),
    }
    reasons = {"TrAg": Explanation(reasons={place: Reason(kind="trust", text="t") for place in ("park", "cafe")})}
    park, cafe = answer(bids, results=reasons, k=3, at=(0, 0)).places[:2]
    assert (park.distance_km, park.rating, park.ranks) == (2.224, 4.5, {"RatAg": 2, "TrAg": 1})
    assert [reason.by for reason in (*park.reasons, *cafe.reasons)] == ["TrAg"]


def test_candidates_that_nobody_voted_for_come_last_and_unknown_ones_are_noted():
    given = answer({"RatAg": Ballot(places=["park"])}, candidates=["seen", "cafe", "park", "typo"], voters=["RatAg"])
    assert [(place.id, place.rating) for place in given.places] == [("park", None), ("cafe", None), ("seen", None)]
    assert given.notes == ["left out, as the store lists no such place: typo"]


def test_a_short_list_is_filled_unless_the_request_names_its_voters():
    bids = {"RatAg": Ballot(places=["nowhere"])}
    assert (ids(answer(bids)), answer(bids).missing) == (["nowhere", "park", "cafe"], ["TrAg"])
    assert (ids(answer(bids, voters=["RatAg"])), answer(bids, voters=["RatAg"]).missing) == (["nowhere"], [])


@pytest.mark.parametrize(
    ("known", "fields", "note"),
    [
        (TOWN, {}, "not personal"),
        (evidence(), {}, "waymoot import"),
        (evidence(ratings=[("ana", "a", 3)]), {}, "has been to every place"),
        (TOWN, {"categories": ["park"], "exclude": ["park"]}, "filters"),
        (TOWN, {"voters": ["RatAg"]}, "none of the voters"),
    ],
)
def test_an_empty_or_impersonal_list_says_why(known, fields, note):
    (said,) = answer({"RatAg": Refusal(refused="no")}, known, **fields).notes
    assert note in said


def test_corag_fills_a_short_list_by_likes():
    known = evidence("abc", ratings=[("bo", "a", 1), ("cy", "a", 2), ("bo", "b", 3)], checkins=[("bo", "c")])
    call = Call(request=Request(user="ana", method="tuned"), situation=Situation(), version=0, generation=0)
    assert ids(Election(known, call, [], {}, {}).answer("c", {})) == ["c", "b", "a"]
