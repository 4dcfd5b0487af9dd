from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, inspect, select

from ontology.accounts import Account
from ontology.errors import WaymootError
from ontology.records import CheckIn, Rate, Trust
from tests.support.data import load, new_store
from waymoot.demo.town import generate
from waymoot.store import accounts, backend, backups, generations, schema, versions
from waymoot.store.database import Store
from waymoot.store.importing import import_tables
from waymoot.store.migrations import migrate
from waymoot.store.mirror import Mirror, read_tables
from waymoot.store.places import is_known
from waymoot.store.recording import forget, record
from waymoot.tables.reader import read_files
from waymoot.tables.writer import write_files

EVERYTHING = {
    "places": """
        id,name,lat,lon,categories,opening_hours,outdoor,private_to,attributes,prominence,hidden
        z,"=1+1, ""x"" é",40.75,-73.98,cafe;bar,Mo-Fr 09:00-17:00,no,,"{""a"": ""é""}",2.5,yes
        -5,,,,,,,@ana
    """,
    "ratings": """
        user,place,rating,time,weather,mood,traffic,temperature,season,daytime,model_labelled
        @ana,z,4.25,2026-07-04T18:30:00.25,Rain,sad,high,-1.5,fall,night,weather;daytime
        " bo",-5,1,,,,,,,,
    """,
    "checkins": "user,place,time,count\nzed,z,,3\nal,ghost,2026-01-01,",
    "friends": "user,friend,pending\nzed,al,yes\nal,@ana,",
    "trust": "user,trusts,degree\nzed,al,2.5\nal,zed,",
    "credits": "source,credit,licence,licence_url\nGuide,© The Guide,CC0,",
    "tastes": "user,category,likes\nzed,=Café,yes\nal,fast_food,no",
    "feedback": "user,place,kind,time,conversation\nzed,z,Saved,2026-07-04T18:30,=c-1\nal,ghost,dismiss,,",
}


@pytest.fixture
def store(any_home):
    migrate(store := Store(any_home))
    yield store
    store.close()


def rows(store, table, *columns):
    with store.reading() as connection:
        return list(read_tables(connection)[table][list(columns)].itertuples(index=False, name=None))


def export(store, folder):
    with store.reading() as connection:
        write_files(read_tables(connection), folder)
    return {file.name: file.read_text("utf-8-sig") for file in folder.iterdir()}


def test_the_migrations_make_the_tables_columns_and_keys_that_are_defined(store):
    assert store.is_current()
    with store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        for name, table in schema.DATA.items():  # Alembic does not compare keys
            assert (
                inspect(connection).get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
            )


def test_a_store_from_a_newer_release_is_refused(store):
    with store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(WaymootError, match="newer release"):
        migrate(store)


def test_an_export_keeps_every_column_and_the_order_and_imports_to_the_same(store, tmp_path):
    load(store, **EVERYTHING)
    exported = export(store, tmp_path / "first")
    assert exported["places.csv"].splitlines()[1:] == [
        'z,"\'=1+1, ""x"" é",40.75,-73.98,cafe;bar,Mo-Fr 09:00-17:00,no,,"{""a"": ""é""}",2.5,yes',
        "-5,,,,,,,'@ana,,,",
    ]
    assert exported["ratings.csv"].splitlines()[1:] == [
        "'@ana,z,4.25,2026-07-04T22:30:00.250000Z,rainy,upset,heavy,-1.5,autumn,night,weather;daytime",
        " bo,-5,1.0,,,,,,,,",
    ]
    other = new_store(tmp_path / "other")
    import_tables(other, read_files([tmp_path / "first"], print))
    assert export(other, tmp_path / "second") == exported
    assert rows(other, "ratings", "user") == [("@ana",), (" bo",)]


def test_an_export_overwrites_nothing_unasked(store, tmp_path):
    export(store, tmp_path / "out")
    with pytest.raises(WaymootError, match="--overwrite"):
        export(store, tmp_path / "out")


def test_importing_twice_changes_nothing_and_one_row_more_is_one_row_more(store):
    first = load(store, **EVERYTHING)
    again = load(store, **EVERYTHING)
    assert (again.version, again.changed, again.unlisted) == (first.version, False, 1)
    more = load(store, **EVERYTHING | {"checkins": EVERYTHING["checkins"] + "\nnew,z,,"})
    assert {name: change for name, change in more.changes.items() if any(change)} == {"checkins": (1, 0, 0)}
    assert rows(store, "checkins", "user", "count") == [("zed", 3), ("al", 1), ("new", 1)]


