"""Answers that a visitor would not call false or absurd."""

from datetime import datetime, timedelta

import pytest
from pytest import approx

from ontology.negotiation import Ballot, Call
from ontology.recommendation import Request
from tests.support.data import answer_of, evidence, query, society_of, stars, town
from waymoot.evidence.lifts import learn_lifts
from waymoot.evidence.visits import visits
from waymoot.proposer import cast_ballot, give_reasons, give_stars
from waymoot.tuned.timing import recent_visits
from waymoot.vote.election import Election
from waymoot.world.geo import spoken
from waymoot.world.situation import worked_out

THREE = ("bo", "cy", "di")
TOKYO, OSAKA = (35.68, 139.69), (34.69, 135.5)


def ask(known, user="ana", is_tuned=False, **fields):
    """As CorAg does it: with reasons and stars, and a short list filled."""
    society, request = society_of(known, is_tuned), Request(user=user, **{"method": "tuned"} | fields)
    call = Call(request=request, situation=worked_out(request), version=0, generation=0)
    queries = {name: query(known, model=society.models.get(name), **request.model_dump()) for name in society.proposers}
    bids = {name: cast_ballot(society.proposers[name], asked) for name, asked in queries.items()}
    election = Election(known, call, bids, bids, society.vote_model(bids) if is_tuned else {})
    while wanted := election.stars_wanted():
        election.hear(wanted, give_stars(society.proposers["RatAg"], queries["RatAg"], wanted.places))
    won = [winner.place for winner in election.winners]
    told = {
        name: give_reasons(society.proposers[name], asked, won)
        for name, asked in queries.items()
        if name in election.lists
    }
    return election.answer("", told)


def ids(answer):
    return [place.id for place in answer.places]


def reasons(answer, place):
    return {reason.kind: reason.text for reason in answer.places[ids(answer).index(place)].reasons}


def ratings(answer):
    return {place.id: place.rating for place in answer.places}


@pytest.mark.parametrize("is_tuned", [False, True])
@pytest.mark.parametrize(("tie", "who"), [("friends", "2 of your friends"), ("trust", "2 people you trust")])
def test_a_place_that_two_of_three_hated_comes_last_and_says_so(is_tuned, tie, who):
    given = stars("ana: s5; bo: s5 A4; cy: s5 A1; di: s5 A1") + [(user, "A", 5) for user in "vwxyz"]
    answer = ask(evidence("ABCs", given, **{tie: [("ana", user) for user in THREE]}), is_tuned=is_tuned)
    assert ids(answer) == ["B", "C", "A"]
    assert reasons(answer, "A") == {f"{tie}-disliked": f"{who} disliked it, though 1 liked it"}


def test_two_friends_dislike_is_not_cancelled_by_a_draw_nor_one_friends_by_a_lukewarm_crowd():
    friends = [("ana", user) for user in THREE]
    assert ids(ask(evidence("AB", stars("bo: A4; cy: A1; di: A1; e: A4"), friends=friends, trust=[("ana", "e")]))) == [
        "B",
        "A",
    ]
    lukewarm = [("bo", "A", 1), *((user, "A", 4 if user < "u" else 3) for user in "stuvwxyz")]
    assert ids(ask(evidence("AB", lukewarm, friends=friends))) == ["B", "A"]


def test_a_place_that_the_user_disliked_comes_last_with_their_own_stars():
    answer = ask(evidence("AB", [("ana", "A", 1), *((user, "A", 5) for user in "vwxyz")]), revisit=True)
    assert list(ratings(answer).items()) == [("B", None), ("A", 1)]


@pytest.mark.parametrize("critics", [1, 10])
def test_a_place_with_only_dislikes_comes_after_an_untried_one(critics):
    assert ids(ask(evidence("AB", [(f"u{n}", "A", 1) for n in range(critics)]))) == ["B", "A"]


def test_one_friends_praise_comes_with_a_warning_where_most_people_disliked_the_place():
    known = evidence(ratings=[("bo", "A", 5), *((user, "A", 1) for user in "vwxyz")], friends=[("ana", "bo")])
    assert list(reasons(ask(known), "A").values()) == [
        "5 people disliked it, though 1 liked it",
        "1 of your friends liked it",
    ]


def test_stars_never_contradict_all_the_ratings_that_they_rest_on():
    said = ratings(ask(evidence(ratings=[("bo", "A", 1), *((f"u{n}", "B", 5) for n in range(20))])))
    assert (said["A"], said["B"] > 4.5) == (None, True)


def test_an_empty_answer_names_each_cause():
    known = evidence([("a", None, 60, 25, "cafe", "Mo-Su 09:00-17:00")])
    notes = ask(known, categories=["cafe", "xyz"], at=(60.5, 25), when="2026-01-05T23:00").notes
    assert [word in note for word, note in zip(("xyz", "nothing is near", "closed"), notes, strict=True)] == [True] * 3


