"""What a visitor would ask in real towns, on their first day, and what common sense expects.

The towns are by OpenStreetMap's contributors, the Overture Maps Foundation and Foursquare.
"""

from functools import cache

import pytest

from tests.support.data import answer_of, evidence, explained, load, public_data, society_of
from tests.support.osm import import_town
from waymoot.store.migrations import scratch_store
from waymoot.store.mirror import Mirror

TOWNS = {
    "Helsinki": ("helsinki.osm.pbf", (60.1699, 24.9445)),
    "Andorra": ("andorra.osm.pbf", (42.5075, 1.5218)),
    "Malé": ("maldives.osm.pbf", (4.1755, 73.5093)),
    "Edinburgh": ("edinburgh-overpass.geojson", (55.9533, -3.1883)),
    "Merseburg": ("overpass-reply.json", (51.3565, 11.9967)),
    "Chicago": ("overture-sample.parquet", (41.88, -87.63)),
    "Ōtsu": ("foursquare-sample.csv", (34.96, 135.94)),
}
ESPLANADE = 60.1675, 24.948
MORNING, NOON, EVENING, NIGHT, DAWN = (f"2026-07-10T{time}" for time in ("07:45", "12:30", "19:30", "23:30", "04:15"))
CAFES, MEALS = {"cafe", "coffee_shop", "bakery"}, {"restaurant", "fast_food", "food_court"}
BARS, OUTDOORS = (
    {"bar", "pub", "brewery", "nightclub"},
    {"park", "garden", "beach", "square", "memorial", "artwork", "peak", "viewpoint"},
)
SIGHTS = {"museum", "attraction", "place_of_worship", "gallery", "monument", "marketplace", "castle"}


@cache
def society(town):
    """Sue has rated three sushi bars, Pat ten pubs badly, and Mo one museum. Three others have stated a taste."""
    with scratch_store() as store:
        import_town(store, public_data("towns") / TOWNS[town][0])
        places = Mirror(store).latest().places
        sushi, pubs = (places.named(places.in_categories([kind]).nonzero()[0]) for kind in ("sushi", "pub"))
        ratings = [*(f"sue,{id_},5" for id_ in sushi[:3]), *(f"pat,{id_},1" for id_ in pubs[:10]), "mo,way/8033120,5"]
        tastes = "user,category,likes\nmia,museum,yes\nnoe,cafe,no\nvi,vegan,yes"
        load(store, ratings="\n".join(["user,place,rating", *ratings]), tastes=tastes)
        return society_of(Mirror(store).latest(), tuned=False)


def ask(town, **fields):
    return explained(society(town), **{"at": TOWNS[town][1], "when": NOON} | fields).places


def count(places, categories):
    return sum(not set(categories).isdisjoint(place.categories) for place in places)


@pytest.mark.parametrize(
    ("town", "fields", "wanted", "at_least", "never"),
    [
        ("Helsinki", {"when": MORNING}, CAFES, 7, BARS | {"museum"}),
        ("Helsinki", {"when": NOON}, MEALS, 5, {"nightclub", "plaque"}),
        ("Helsinki", {"when": EVENING}, MEALS | BARS, 9, {"museum", "bakery"}),
        ("Helsinki", {"when": NIGHT}, BARS, 6, OUTDOORS | {"museum"}),
        ("Helsinki", {"when": DAWN}, {"fast_food", "nightclub"}, 4, OUTDOORS | {"museum"}),
        ("Helsinki", {"at": None, "when": None}, SIGHTS, 8, MEALS | {"plaque"}),
        ("Helsinki", {"at": ESPLANADE, "weather": "sunny"}, {"park"}, 1, BARS),
        ("Helsinki", {"at": ESPLANADE, "weather": "stormy"}, MEALS | SIGHTS, 7, OUTDOORS),
        ("Helsinki", {"at": ESPLANADE, "weather": "rainy"}, MEALS | SIGHTS, 7, {"park"}),
        ("Helsinki", {"when": "2026-07-10T15:30", "mood": "tired"}, CAFES, 3, {"nightclub"}),
        ("Helsinki", {"text": "coffee"}, CAFES, 10, ()),
        ("Helsinki", {"text": "things to see"}, SIGHTS, 9, MEALS | {"plaque"}),
        ("Helsinki", {"text": "a beer", "when": NIGHT}, {"pub"}, 9, ()),
        ("Helsinki", {"text": "dinner but no burgers", "when": EVENING}, MEALS, 10, {"burger"}),
        ("Helsinki", {"user": "sue", "variety": False}, {"sushi"}, 4, ()),
        ("Helsinki", {"user": "sue"}, {"sushi"}, 3, ()),
        ("Helsinki", {"like": ["way/8033120"]}, {"museum"}, 5, ()),
        ("Helsinki", {"user": "pat", "when": NIGHT}, {"bar", "nightclub"}, 3, {"pub"}),
        ("Helsinki", {"user": "mo"}, {"museum"}, 3, ()),
        ("Helsinki", {"user": "mia"}, {"museum"}, 4, ()),
        ("Helsinki", {"user": "mia", "when": NIGHT}, BARS, 5, {"museum"}),
        ("Helsinki", {"user": "noe", "when": MORNING}, {"bakery"}, 1, {"cafe"}),
        ("Andorra", {"when": "2026-07-10T21:00"}, MEALS | BARS, 8, {"peak", "museum"}),
        ("Andorra", {"weather": "snowy", "when": "2026-01-10T12:30"}, MEALS | SIGHTS | CAFES, 8, {"peak", "park"}),
        ("Andorra", {"text": "a hike"}, {"peak", "lake", "waterfall", "nature_reserve"}, 10, ()),
        ("Andorra", {"text": "museus"}, {"museum"}, 10, ()),
        ("Malé", {"when": MORNING}, CAFES, 5, BARS),
        ("Malé", {"text": "mosque"}, {"mosque"}, 10, ()),
        ("Malé", {"text": "beaches"}, {"beach", "beach_resort"}, 8, ()),
        ("Malé", {"weather": "stormy"}, MEALS | CAFES | SIGHTS, 8, OUTDOORS),
        ("Edinburgh", {"text": "curry tonight", "when": EVENING}, {"indian", "curry"}, 9, ()),
        ("Edinburgh", {"text": "itallian"}, {"italian"}, 10, ()),
        ("Edinburgh", {"user": "sue"}, {"sushi", "japanese"}, 3, ()),
        ("Merseburg", {"text": "ice cream"}, {"ice_cream"}, 3, ()),
        ("Chicago", {"text": "pizza", "at": None}, {"pizza_restaurant"}, 10, ()),
        ("Ōtsu", {"text": "カフェ", "at": None}, {"Café", "Coffee Shop"}, 9, ()),
    ],
)
def test_the_ten_places_are_of_the_kinds_that_suit(town, fields, wanted, at_least, never):
    places = ask(town, **fields)
    told = [(place.name, place.categories) for place in places]
    assert count(places, wanted) >= at_least, told
    assert not count(places, never), told
    assert all(place.open != "no" for place in places)


