import json

import pytest

from ontology.errors import WaymootError
from tests.support.osm import node, osm_services, overpass_json
from waymoot.settings import Settings
from waymoot.towns.download import download_town

SEARCH, LOOKUP, INTERPRETER = "/search", "/lookup", "/api/interpreter"
PLACES = 200, overpass_json([node(1, "Mill Café", amenity="cafe")])


def result(name, osm_id, kind="city", osm_type="relation", box=("41.1", "41.2", "-8.7", "-8.5"), category="boundary"):
    return {
        "osm_type": osm_type,
        "osm_id": osm_id,
        "display_name": name,
        "addresstype": kind,
        "boundingbox": box,
        "category": category,
    }


@pytest.fixture
def services():
    with osm_services() as server:
        yield server


def download(services, found, *replies, name="Porto, Portugal"):
    services.replies = {path: [(200, json.dumps(found))] for path in (SEARCH, LOOKUP)} | {INTERPRETER: list(replies)}
    settings = Settings(nominatim_url=services.url, overpass_url=services.url + INTERPRETER)
    return download_town(name, settings, False, print)


def test_a_town_is_found_before_its_district_its_point_and_its_station_and_fetched_in_one_query(services):
    found = [
        result("Porto, Portugal", 1, "county"),
        result("Porto, Portugal", 2, osm_type="node"),
        result("Porto, Portugal", 3),
    ]
    extract = download(services, [*found, result("Porto, Rua", 4, "railway", category="railway")], PLACES)
    assert ([place.name for place in extract.places], extract.name) == (["Mill Café"], "Porto, Portugal")
    (_, asked), (_, form) = services.calls
    assert (asked["q"], asked["format"]) == ("Porto, Portugal", "jsonv2")
    assert "relation(3);map_to_area" in form["data"]
    assert "cafe" in form["data"] and "parking" not in form["data"] and "Porto" not in form["data"]


def test_an_ambiguous_name_lists_the_choices_and_one_of_them_can_be_named(services):
    other = result("Porto, Piauí, Brasil", 9, "town", "node", ("-4", "-3.8", "-42.7", "-42.5"))
    with pytest.raises(WaymootError, match=r"relation/3 +Porto, Portugal \(city\)\n.*node/9 +Porto, Piauí"):
        download(services, [result("Porto, Portugal", 3), other], name="Porto")
    assert len(services.calls) == 1
    download(services, [other], PLACES, name="node/9")
    assert services.calls[1] == (LOOKUP, {"osm_ids": "N9", "format": "jsonv2"})
    assert "(-4.0,-42.7,-3.8,-42.5)" in services.calls[2][1]["data"]


def test_a_busy_server_is_asked_again_after_the_pause_that_it_names(services):
    assert download(services, [result("Porto", 3)], (429, "rate_limited"), (504, "too busy"), PLACES).places


@pytest.mark.parametrize(
    ("found", "replies", "fault"),
    [
        ([], [], "knows no town"),
        ({"error": 1}, [], "not Nominatim's"),
        ([result("Brasil", 1, "country", box=("-33", "5", "-73", "-28"))], [], "too large"),
        ([result("Porto", 3)], [(429, "")] * 3, r"busy.*HTTP 429.*WAYMOOT_OVERPASS_URL"),
        ([result("Porto", 3)], [(400, "<p><b>Error</b>: line 1: parse error</p>")], "Error : line 1: parse error"),
        ([result("Porto", 3)], [(200, overpass_json([], remark="runtime error: out of memory"))], "incomplete"),
        ([result("Porto", 3)], [(200, PLACES[1][:-9])], "cut off"),
    ],
)
def test_a_failure_is_named(services, found, replies, fault):
    with pytest.raises(WaymootError, match=fault):
        download(services, found, *replies)
