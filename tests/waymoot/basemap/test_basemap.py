import numpy as np
import pytest
import shapely

from tests.support.data import new_store
from tests.support.osm import LAT, LON, import_town, node, overpass_json, small_town, way, write_pbf
from waymoot.basemap.sea import sea_of
from waymoot.basemap.view import BUDGET_BYTES, view_of
from waymoot.store import backups, shapes
from waymoot.store.database import Store
from waymoot.store.migrations import migrate

AROUND = LAT - 0.02, LON - 0.02, LAT + 0.02, LON + 0.02
FRAME = shapely.box(0, 0, 10, 10)


def drawn(store, box=AROUND, zoom=15):
    with store.reading() as connection:
        return view_of(shapes.in_view(connection, box, zoom), box, zoom)


def layers(store, **view):
    return {(shape.layer, shape.name) for shape in drawn(store, **view).shapes}


@pytest.fixture
def town(store, tmp_path):
    import_town(store, write_pbf(tmp_path / "town.osm.pbf", small_town()))
    return store


@pytest.mark.parametrize(
    ("coast", "wet", "area"),
    [
        ([[(-1, 4), (11, 4)]], (5, 1), 40),
        ([[(11, 4), (5, 4)], [(5, 4), (-1, 4)]], (5, 9), 60),
        ([[(1, 4), (9, 4)]], (5, 1), 40),
        ([[(2, 2), (4, 2), (4, 4), (2, 4), (2, 2)]], (9, 9), 96),
    ],
    ids=["eastwards", "westwards, in two ways", "cut off short of the frame", "an island"],
)
def test_the_sea_lies_to_the_right_of_the_coast(coast, wet, area):
    sea = shapely.union_all(list(sea_of(list(map(shapely.LineString, coast)), FRAME)))
    assert (sea.contains(shapely.Point(wet)), sea.area) == (True, pytest.approx(area))


def test_a_view_has_only_what_lies_in_it_and_shows_at_its_zoom(town):
    assert {("sea", None), ("park", "Town Green"), ("street", "Oak Street"), ("road", "Oak Avenue")} < layers(town)
    assert {layer for layer, _ in layers(town, zoom=10)} == {"sea", "road"}
    assert layers(town, box=(LAT + 0.0065, LON + 0.0065, LAT + 0.007, LON + 0.007)) == {("park", "Town Green")}
    assert layers(town, box=(0, 0, 1, 1)) == set()


def test_a_corner_is_where_web_mercator_puts_it():
    line = shapely.LineString([(0, 0), (90, 66.51326)])  # the top of the second row of tiles at zoom 2
    view = view_of([[("road", None, line.wkb)]], (-80, -180, 80, 180), 2)
    assert (view.size, view.shapes[0].paths) == (2048, [[1024, 1024, 512, -512]])


def test_past_its_budget_a_view_leaves_out_what_matters_least():
    lines = shapely.to_wkb(shapely.linestrings(np.random.default_rng(0).uniform(0, 0.05, (4000, 30, 2))))
    batches = [[("road", None, lines[0])], [("street", f"街{n}" * 16, line) for n, line in enumerate(lines)]]
    view = view_of(batches, (0, 0, 0.05, 0.05), 15)
    assert view.shapes[0].layer == "road"
    assert BUDGET_BYTES / 2 < len(view.model_dump_json().encode()) <= BUDGET_BYTES


def test_a_newer_extract_changes_a_street_and_only_a_whole_one_removes_any(town, tmp_path):
    newer = [*way(1, "New Street", (-4.5, -9), (9, 9), highway="residential"), node(1, "Oak Pizza", amenity="cafe")]
    import_town(town, write_pbf(tmp_path / "part.osm.pbf", newer))
    streets = {name for layer, name in layers(town) if layer == "street"}
    assert streets == {"New Street", "Elm Street", "Ash Street", "Fir Street", "Yew Street"}
    without_park = [each for each in small_town() if each["tags"].get("leisure") != "park"]
    import_town(town, write_pbf(tmp_path / "whole.osm.pbf", without_park), whole=True)
    assert {layer for layer, _ in layers(town)} == {"sea", "street", "road"}


def test_overpass_gives_the_same_shapes_as_a_file(town, tmp_path):
    corners = {each["id"]: {"lat": each["lat"], "lon": each["lon"]} for each in small_town() if "lat" in each}
    tagged = [each for each in small_town() if each["tags"]]
    elements = [each | {"geometry": [corners[n] for n in each.get("nodes", ())]} for each in tagged]
    (file := tmp_path / "reply.json").write_text(overpass_json(elements))
    import_town(other := new_store(tmp_path / "other"), file)
    assert layers(other) == layers(town)


def test_a_street_is_found_by_the_start_or_a_part_of_its_name(any_home, tmp_path):
    migrate(town := Store(any_home))
    import_town(town, write_pbf(tmp_path / "town.osm.pbf", small_town()))
    assert ("park", "Town Green") in layers(town)
    with town.reading() as connection:
        found = {text: {row.name for row in shapes.named(connection, text)} for text in ("ÉLM s", "green", "%", "zz")}
    assert found == {"ÉLM s": {"Elm Street"}, "green": {"Town Green"}, "%": set(), "zz": set()}


def test_a_backup_has_the_map(town, tmp_path):
    backups.back_up(town, tmp_path / "backup", {})
    with backups.opened(tmp_path / "backup") as backup:
        backups.restore_tables(backup, other := new_store(tmp_path / "other"), replace=False)
    assert layers(other) == layers(town) != set()
