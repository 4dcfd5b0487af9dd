import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.attributes import stored
from ontology.errors import WaymootError
from tests.support.data import load, new_store
from waymoot.evidence.attributes import Attributes
from waymoot.store.importing import import_tables
from waymoot.store.mirror import Mirror, whole_store
from waymoot.tables.hints import Hints
from waymoot.tables.reader import read_files
from waymoot.tables.writer import write_files


def imported(store, file, text, **hints):
    file.write_text(text, encoding="utf-8")
    import_tables(store, read_files([file], print, hints=Hints.read("places", **hints)))
    places = Mirror(store).latest().places
    return {id_: places.attributes(place) for place, id_ in enumerate(places.ids)}


def test_other_columns_become_attributes_on_request_and_leave_the_keys_that_a_file_lacks(store, tmp_path):
    file, text = tmp_path / "a.csv", "id;Name;diet:vegan;Wheelchair;note\na;A;yes;;x\nb;B;;no;y"
    assert imported(store, file, text) == {"a": {}, "b": {}}
    kept = imported(store, file, text, attributes=True, columns=["note=-"])
    assert kept == {"a": {"diet:vegan": "yes"}, "b": {"Wheelchair": "no"}}
    later = imported(store, file, "id,Wheelchair,note\na,yes,x\nb,,y", columns=["wheelchair=attributes"])
    assert later == {"a": {"diet:vegan": "yes", "Wheelchair": "yes"}, "b": {}}
    assert imported(store, file, 'id,attributes\na,"{""seats"": 4}"')["a"] == {"seats": "4"}


def test_an_object_of_json_gives_attributes_under_its_own_keys(store, tmp_path):
    row = {
        "id": "a",
        "attributes": {"WiFi": "free", "Kids": True, "Parking": {"lot": False}},
        "more": {"tags": ["x", "y"]},
    }
    found = imported(store, tmp_path / "a.jsonl", json.dumps(row), columns=["more=attributes"])
    assert found == {"a": {"WiFi": "free", "Kids": "true", "Parking.lot": "false", "tags": "x;y"}}


def test_keeping_other_columns_does_not_swallow_a_position_or_an_owner(store, tmp_path):
    for text in ("id,latitude,longitude\na,1,2", "id,owner\na,bo"):
        with pytest.raises(WaymootError, match="unknown column"):
            imported(store, tmp_path / "a.csv", text, attributes=True)


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ("plain words", "JSON object"),
        (json.dumps({"a": "x" * 2001}), "at most 2000"),
        (json.dumps(dict.fromkeys(range(201), "")), "200 keys"),
    ],
    ids=["no object", "long", "many"],
)
def test_attributes_past_a_limit_are_refused(cell, fault):
    with pytest.raises(WaymootError, match=f"line 2, column attributes.*{fault}"):
        load(None, places='id,attributes\na,"' + cell.replace('"', '""') + '"')


def test_hostile_attributes_survive_an_export_as_text(store, tmp_path):
    hostile = {"=cmd": "a;=1+1", "<b>": "\x1b[2J\n'@x"}
    imported(
        store,
        tmp_path / "a.jsonl",
        json.dumps({"id": "a", "attributes": json.dumps(hostile), "hidden": True, "prominence": 2.5}),
    )
    write_files(whole_store(store), tmp_path / "out")
    text = (tmp_path / "out" / "places.csv").read_text(encoding="utf-8-sig")
    assert ";=" not in text and "\x1b" not in text
    other = new_store(tmp_path / "other")
    assert imported(other, tmp_path / "b.csv", text) == {"a": hostile}
    load(other, places="id,name\na,Renamed")
    assert whole_store(other)["places"][["hidden", "prominence"]].to_numpy().tolist() == [[True, 2.5]]


TEXTS = st.text('ab";, :{\\\nÉ', min_size=1, max_size=4).filter(str.strip)


@given(st.lists(st.dictionaries(TEXTS, TEXTS, max_size=3), max_size=40), st.data())
def test_packed_attributes_match_as_plain_ones_do(objects, data):
    packed = Attributes.of(((place, stored(each)) for place, each in enumerate(objects) if each), len(objects))
    key, value = data.draw(st.sampled_from([("a", "b"), *(pair for each in objects for pair in each.items())]))
    texts = [each.get(key, "").lower() for each in objects]
    having = [value.lower() in (text, *map(str.strip, text.split(";"))) for text in texts]
    assert packed.having(key, [value.upper()]).tolist() == having
    assert list(map(packed, range(len(objects)))) == objects
