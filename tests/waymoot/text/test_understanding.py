import json
from datetime import UTC, datetime

import pytest

from ontology.content import parse_item
from ontology.recommendation import Request
from ontology.understood import Name, Understood
from tests.support.data import evidence, explained, society_of
from waymoot.text import understanding
from waymoot.text.moments import moment_for
from waymoot.text.phrases import phrases_of

AT, NOON = (35.68, 139.76), "2026-07-08T12:30"
PLACES = {
    "cafe": ("Blue Door", "cafe", {"wheelchair": "yes"}),
    "sushi": ("すし 銀座本店", "restaurant;sushi", {"diet:vegan": "no"}),
    "greens": ("Greens", "restaurant", {"diet:vegan": "only", "wheelchair": "limited"}),
    "pizza": ("Luigi's", "restaurant;pizza", {"diet:vegan": "Yes"}),
    "pub": ("The Bar", "pub", {"diet:vegan": "yes"}),
    "bar": ("Luigi's Corner", "bar", {}),
    "museum": ("Эрмитаж", "museum", {"name:en": "Hermitage Museum", "wheelchair": "yes"}),
    "tower": ("東京タワー", "attraction", {}),
    "mosque": ("مَسْجِد النور", "mosque", {}),
    "own": ("Board Room", "Spieleabend", {}),
}


@pytest.fixture(scope="module")
def town():
    rows = [
        {
            "id": id_,
            "name": name,
            "categories": categories,
            "attributes": json.dumps(tags, ensure_ascii=False) if tags else None,
        }
        | {"lat": AT[0] + number / 2000, "lon": AT[1]}
        for number, (id_, (name, categories, tags)) in enumerate(PLACES.items())
    ]
    secret = {
        "id": "flat",
        "name": "Zanzibar Hideout",
        "categories": "lair",
        "private_to": "bo",
        "lat": 35.7,
        "lon": 139.7,
    }
    far = {"id": "far", "name": "Faraway Falls", "lat": 34, "lon": 135, "opening_hours": "02:00-03:00"}
    gone = {"id": "gone", "name": "Bygone Diner", "categories": "diner", "hidden": True}
    places = [*rows, secret | {"attributes": '{"alt_name": "Greenz", "code": "1234"}'}, far, gone]
    return society_of(evidence(places, ratings=[("ana", "far", 5)]), tuned=False)


def ask(town, text=None, **fields):
    return explained(town, **{"text": text, "at": AT, "when": NOON} | fields)


def found(town, text=None, **fields):
    return {place.id for place in ask(town, text, **fields).places}


@pytest.mark.parametrize("method", ["tuned", "paper"])
@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Where can I get a good COFFEE?", "cafe"),
        ("vegan lunch", "greens pizza"),
        ("things to see", "museum tower mosque"),
        ("wheelchair-accessible museums", "museum"),
        ("sushi or pizza", "sushi pizza"),
        ("sushi, pizza", "sushi pizza"),
        ("restaurants but no pizza or sushi", "greens"),
        ("resturant without pizza", "sushi greens"),
        ("近くのカフェ", "cafe"),
        ("spieleabend", "own"),
        ("bars", "pub bar"),
        ("show me a restaurant, anything but pizza and sushi", "greens"),
        ("no idea where to eat after work, I don't eat pizza", "cafe sushi greens"),
        ("a restaurant, but not Luigi's", "sushi greens"),
        ("food, but not Blue Door", "sushi greens pizza"),
        ("a restaurant in Luigi", "sushi greens pizza"),
        ("a museum for kids within walking distance", "museum"),
        ("cocktails", "pub bar"),
        ("おいしい寿司が食べたい", "sushi"),
    ],
)
def test_words_become_filters(town, text, places, method):
    assert found(town, text, method=method) == set(places.split())


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("эрмитаж", "museum"),
        ("Эрмиташ", "museum"),
        ("ermitazh", "museum"),
        ("hermitaeg museum", "museum"),
        ("東京タワー", "tower"),
        ("東京タワ", "tower"),
        ("銀座", "sushi"),
        ("مسجد النور", "mosque"),
        ("bluedoor", "cafe"),
        ("blu door", "cafe"),
        ("luigis", "pizza"),
        ("luigi bar", "bar"),
        ("the bar", "pub"),
        ("how do I get to the Hermitage?", "museum"),
    ],
)
def test_a_name_is_found_in_any_script_and_with_typos(town, text, first):
    answer = ask(town, text)
    assert (answer.places[0].id, answer.understood.unknown) == (first, [])