def test_a_second_rating_wins_by_time_where_times_are_given_and_else_by_order(store):
    load(
        store,
        ratings="user,place,rating,time\na,p,5,2026-02-01\na,p,2,2026-01-01\nb,p,2,\nb,p,5,\nc,p,2,2026-02-01\nc,p,5,",
    )
    load(store, ratings="user,place,rating,time\na,p,1,2025-01-01")
    assert rows(store, "ratings", "user", "rating") == [("a", 5), ("b", 5), ("c", 5)]


def test_check_ins_without_a_time_add_up_within_one_import(store):
    load(store, checkins="user,place,time,count\na,p,,2\na,p,,\na,p,2026-01-01,1\na,p,2026-01-01,1")
    assert rows(store, "checkins", "count") == [(3,), (1,)]


def test_a_friendship_is_one_row_from_either_side(store):
    load(store, friends="user,friend\na,b\nb,a")
    assert len(rows(store, "friends", "user")) == 1


def test_a_place_is_replaced_only_in_the_columns_of_its_file(store):
    load(
        store,
        places="id,name,lat,lon\na,Old,1,2\nb,Other,3,4",
        trust="user,trusts\na,b",
        ratings="user,place,rating\na,b,1",
    )
    load(store, places="id,name\na,New", trust="user,trusts\nc,d", replace=True)
    assert rows(store, "places", "id", "name", "lat") == [("a", "New", 1)]
    assert (rows(store, "trust", "user"), rows(store, "ratings", "user")) == ([("c",)], [("a",)])


def test_a_time_without_an_offset_is_local_at_the_place_or_else_utc(store):
    load(store, places="id,lat,lon\nny,40.75,-73.98\nx,,")
    load(store, checkins="user,place,time\na,ny,2026-01-05 12:00\na,ny,2026-07-05 12:00\na,x,2026-01-05 12:00")
    record(store, CheckIn(user="b", place="ny", time="2026-01-05T12:00"), True)
    assert [time.hour for (time,) in rows(store, "checkins", "time")] == [17, 16, 12, 17]


def test_a_failure_in_the_middle_of_an_import_leaves_the_store_as_it_was(store):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_tables(store, generate(), progress=interrupt)
    assert (store.version(), rows(store, "places", "id")) == (0, [])


def test_a_write_to_an_unknown_place_is_refused_unless_no_places_are_listed(store):
    load(store, checkins="user,place\nbo,mentioned")
    assert record(store, Rate(user="a", place="mentioned", rating=3), True).version == 2
    assert "no place" in record(store, Rate(user="a", place="typo", rating=3), True).error
    load(store, places="id\nlisted")
    assert "no place" in record(store, CheckIn(user="a", place="mentioned"), True).error


@pytest.mark.parametrize("places", ["", "home,ana", "home,ana\nlisted,"])
def test_the_store_and_the_evidence_offer_the_same_places(store, places):
    load(store, places=f"id,private_to\n{places}", checkins="user,place\nbo,visited\nana,home")
    known = Mirror(store).latest()
    with store.reading() as connection:
        for user in ("ana", "bo", None):
            offered = [place for place in ("home", "listed", "typo", "visited") if is_known(connection, place, user)]
            assert offered == known.places.named((known.offered & known.places.visible_to(user)).nonzero()[0]).tolist()


def test_a_retried_check_in_is_stored_once_and_removal_takes_back_the_latest(store):
    load(store, places="id\np")
    for day in (2, 1, 2):
        record(store, CheckIn(user="a", place="p", time=datetime(2026, 1, day)), True)
    record(store, CheckIn(user="a", place="p", remove=True), True)
    assert rows(store, "checkins", "time") == [(datetime(2026, 1, 1),)]
    assert "nothing" in record(store, CheckIn(user="b", place="p", remove=True), True).note


def test_taking_back_a_check_in_takes_one_of_its_count(store):
    load(store, checkins="user,place,count\na,p,12")
    record(store, CheckIn(user="a", place="p", remove=True), True)
    assert rows(store, "checkins", "count") == [(11,)]


def test_a_rating_dated_earlier_does_not_replace_a_later_one(store):
    load(store, ratings="user,place,rating,time\na,p,5,2026-07-05")
    assert "later" in record(store, Rate(user="a", place="p", rating=2, time="2026-07-01"), True).note
    assert rows(store, "ratings", "rating") == [(5,)]


def test_the_note_of_changes_is_bounded_and_a_mirror_too_far_behind_reloads(store, monkeypatch):
    monkeypatch.setattr(versions, "REMEMBERED", 3)
    mirror = Mirror(store)
    mirror.latest()
    for number in range(6):
        record(store, Trust(user=f"u{number}", trusts="ana"), True)
    with store.reading() as connection:
        assert connection.scalar(select(func.count(schema.changes.c.version.distinct()))) == 3
    assert mirror.latest().trust.nnz == 6


