import json

import polars as pl
import pytest
from pytest import approx

from ontology.errors import WaymootError
from tests.support.osm import LAT, LON, building, node, overpass_json, write_pbf
from waymoot.tables.hints import Hints
from waymoot.towns import extract, osm_files
from waymoot.towns.formats import read_town, reader_of

OUTLINE = {"type": "way", "ref": 3, "role": "outer"}
TOWN = [
    node(1, "Mill Café", amenity="cafe", cuisine="sushi; cake", wheelchair="yes", opening_hours="Mo-Fr 08:00-17:00"),
    node(2, "Town Museum", 2, tourism="museum", opening_hours="10:00-17:00"),
    *building(2, "Town museum", 2.1, tourism="museum", wikidata="Q1", building="yes", fee="no"),
    *building(3, None, 5),
    {"type": "relation", "id": 3, "members": [OUTLINE], "tags": {"name": "Green", "leisure": "park"}},
    node(4, "Green", 5, amenity="cafe"),
    node(5, "Bank of Mills", amenity="bank"),
    node(6, None, amenity="cafe"),
    node(7, "Old Inn", disused__amenity="pub"),
    node(8, "Staff Only", amenity="restaurant", access="private"),
    node(9, "Fresh Fish", shop="seafood"),
    node(10, "Keep", historic="ruins", abandoned="yes"),
    node(11, "New Bar", amenity="bar", was__amenity="cafe"),
    node(12, "High Street", highway="bus_stop"),
    node(13, "Falls", waterway="waterfall"),
]


def by_id(file, everything=False):
    found = read_town(file, Hints(), everything)
    return found, {place.id: place for place in found.places}


@pytest.fixture(params=["town.osm.pbf", "town.osm", "reply.json"])
def town(request, tmp_path, monkeypatch):
    monkeypatch.setattr(osm_files, "BANDS", 2)  # so that the corners take several passes
    if (file := tmp_path / request.param).suffix == ".json":
        file.write_text(overpass_json(TOWN))
        return file
    return write_pbf(file, TOWN)


def test_nodes_ways_and_relations_become_places_and_the_rest_is_counted(town):
    found, places = by_id(town)
    assert places.keys() == {"node/1", "way/2", "relation/3", "node/4", "node/7", "node/10", "node/11", "node/13"}
    cafe, museum, park = places["node/1"], places["way/2"], places["relation/3"]
    assert (cafe.categories, cafe.opening_hours) == ("cafe;sushi;cake", "Mo-Fr 08:00-17:00")
    assert json.loads(cafe.attributes)["wheelchair"] == "yes"
    assert (museum.aliases, museum.opening_hours, found.merged) == (("node/2",), "10:00-17:00", 1)
    assert (park.lat, park.lon) == (approx(LAT + 0.005), approx(LON))
    assert [place.id for place in places.values() if place.hidden] == ["node/7"]
    assert found.left_out == {"bank": 1, "without a name": 1, "private": 1, "shop": 1}
    assert found.credit.licence == "ODbL 1.0"


def test_everything_named_is_kept_on_request_and_a_fishmonger_is_no_restaurant(town):
    _, places = by_id(town, everything=True)
    assert [places[f"node/{number}"].categories for number in (5, 8, 9)] == ["bank", "restaurant", "shop"]


def test_two_branches_of_a_chain_are_two_places(tmp_path):
    branches = [node(number, "Chain", number / 4, amenity="cafe") for number in (1, 2)]
    assert len(by_id(write_pbf(tmp_path / "a.pbf", branches))[1]) == 2