@pytest.mark.parametrize(
    ("town", "fields", "key", "values"),
    [
        ("Helsinki", {"text": "vegan lunch"}, "diet:vegan", {"yes", "only"}),
        ("Helsinki", {"text": "wheelchair accessible museum"}, "wheelchair", {"yes"}),
        ("Merseburg", {"text": "Vegan lunch, wheelchair accessible"}, "wheelchair", {"yes"}),
        (
            "Edinburgh",
            {"text": "dinner on a terrace", "when": EVENING},
            "outdoor_seating",
            {"yes", "sidewalk", "patio"},
        ),
    ],
)
def test_every_place_has_what_was_asked_for(town, fields, key, values):
    places = ask(town, **fields)
    assert len(places) > 1
    by_cuisine = [place for place in places if key == "diet:vegan" and "vegan" in place.categories]
    assert {place.attributes.get(key) for place in places if place not in by_cuisine} <= values


@pytest.mark.parametrize(
    ("town", "text", "name"),
    [
        ("Helsinki", "Ateneum", "Ateneum"),
        ("Helsinki", "kiasam", "Kiasma"),
        ("Helsinki", "Helsinki cathedral", "Helsingin tuomiokirkko"),
        ("Helsinki", "Атенеум", "Ateneum"),
        ("Andorra", "casa de la val", "Casa de la Vall"),
    ],
)
def test_a_name_finds_its_place_first_and_once(town, text, name):
    names = [place.name for place in ask(town, text=text)]
    assert (names[0], names.count(name)) == (name, 1)


def test_before_dawn_the_places_that_are_known_to_be_open_come_before_those_that_probably_are_not():
    places = ask("Helsinki", when=DAWN, k=30)
    known_open = [rank for rank, place in enumerate(places) if place.open == "yes"]
    in_doubt = [rank for rank, place in enumerate(places) if place.reasons[-1].kind == "hours"]
    assert known_open[0] == 0 and known_open[-1] < in_doubt[0]


def test_one_museum_brings_another_and_names_it():
    reasons = [reason.text for place in ask("Helsinki", user="mo") for reason in place.reasons]
    assert "a museum, like Ateneum" in reasons


def test_a_vegan_restaurant_comes_before_a_nearer_burger_place_with_a_vegan_dish():
    burgers = {"id": "b", "lat": 60, "lon": 25, "categories": "burger", "attributes": '{"diet:vegan": "yes"}'}
    society = society_of(evidence([burgers, ("v", None, 60.003, 25, "restaurant;vegan")]), tuned=False)
    asked = {"at": (60, 25), "when": "2026-07-08T12:30"}
    firsts = [answer_of(society, text=text, **asked).places[0].id for text in ("lunch", "vegan lunch")]
    assert firsts == ["b", "v"]


def test_a_vegan_is_offered_places_with_vegan_food():
    assert [place.attributes.get("diet:vegan") for place in ask("Helsinki", user="vi")[:2]] == ["yes"] * 2
