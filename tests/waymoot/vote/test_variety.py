"""Variety, pages and `like`."""

from collections import Counter

import pytest
from pydantic import ValidationError

from ontology.negotiation import Ballot, Call
from ontology.recommendation import Request
from tests.support.data import answer_of, evidence, society_of, stars, town
from waymoot.vote.election import Election
from waymoot.world.situation import worked_out

CAFES, PUBS = ([f"{kind}{n}" for n in range(12)] for kind in ("cafe", "pub"))


def election(places, **fields):
    """One voter, who ranks the places as they are given."""
    request = Request(user="ana", method="tuned", **fields)
    call = Call(request=request, situation=worked_out(request), version=0, generation=0)
    return Election(evidence(places), call, ["RatAg"], {"RatAg": Ballot(places=[each["id"] for each in places])}, {})


def of_kinds(ids, **columns):
    return [{"id": id_, "categories": id_.rstrip("0123456789"), **columns} for id_ in ids]


def test_each_ten_has_at_most_five_of_a_kind_and_the_poll_says_which_gave_way():
    counted = election(of_kinds(CAFES + PUBS), k=20)
    assert counted.order == CAFES[:5] + PUBS[:5] + CAFES[5:10] + PUBS[5:10]
    assert list(counted.poll().variety) == CAFES[5:]
    assert counted.poll().variety["cafe5"] == "its ten already have 5 of the kind cafe"


def test_a_chain_is_a_brand_or_else_a_name_in_any_spelling_even_where_its_kind_is_asked_for():
    names = {"cafe0": "Bean There", "cafe1": "BEAN THERE", "cafe2": "Bean There at the station", "cafe3": "Other"}
    places = [place | {"name": names[place["id"]]} for place in of_kinds(names)]
    places[2]["attributes"] = '{"brand": "Bean There"}'
    assert election(places, categories=["cafe"]).order == ["cafe0", "cafe3", "cafe1", "cafe2"]


@pytest.mark.parametrize(
    "fields",
    [{"variety": False}, {"categories": ["Café", "pub"]}, {"candidates": CAFES + PUBS}, {"like": ["cafe11"]}],
)
def test_no_kind_gives_way_where_it_is_asked_for_or_among_candidates_or_with_variety_off(fields):
    assert election(of_kinds(CAFES + PUBS), **fields).order == CAFES[:10]


@pytest.mark.parametrize(("lat", "pubs"), [(0.008, 5), (0.05, 0)])
def test_a_place_gives_way_only_to_one_that_is_near(lat, pubs):
    places = of_kinds(CAFES, lat=0.001, lon=0) + of_kinds(PUBS, lat=lat, lon=0)
    assert election(places, at=(0, 0), when="2026-07-10T17:00").order == CAFES[: 10 - pubs] + PUBS[:pubs]


def test_no_cafe_gives_way_to_a_park_in_the_rain():
    places = of_kinds([*CAFES, "park0"])
    assert ["park0" in election(places, weather=weather).order for weather in ("sunny", "rainy")] == [True, False]


@pytest.mark.parametrize("user", ["ana", "noor", None])
@pytest.mark.parametrize("fields", [{}, {"at": (35.93, 0.12), "when": "2026-07-04T23:30"}, {"like": ["p3"]}])
def test_pages_of_any_size_make_up_one_list(user, fields):
    def listed(**page):
        answer = answer_of(society_of(town(), tuned=False), user, **fields, **page)
        return [(place.id, place.points, place.rating) for place in answer.places]

    assert listed(k=10) + listed(k=10, offset=10) == listed(k=20)
    assert listed(k=7) + listed(k=60, offset=7) + listed(k=33, offset=67) == listed(k=100)


def test_a_page_beyond_the_limit_is_refused_and_one_beyond_the_list_says_so():
    with pytest.raises(ValidationError, match="at most 100"):
        Request(offset=95)
    past = answer_of(society_of(evidence("ab"), tuned=False), offset=10)
    assert (past.places, past.notes) == ([], ["the list ends before this page: 2 places fit"])


def test_like_follows_those_who_liked_the_same_and_not_the_askers_history_or_friends():
    ratings = stars("ana: a5; bo: a5 x5; cy: b5 y5; di: a5 x5; ed: b5 y5; flo: b5 y5")
    society = society_of(evidence(ratings=ratings, friends=[("ana", "bo")]), tuned=False)
    assert answer_of(society, "ana").places[0].id == "x"
    for user in ("ana", None):
        ids = [place.id for place in answer_of(society, user, like=["b"]).places]
        assert (ids[0], "b" in ids) == ("y", False)


def test_like_brings_the_same_kind_even_from_farther_away():
    places = of_kinds(CAFES, lat=0.003, lon=0) + of_kinds(PUBS, lat=0.001, lon=0)
    answer = answer_of(
        society_of(evidence(places), tuned=False), None, like=["cafe0"], at=(0, 0), when="2026-07-10T17:00"
    )
    assert Counter(place.categories[0] for place in answer.places) == {"cafe": 10}


def test_in_like_another_users_private_place_is_as_one_that_does_not_exist():
    mine = {"id": "secret", "categories": "pub", "private_to": "bo"}
    with_it, without_it = (
        answer_of(society_of(evidence(of_kinds(CAFES + PUBS) + more), tuned=False), like=["secret"])
        for more in ([mine], [])
    )
    assert with_it == without_it
    assert "ignored in `like`, as the store lists no such place: secret" in with_it.notes


def test_a_note_says_when_nothing_is_of_the_kind_that_like_names():
    society = society_of(evidence(of_kinds([*CAFES, "museum0"])), tuned=False)
    notes = (" ".join(answer_of(society, like=[place]).notes) for place in ("museum0", "cafe0"))
    assert ["same kind" in each for each in notes] == [True, False]