def test_one_friends_dislike_lowers_a_place_that_others_like_but_does_not_rule_it_out():
    crowd = [(user, place, 5) for user in "vwxyz" for place in "AB"]
    known = evidence("ABC", [*crowd, ("bo", "A", 1), ("stranger", "B", 1)], friends=[("ana", "bo")])
    answer = ask(known)
    assert (ids(answer), ids(ask(known, "sam"))) == (["B", "A", "C"], ["A", "B", "C"])
    assert reasons(answer, "A") == {
        "friends-disliked": "1 of your friends disliked it",
        "popular": "popular with 5 people, though 1 disliked it",
    }


@pytest.mark.parametrize("method", ["tuned", "paper"])
def test_praise_tells_of_those_who_disagree_and_is_not_given_where_they_are_the_more(method):
    ties = [("ana", user) for user in THREE] + [("bo", "cy"), ("cy", "di"), ("di", "bo")]
    known = evidence(ratings=stars("bo: A5 B5; cy: A4 B1; di: A1 B2"), friends=ties, trust=ties)
    answer = ask(known, method=method)
    assert reasons(answer, "A")["friends"] == "2 of your friends liked it, though 1 disliked it"
    assert reasons(answer, "A")["trust"] == "2 people you trust liked it, though 1 disliked it"
    assert reasons(answer, "B").keys() - {"popular"} == {"friends-disliked"}


def test_a_place_that_most_strangers_hated_is_called_neither_popular_nor_liked():
    given = [(f"u{n}", place, 5 if n < 3 or place == "s" else 1) for n in range(9) for place in "sA"]
    answer = ask(evidence(ratings=[*given, ("ana", "s", 5)]))
    assert reasons(answer, "A") == {"disliked": "6 people disliked it, though 3 liked it"}


@pytest.mark.parametrize("method", ["tuned", "paper"])
def test_a_reason_claims_only_the_likeness_that_exists(method):
    kinds = {"art": (0, "museum;art"), "sushi": (0.001, "sushi"), "war": (0.02, "Museum"), "pub": (0.03, "pub")}
    places = [(place, None, lat, 0, kind) for place, (lat, kind) in kinds.items()]
    known = evidence(places, [("ana", "art", 5)])
    clusters = society_of(known, tuned=False).proposers["ClusterAg"]
    told = give_reasons(clusters, query(known, method=method), ["art", "sushi", "war", "pub"]).reasons
    assert {place: reason.text for place, reason in told.items()} == {
        "tuned": {"war": "a museum, like art"},
        "paper": {"sushi": "near a place you have been to", "war": "museum, like a place you have been to"},
    }[method]
    assert give_reasons(clusters, query(evidence(places, [("ana", "art", 1)]), method=method), ["war"]).reasons == {}


@pytest.mark.parametrize("category", [None, "pub"])
@pytest.mark.parametrize("user", ["ana", "sam"])
@pytest.mark.parametrize(("count", "given"), [(3, 5), (10, 1)])
def test_a_few_equal_ratings_give_no_stars_to_the_places_that_nobody_rated(category, user, count, given):
    places = [(f"p{n:02}", None, None, None, category) for n in range(15)]
    known = evidence(places, [("ana", place[0], given) for place in places[:count]])
    said = ratings(ask(known, user, k=15))
    assert {said[place[0]] for place in places[count:]} == {None}
    assert all(2 < value < 4 for value in said.values() if value)


def test_a_users_ratings_of_pubs_speak_for_a_new_pub_and_say_nothing_of_a_museum():
    places = [(name, None, None, None, "pub" if name < "m" else "museum") for name in "abcdmn"]
    given = [(user, place, 1 if user == "ana" else 4) for user in ("ana", *THREE) for place in "abc"]
    known = evidence(places, [*given, ("bo", "m", 5)])
    hers, strangers = ratings(ask(known)), ratings(ask(known, "sam"))
    assert (hers["d"] < 3, strangers["d"], hers["n"]) == (True, None, None)
    assert hers["m"] == strangers["m"]


def test_without_ratag_the_biases_leave_the_same_places_without_stars():
    request = Request(user="ana", method="tuned")
    call = Call(request=request, situation=worked_out(request), version=0, generation=0)
    election = Election(evidence("ab", stars("bo: a5")), call, [], {"ContextAg": Ballot(places=["a", "b"])}, {})
    assert [place.rating is None for place in election.answer("", {}).places] == [False, True]


@pytest.mark.parametrize(
    ("km", "words"),
    [(0.0146, "20 m"), (0.0144, "10 m"), (0.025, "30 m"), (0.9946, "1.0 km"), (1.25, "1.3 km"), (4753.2, "4,753 km")],
)
def test_a_distance_has_one_figure_before_and_after_an_answer_rounds_it(km, words):
    assert spoken(km) == spoken(round(km, 3)) == words