def test_a_named_place_is_offered_though_it_is_far_closed_and_visited(town):
    (falls,) = ask(town, "faraway falls", user="ana").places
    assert (falls.id, falls.open) == ("far", "no")


def test_the_answer_says_what_it_understood_and_names_what_it_did_not(town):
    answer = ask(town, "cheap cofee on a rainy day")
    said = answer.understood
    assert [term.means for term in said.terms] == ["a café", "weather: rainy"]
    assert (said.corrected, said.unknown, answer.situation.weather) == ({"cofee": "coffee"}, ["cheap"], "rainy")
    assert '"cheap"' in answer.notes[0]
    nothing = ask(town, "xyzzy")
    assert (nothing.places, nothing.understood.unknown) == ([], ["xyzzy"])
    assert ask(town, "zoo").notes == ['no place is known to fit "zoo"']
    assert (ask(town, "🍕").understood.unknown, ask(town, " ").understood) == (["🍕"], None)


@pytest.mark.parametrize(
    "text", ["a restaurant near the Hermitage", "restaurant by the museum, open now", "東京タワーの近くのレストラン"]
)
def test_near_a_landmark_asks_from_there(town, text):
    (nearest, *_) = ask(town, text, at=None).places
    assert (nearest.id, nearest.distance_km) == ("pizza", pytest.approx(0.222 if "東京" in text else 0.167, abs=0.01))


def test_a_meal_is_asked_for_at_its_next_time_unless_the_request_states_one(town, monkeypatch):
    monkeypatch.setattr(understanding, "now", lambda: datetime(2026, 7, 8, 13, tzinfo=UTC))  # 22:00 in Tokyo
    assert ask(town, "breakfast", when=None).situation.local_time.isoformat() == "2026-07-09T08:00:00+09:00"
    assert ask(town, "breakfast").situation.daytime == "noon"


@pytest.mark.parametrize(
    ("text", "hour", "moment"),
    [
        ("tonight", 20, None),
        ("tomorrow morning", 20, "Thu 09"),
        ("tomorrow morning", 1, "Wed 09"),
        ("late lunch", 1, "Wed 12"),
        ("dinner on saturday", 20, "Sat 19"),
        ("dinner 9pm", 12, "Wed 21"),
    ],
)
def test_words_for_a_time_mean_the_next_such_time(text, hour, moment):
    found = moment_for(datetime(2026, 7, 8, hour), phrases_of(text.split(), lambda _: False))
    assert (found and f"{found:%a %H}") == moment


def test_where_needs_one_value_of_every_key_and_not_categories_leaves_out_any(town):
    assert found(town, where={"diet:vegan": ["yes", "only"], "wheelchair": "limited"}) == {"greens"}
    assert found(town, where={"diet:vegan": ["yes"]}, not_categories=["Pub", "zoo"]) == {"pizza"}
    (cafe,) = ask(town, categories=["cafe"]).places
    assert (cafe.categories, cafe.attributes, cafe.open) == (["cafe"], {"wheelchair": "yes"}, "unknown")


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "zanzibar hideout"},
        {"text": "zanzibr"},
        {"text": "greenz"},
        {"text": "coffee near zanzibar"},
        {"text": "lair"},
        {"where": {"code": ["1234"]}},
        {"not_categories": ["lairs"]},
    ],
)
@pytest.mark.parametrize("user", ["ana", None])
def test_a_private_place_changes_no_one_elses_matches_or_hints(town, fields, user):
    table = town.evidence.places.table.assign(attributes=list(map(town.evidence.places.attributes.text, range(13))))
    without = evidence(table[table["id"] != "flat"].drop(columns="seq").to_dict("records"), ratings=[("ana", "far", 5)])
    assert ask(town, user=user, **fields) == ask(society_of(without, tuned=False), user=user, **fields)
    assert ask(town, user="bo", **fields) != ask(society_of(without, tuned=False), user="bo", **fields)


def test_a_hidden_place_is_no_match_and_a_client_cannot_say_what_was_understood(town):
    assert found(town, "bygone") == found(town, candidates=["gone"]) == set()
    forged = Understood(name=Name(words="x", means="x", exact=["far"], partial=[]))
    assert ask(town, understood=forged) == ask(town)


@pytest.mark.parametrize(
    "fields", [{"text": "x" * 201}, {"where": dict.fromkeys(map(str, range(21)), "a")}, {"where": {"a": []}}]
)
def test_a_question_past_a_limit_is_refused(fields):
    assert parse_item(fields, Request).error.startswith(next(iter(fields)))
