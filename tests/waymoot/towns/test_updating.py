"""A newer extract of a town, under either kind of database."""

from dataclasses import replace

import pytest

from ontology.errors import WaymootError
from ontology.records import Listing, Particulars, Rate
from tests.support.data import load, new_store
from tests.support.osm import building, import_town, node, overpass_json
from waymoot.store import backups
from waymoot.store.database import Store
from waymoot.store.importing import Towns, import_tables
from waymoot.store.migrations import migrate
from waymoot.store.mirror import Mirror, whole_store
from waymoot.store.recording import record
from waymoot.tables.reader import read_files
from waymoot.tables.writer import write_files
from waymoot.towns.formats import finished
from waymoot.towns.overpass import read_overpass

CAFES = [node(number, f"Café {number}", number % 6, number // 6, amenity="cafe") for number in range(1, 31)]
PARKS = [part for number in range(1, 7) for part in building(number, f"Park {number}", number, 2.5, leisure="park")]
TOWN = CAFES + PARKS


@pytest.fixture
def store(any_home):
    migrate(store := Store(any_home))
    yield store
    store.close()


@pytest.fixture
def update(store, tmp_path):
    def update(elements, into=store, **options):
        (file := tmp_path / "town.json").write_text(overpass_json(elements))
        return import_town(into, file, **options)

    update(TOWN)
    return update


def place(store, id_):
    places = Mirror(store).latest().places
    return places.row(places.index[id_]) | {"attributes": places.attributes(places.index[id_])}


def hidden(store):
    places = Mirror(store).latest().places
    return set(places.named(places.hidden.nonzero()[0]))


def edit(store, id_, **columns):
    record(store, Listing(id=id_, particulars=Particulars(**columns), only=list(columns)), True)


def test_the_same_file_again_changes_nothing(update):
    assert not update(TOWN, whole=True).changed


def test_edits_and_removals_stay_however_they_were_made_and_the_rest_is_updated(store, update):
    edit(store, "node/1", name="Ours", attributes={"amenity": "cafe", "wifi": "yes"})
    load(store, places="id,hidden\nnode/2,yes")
    record(store, Listing(id="node/3", remove=True), True)
    for _ in range(2):
        newer = node(1, "Theirs", 1, amenity="cafe", opening_hours="24/7", wheelchair="no")
        assert update([newer, *TOWN[1:]]).towns == [(3, 0)]
        first = place(store, "node/1")
        assert (first["name"], first["opening_hours"]) == ("Ours", "24/7")
        assert first["attributes"] == {"amenity": "cafe", "wifi": "yes", "wheelchair": "no"}
        assert hidden(store) == {"node/2"}
        assert "node/3" not in Mirror(store).latest().places.index
    update(TOWN, replace=True)
    assert (place(store, "node/1")["name"], place(store, "node/3")["name"]) == ("Café 1", "Café 3")


def test_a_point_that_became_a_building_keeps_its_id_its_ratings_and_its_edits(store, update):
    record(store, Rate(user="ana", place="node/1", rating=5), True)
    edit(store, "node/1", opening_hours="09:00-10:00")
    for name in ("Café 1", "Renamed since"):
        update([*building(99, name, 1.2, amenity="cafe", wheelchair="yes"), *TOWN[1:]], whole=True)
        known, first = Mirror(store).latest(), place(store, "node/1")
        assert (first["name"], first["opening_hours"], first["attributes"]["wheelchair"]) == (
            name,
            "09:00-10:00",
            "yes",
        )
        assert (known.offered.sum(), known.visitors[known.places.index["node/1"]]) == (36, 1)


def test_replacing_keeps_a_redrawn_places_id_and_reopens_what_the_source_had_closed(store, update):
    redrawn = building(99, "Café 1", 1.2, amenity="cafe")
    update([*redrawn, node(2, None, 2, disused__amenity="cafe"), *TOWN[2:]])
    assert hidden(store) == {"node/2"}
    update([*redrawn, *TOWN[1:]], replace=True)
    assert (hidden(store), place(store, "node/1")["lat"]) == (set(), pytest.approx(41.1512))


def test_a_downloaded_town_hides_only_what_an_earlier_download_of_it_brought(store, update):
    for elements, gone in ((TOWN[2:], set()), (TOWN[3:], {"node/3"})):
        extract = replace(finished(read_overpass("Porto", overpass_json(elements), False)), boundary=-7)
        import_tables(store, {}, towns=Towns([extract], whole=True))
        assert hidden(store) == gone


def test_vanished_places_are_hidden_only_from_a_whole_file_and_until_they_reappear(store, update):
    load(store, places="id,name,lat,lon\nown,Our own,41.152,-8.608")
    edit(store, "node/2", hidden=True)
    fewer = CAFES[2:-1] + PARKS
    update(fewer)
    assert hidden(store) == {"node/2"}
    update(fewer, whole=True)
    assert hidden(store) == {"node/1", "node/2", "node/30"}
    update(TOWN)
    assert hidden(store) == {"node/2"}


def test_a_cafe_that_is_now_a_bank_is_hidden_and_a_bank_that_was_asked_for_stays(store, update):
    bank = node(50, "Bank", 1, 1, amenity="bank")
    update([bank, *TOWN], everything=True)
    update([node(1, "Café 1", 1, amenity="bank"), bank, *TOWN[1:]], whole=True)
    assert hidden(store) == {"node/1"}


@pytest.mark.parametrize(
    "elements", [CAFES, CAFES[::3] + PARKS, CAFES[:1] + CAFES[-1:]], ids=["cut off", "thinned", "two"]
)
def test_a_filtered_or_cut_off_file_never_empties_a_town(store, update, elements):
    for option in ("whole", "replace"):
        with pytest.raises(WaymootError, match="looks filtered or cut off"):
            update(elements, **{option: True})
    assert not hidden(store)


def test_the_whole_of_a_neighbouring_town_hides_nothing_of_this_one(store, update):
    update([node(100 + n, f"Bar {n}", n % 6, 4 + n // 6, amenity="bar") for n in range(30)], whole=True)
    assert not hidden(store)


def test_an_export_carries_the_credit_and_a_backup_also_what_was_edited(store, update, tmp_path):
    edit(store, "node/1", name="Ours")
    write_files(whole_store(store), tmp_path / "out")
    import_tables(copy := new_store(tmp_path / "copy"), read_files([tmp_path / "out"], print))
    assert [credit.licence for credit in Mirror(copy).latest().credits] == ["ODbL 1.0"]
    assert place(copy, "way/1") | {"seq": 0} == place(store, "way/1") | {"seq": 0}
    backups.back_up(store, tmp_path / "backup", {})
    with backups.opened(tmp_path / "backup") as backup:
        backups.restore_tables(backup, copy, replace=True)
    update(TOWN, into=copy)
    assert place(copy, "node/1")["name"] == "Ours"