@pytest.mark.parametrize("id_", [{"@id": "way/7"}, {"id": "w7"}, {"id": "a14"}, {"@type": "way", "@id": 7}])
def test_openstreetmaps_geojson_is_a_town_unless_its_columns_are_mapped(tmp_path, id_):
    ring = [[0, 50], [0.002, 50], [0.002, 50.002], [0, 50.002], [0, 50]]
    tags = id_ | {"name": "Hall", "amenity": "theatre", "capacity": 300}
    feature = {"type": "Feature", "properties": tags, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    (file := tmp_path / "export.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    (hall,) = by_id(file)[1].values()
    assert (hall.id, hall.lat, json.loads(hall.attributes)) == (
        "way/7",
        approx(50.001),
        {"amenity": "theatre", "capacity": "300"},
    )
    assert reader_of(file, Hints.read(columns=["amenity=categories"])) is None


def test_overtures_places_are_read_from_parquet(tmp_path):
    def row(id_, category, status="open"):
        return {
            "id": id_,
            "names": {"primary": id_.title(), "common": [{"key": "ja", "value": "店"}]},
            "categories": {"primary": category, "alternate": ["bar"]},
            "bbox": {"xmin": 2.0, "xmax": 2.0002, "ymin": 48.0, "ymax": 48.0002},
            "websites": ["https://a.example", "https://b.example"],
            "geometry": b"\x01\xff",
            "operating_status": status,
        }

    rows = [row("a", "sushi_restaurant"), row("b", "lawyer"), row("c", "museum", "permanently_closed")]
    pl.DataFrame(rows).write_parquet(file := tmp_path / "part-0.parquet")
    found, places = by_id(file)
    assert (places["a"].categories, places["a"].lat) == ("sushi_restaurant;bar", approx(48.0001))
    assert json.loads(places["a"].attributes) == {"website": "https://a.example;https://b.example", "name:ja": "店"}
    assert (places["c"].hidden, found.left_out, found.credit.source) == (True, {"lawyer": 1}, "Overture")


def test_overtures_places_are_read_from_geojson(tmp_path):
    own = {"names": {"primary": "Ume", "common": {"ja": "梅"}}, "taxonomy": {"primary": "cafe", "alternates": ["bar"]}}
    feature = {"type": "Feature", "id": "a", "geometry": {"type": "Point", "coordinates": [2, 48]}, "properties": own}
    (file := tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    (ume,) = by_id(file)[1].values()
    assert (ume.id, ume.lat, ume.categories, ume.attributes) == ("a", 48, "cafe;bar", '{"name:ja": "梅"}')


def test_a_building_is_a_sight_only_if_it_is_notable(tmp_path):
    houses = [*building(1, "Palace", building="yes", wikipedia="en:P"), *building(2, "Flats", building="yes")]
    assert [p.categories for p in by_id(write_pbf(tmp_path / "a.pbf", houses))[1].values()] == ["notable_building"]


@pytest.mark.parametrize("mark", [",", "\t"])
def test_foursquares_labels_are_split_where_a_new_one_begins(tmp_path, mark):
    cafe, stall = (
        "Dining and Drinking > Cafe, Coffee, and Tea House > Café",
        "Dining and Drinking > Restaurant > Tabbakhi",
    )
    rows = [
        ["fsq_place_id", "name", "latitude", "longitude", "date_closed", "fsq_category_labels"],
        ["a", "喫茶", "35", "135", "", f'"[{cafe}, Retail > Bookstore]"'],
        ["b", "NA", "35", "136", "2020-01-01", f"\"['{stall}']\""],
        ["c", "Flats", "35", "137", "", "[Community and Government > Residential Building]"],
        ["d", "Lost", "", "", "", "[Dining and Drinking > Bar]"],
    ]
    (file := tmp_path / "fsq.csv").write_text("\n".join(map(mark.join, rows)), encoding="utf-8-sig")
    found, places = by_id(file)
    assert [(p.name, p.categories, p.hidden) for p in places.values()] == [
        ("喫茶", "Café;Bookstore", False),
        ("NA", "Tabbakhi;Restaurant", True),
    ]
    assert found.left_out == {"residential building": 1, "without a position": 1}


def test_a_file_that_is_cut_off_or_that_overpass_gave_up_on_is_refused(tmp_path):
    pbf, reply = write_pbf(tmp_path / "a.osm.pbf", TOWN), tmp_path / "a.json"
    pbf.write_bytes(pbf.read_bytes()[:-30])
    with pytest.raises(WaymootError, match="cut off"):
        by_id(pbf)
    for text in (overpass_json(TOWN)[:-30], overpass_json(TOWN, remark="runtime error: Query timed out")):
        reply.write_text(text)
        with pytest.raises(WaymootError, match=r"cut off|incomplete.*timed out"):
            by_id(reply)


def test_a_tag_past_a_limit_is_left_out_and_too_many_places_are_refused(tmp_path, monkeypatch):
    (file := tmp_path / "a.json").write_text(overpass_json([node(1, "A\x00\nB", amenity="bar", note="x" * 2001)]))
    (bar,) = by_id(file)[1].values()
    assert (bar.name, bar.attributes) == ("A  B", '{"amenity": "bar"}')
    monkeypatch.setattr(extract, "MAX_PLACES", 3)
    with pytest.raises(WaymootError, match="more than 3 places"):
        by_id(write_pbf(tmp_path / "a.pbf", TOWN))