@pytest.mark.parametrize("wrong", [datetime(2062, 1, 1), datetime(2026, 1, 1), datetime(1970, 1, 1)])
def test_one_wrong_date_leaves_recency_as_it_was(wrong):
    rows = [(user, place, datetime(2020, month, 1)) for user in THREE for place, month in (("new", 6), ("old", 1))]
    with_it, without = (
        recent_visits(evidence(["new", "old", "x"], checkins=rows + more)) for more in ([("ed", "x", wrong)], [])
    )
    assert with_it["this week"] == approx(without["this week"])
    assert without["this week"] == approx([3, 0, 0], abs=1e-3)


def test_a_check_in_and_a_rating_of_one_place_are_one_visit():
    rows = [{"user": "ana", "place": "a", "mood": "happy"}]
    known = evidence(ratings=[rows[0] | {"rating": 5, "weather": "sunny"}, ("bo", "a", 4)], checkins=rows)
    assert (known.history.visits.tolist(), known.popularity.tolist()) == ([1, 1], [2])
    assert visits(known)[["mood", "weather"]].count().tolist() == [1, 1]


def test_the_time_at_which_a_rating_was_given_teaches_no_habit():
    noon, places = datetime(2026, 1, 5, 12), [("lunch", None, 51, 0)]
    given = [(user, "lunch", 5, noon + timedelta(hours=11)) for user in THREE]
    assert learn_lifts(evidence(places, given)) == {}
    words = visits(evidence(places, given, [(user, "lunch", noon) for user in THREE]))["daytime"]
    assert words.dropna().tolist() == ["noon"] * 3


def two_cities(**rows):
    places = [
        (f"{city}{n}", None, lat + n / 500, lon) for city, (lat, lon) in (("t", TOKYO), ("o", OSAKA)) for n in range(12)
    ]
    given = [(f"u{user}", f"t{n}", 5) for user in range(9) for n in range(12)] + stars("ana: x5")
    return evidence(places[:18], [*given, ("ana", "t0", 5)], friends=[("ana", "u0")], trust=[("ana", "u1")], **rows)


@pytest.mark.parametrize("is_tuned", [False, True])
@pytest.mark.parametrize(
    "fields", [{}, {"radius_km": 1000}, {"candidates": [f"{c}{n}" for c in "to" for n in range(6)]}]
)
def test_near_places_come_before_any_that_is_hours_away_and_a_note_says_so(is_tuned, fields):
    answer = ask(two_cities(), is_tuned=is_tuned, at=OSAKA, **fields)
    assert [place[0] for place in ids(answer)] == [*"oooooo", *"tttt"]
    assert answer.notes[0] == "4 of these places are far: 396 km away or more"


def test_an_outside_voter_cannot_put_a_far_place_first():
    request = Request(user="ana", method="tuned", at=OSAKA, k=2)
    call = Call(request=request, situation=worked_out(request), version=0, generation=0)
    election = Election(two_cities(), call, [], {"FarAg": Ballot(places=["t1", "o3"])}, {})
    assert ids(election.answer("", {})) == ["o3", "o0"]


@pytest.mark.parametrize(
    ("fields", "note"),
    [
        ({"at": (0.12, 35.93)}, "nothing is near: the nearest place is 5,4"),
        ({"at": (0.12, 35.93)}, "km away; latitude and longitude may be swapped"),
        ({"at": (0.12, 35.93), "radius_km": 5}, "may be swapped"),
        ({"at": (0.12, 35.93), "method": "paper"}, "may be swapped"),
    ],
)
def test_a_position_far_from_everything_is_noted(fields, note):
    assert note in answer_of(society_of(town(), tuned=False), **fields).notes[0]


def test_a_swap_is_suggested_only_where_it_would_help_and_nothing_is_noted_in_town():
    society = society_of(town(), tuned=False)
    assert answer_of(society, at=(48.85, 2.35)).notes[0].endswith("km away")
    assert answer_of(society, at=(35.92, 0.12), open_now=False).notes == []
    assert ask(two_cities(), at=OSAKA, exclude=[f"o{n}" for n in range(6)]).notes[0].startswith("no place that fits")


@pytest.mark.parametrize(
    ("asked", "found"),
    [("café", "ab"), ("CAFE", "ab"), ("fast food", "c"), ("Fast-Food", "c"), ("バー", "d"), ("ハー", "")],
)
def test_a_category_is_found_however_it_is_spelled(asked, found):
    places = [
        (place, None, None, None, kind)
        for place, kind in zip("abcd", ["cafe", "Café", "fast_food", "バー"], strict=True)
    ]
    assert ids(ask(evidence(places), categories=[asked])) == list(found)


def test_an_unknown_category_is_named_with_the_nearest_known_but_never_that_of_anothers_private_place():
    places = [("a", None, None, None, "museum;bar"), {"id": "h", "categories": "musician", "private_to": "bo"}]
    said = 'no place has the category "musem"; the nearest known: museum'
    assert ask(evidence(places), categories=["musem"]).notes == [said]
    assert ask(evidence(places), categories=["bar", "musem"]).notes[0] == said
    assert ask(evidence(places), categories=["musician"]).notes[0].endswith("known: museum")
    assert "categories" in ask(evidence("a"), categories=["bar"]).notes[0]
