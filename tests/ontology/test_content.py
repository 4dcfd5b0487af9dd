import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.content import NotUnderstood, Problem, Refusal, dump, parse, parse_outcomes
from ontology.negotiation import Ballot
from ontology.recommendation import Request
from ontology.records import Record


def read(kind=Request, **fields):
    return parse(json.dumps([fields]), kind)[0]


def test_only_the_user_is_required():
    assert read(user="ana") == Request(user="ana", k=10)


def test_the_number_42_is_the_user_42():
    assert read(user=42, exclude=[7]) == Request(user="42", exclude=["7"])


def test_words_are_taken_in_any_case_and_by_synonym():
    request = read(user="ana", weather=" Rain", mood="SAD")
    assert (request.weather, request.mood) == ("rainy", "upset")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"radius": 3}, "radius: unknown field"),
        ({"k": 0}, "k: should be greater than or equal to 1"),
        ({"k": 101}, "k: should be less than or equal to 100"),
        ({"k": True}, "k: should be a valid integer"),
        ({"at": [139.7, 35.6]}, "swapped"),
        ({"at": [float("nan"), 0]}, "finite"),
        ({"when": "2026"}, "when: should be an ISO 8601 time"),
        ({"when": "0001-01-01T00:00+14:00"}, "when: should lie in the years"),
        ({"radius_km": 2}, "radius_km needs a position"),
        ({"weather": "plaid"}, "'sunny'"),
        ({"user": "a\nb"}, "control character"),
        ({"user": " "}, "user: should not be empty"),
        ({"method": "magic"}, "'paper'"),
    ],
)
def test_a_faulty_request_is_refused_by_its_field(fields, cause):
    assert cause in read(**{"user": "ana"} | fields).error


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"act": "rate", "place": "p"}, "give 1 to 5 stars"),
        ({"act": "rate", "place": "p", "rating": 6}, "less than or equal to 5"),
        ({"act": "befriend", "friend": "ana"}, "themselves"),
        ({"act": "trust", "trusts": "ana"}, "themselves"),
        ({"act": "dance"}, "'checkin'"),
    ],
)
def test_a_faulty_record_is_refused_with_its_cause(fields, cause):
    assert cause in read(Record, user="ana", **fields).error


def test_one_faulty_item_does_not_cost_the_others():
    assert parse('[{"user": "a"}, 5]', Request) == [Request(user="a"), Problem(error="should be a JSON object")]


@pytest.mark.parametrize("body", ["", "{", '{"user": "a"}', "[]", json.dumps([{"user": "a"}] * 101), "[" * 5000])
def test_a_body_is_a_json_list_of_1_to_100(body):
    with pytest.raises(NotUnderstood, match="JSON"):
        parse(body, Request)


@given(st.text())
def test_a_body_is_printable_ascii_and_comes_back_whole(text):
    body = dump([Problem(error=text)])
    assert all(" " <= character <= "\x7f" for character in body)
    assert parse(body, Problem) == [Problem(error=text)]


def test_outcomes_are_told_apart_by_their_keys():
    body = '[{"places": ["a"]}, {"refused": "no"}, {"error": "oops"}, {"places": ["a", "a"]}]'
    assert parse_outcomes(body, Ballot, 4) == [
        Ballot(places=["a"]),
        Refusal(refused="no"),
        Problem(error="oops"),
        Problem(error="a place is ranked twice"),
    ]


def test_a_reply_of_the_wrong_length_is_void_for_every_item():
    assert (
        parse_outcomes('[{"places": ["a"]}]', Ballot, 2) == [Problem(error="the reply has 1 outcomes for 2 items")] * 2
    )