def test_forgetting_erases_both_sides_of_every_tie_and_private_places(store, tmp_path):
    load(store, **EVERYTHING)
    for user in ("@ana", "zed"):
        assert "erased" in forget(store, user).note
    assert "no row" in forget(store, "AL").note
    text = "".join(export(store, tmp_path / "out").values())
    assert ("ana" in text, "zed" in text, "al,ghost" in text) == (False, False, True)


def test_tuning_is_due_after_an_import_for_a_new_proposer_and_as_data_grows(store):
    assert not generations.is_due(store, ["A"])
    load(store, places="id\np")
    assert generations.is_due(store, ["A"])
    generations.commit(store, generations.begin(store).number, ["A"])
    assert generations.is_due(store, ["A", "B"])
    for number in range(generations.FEWEST_WRITES):
        assert not generations.is_due(store, ["A"])
        record(store, CheckIn(user=f"u{number}", place="p"), True)
    assert generations.is_due(store, ["A"])


def test_a_model_is_used_once_committed_and_kept_until_replaced(store):
    first = generations.begin(store).number
    generations.save_model(store, "A", first, {"x": [1]})
    assert generations.load_model(store, "A") == {}
    generations.commit(store, first, ["A"])
    generations.commit(store, generations.begin(store).number, ["B"])
    assert generations.load_model(store, "A")["x"].tolist() == [1]


def test_a_proposer_whose_account_was_removed_is_tuned_afresh(store):
    load(store, places="id\np")
    generations.commit(store, generations.begin(store).number, ["A", "B"])
    accounts.remove(store, Account(name="A", jid="a@h", role="proposer"))
    assert (generations.is_due(store, ["A"]), generations.is_due(store, ["B"])) == (True, False)


def test_the_lease_has_one_holder_until_it_is_released_or_lapses(store, monkeypatch):
    assert [generations.take_lease(store, holder) for holder in "aba"] == [True, False, True]
    generations.release_lease(store, "a")
    monkeypatch.setattr(generations, "LEASE_S", -1)
    assert [generations.take_lease(store, holder) for holder in "ba"] == [True, True]


def test_replacing_places_keeps_private_ones_unless_the_file_has_their_column(store):
    load(store, places="id,private_to\nold,\nhome,ana\n")
    load(store, replace=True, places="id\nnew\n")
    assert Mirror(store).latest().places.ids == ["home", "new"]
    load(store, replace=True, places="id,private_to\nnew,\n")
    assert Mirror(store).latest().places.ids == ["new"]


def test_the_user_42_of_a_file_is_the_number_42_of_json(store):
    load(store, ratings="user,place,rating\n42,7,2")
    record(store, Rate.model_validate_json('{"user": 42, "place": 7, "rating": 5}'), True)
    assert rows(store, "ratings", "user", "place", "rating") == [("42", "7", 5)]


def test_writers_take_turns_and_a_reader_keeps_its_moment(store):
    load(store, places="id\np")
    with store.reading() as reader, ThreadPoolExecutor(4) as writers:
        assert versions.current(reader) == 1
        receipts = writers.map(lambda n: record(store, CheckIn(user=f"u{n}", place="p"), True), range(40))
        assert sorted(receipt.version for receipt in receipts) == list(range(2, 42))
        assert read_tables(reader)["checkins"].empty


def test_a_locked_store_is_named_and_can_still_be_read(store, any_home, monkeypatch):
    load(store, places="id\na")
    monkeypatch.setattr(backend, "BUSY_S", 0.05)
    other = Store(any_home)
    with store.writing():
        with pytest.raises(WaymootError, match=r"locked by a long import.*try again"):
            record(other, CheckIn(user="ana", place="a"), True)
        assert other.version() == 1
    assert record(other, CheckIn(user="ana", place="a"), True).version == 2


def test_a_backup_brings_the_tables_to_either_kind_of_store_and_back(store, tmp_path):
    load(first := new_store(tmp_path / "first"), **EVERYTHING)
    for source, target in ((first, store), (store, last := new_store(tmp_path / "last"))):
        backups.back_up(source, tmp_path / "backup", {})
        with backups.opened(tmp_path / "backup") as kept:
            backups.restore_tables(kept, target, replace=False)
    assert export(last, tmp_path / "after") == export(first, tmp_path / "before")


def test_a_forgetting_that_is_sent_again_spares_what_came_after(store):
    load(store, checkins="user,place\nana,p\nbo,p")
    first = forget(store, "ana", "mark")
    record(store, CheckIn(user="ana", place="p"), True)
    assert (forget(store, "ana", "mark"), rows(store, "checkins", "user")) == (first, [("bo",), ("ana",)])
