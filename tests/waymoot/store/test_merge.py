"""Merging one user into another, under either kind of database."""

import pytest

from ontology.content import parse_item
from ontology.fields import MAX_TASTES
from ontology.records import CheckIn, Merge, Record
from ontology.tables import TABLES, USER_COLUMNS
from tests.support.data import load
from tests.waymoot.store.test_forget import is_stored
from tests.waymoot.store.test_mirror import by_id
from tests.waymoot.store.test_store import rows
from waymoot.store import backups, users
from waymoot.store.database import Store
from waymoot.store.migrations import migrate
from waymoot.store.mirror import Mirror, whole_store
from waymoot.store.recording import forget, record

OLD = "zebedee"


@pytest.fixture
def store(any_home):
    migrate(store := Store(any_home))
    load(
        store,
        places=f"id,private_to\na,\nb,\nc,\nden,{OLD}",
        ratings=f"""
            user,place,rating,time
            {OLD},a,1,2025-02-01
            ana,a,2,2025-01-01
            ana,b,3,2025-02-01
            {OLD},b,4,2025-01-01
            ana,c,1,2025-01-01
            {OLD},c,5,
            {OLD},den,5,
        """,
        checkins=f"user,place,time,count\nana,a,,2\n{OLD},a,,3\nana,b,2025-01-01,\n{OLD},b,2025-01-01,\n{OLD},b,2025-01-02,",
        friends=f"""
            user,friend,pending
            {OLD},ana,
            ana,bo,
            {OLD},bo,yes
            cy,ana,yes
            {OLD},cy,yes
            di,ana,yes
            di,{OLD},yes
            ed,{OLD},
        """,
        consents=f"user,groups\n{OLD},yes\nana,no",
        trust=f"user,trusts,degree\nana,{OLD},5\n{OLD},ana,5\nbo,ana,1\nbo,{OLD},2\n{OLD},ed,3",
        tastes=f"user,category,likes\nana,Fast Food,yes\n{OLD},fast_food,no\n{OLD},pub,yes",
        feedback=f"""
            user,place,kind,time,conversation
            {OLD},a,dismiss,2025-02-01,c-1
            ana,a,save,2025-01-01,c-2
            ana,a,open,2025-01-01,c-2
            {OLD},b,open,2025-01-01,c-3
        """,
    )
    yield store
    store.close()


def merge(store, old=OLD, new="ana", mark=None):
    return record(store, Merge(from_=old, into=new), True, mark)


def found(store, table, *columns):
    return sorted(map(tuple, rows(store, table, *columns)))


def everything(store):
    return {name: table.to_csv() for name, table in whole_store(store).items()}


def test_every_table_of_users_rows_is_merged_and_the_later_row_wins(store):
    def naming():
        tables = whole_store(store)
        return {name for name in TABLES if (tables[name] == OLD).to_numpy().any()}

    assert naming() == {"places", *USER_COLUMNS}
    merge(store)
    assert naming() == set()
    assert found(store, "ratings", "place", "rating") == [("a", 1), ("b", 3), ("c", 5), ("den", 5)]
    assert found(store, "checkins", "place", "count") == [("a", 5), ("b", 1), ("b", 1)]
    assert found(store, "trust", "user", "trusts", "degree") == [("ana", "ed", 3), ("bo", "ana", 2)]
    assert found(store, "tastes", "category", "likes") == [("fast_food", False), ("pub", True)]
    assert found(store, "feedback", "kind", "conversation") == [("dismiss", "c-1"), ("open", "c-2"), ("open", "c-3")]
    assert found(store, "consents", "user", "groups") == [("ana", False)]
    assert users.private_places(store, "ana") == {"den"}


def test_a_friendship_is_agreed_after_a_merge_only_if_both_sides_wanted_it(store):
    merge(store)
    assert found(store, "friends", "user", "friend", "pending") == [
        ("ana", "bo", False),
        ("ana", "cy", False),
        ("di", "ana", True),
        ("ed", "ana", False),
    ]


def test_a_mirror_follows_a_merge_without_a_reload(store):
    mirror = Mirror(store)
    mirror.latest()
    known = mirror.at(merge(store).version)
    assert by_id(known) == by_id(Mirror(store).latest())
    assert known.user(OLD) is None


def test_merging_again_changes_nothing_and_a_retry_takes_no_newer_row(store):
    receipt = merge(store, mark="k")
    before = everything(store)
    assert "nothing to merge" in merge(store).note
    assert everything(store) == before
    record(store, CheckIn(user=OLD, place="a"), True)
    assert merge(store, mark="k") == receipt
    assert (OLD,) in found(store, "checkins", "user")


def test_a_merge_that_cannot_be_made_says_why_and_changes_nothing(store):
    load(store, tastes="user,category,likes\n" + "".join(f"ana,kind {n},yes\n" for n in range(MAX_TASTES - 1)))
    before = everything(store)
    assert "together they state 101 tastes" in merge(store).error
    assert "space around" in merge(store, new="ana ").error
    assert "themselves" in parse_item({"act": "merge", "from": "ana", "into": "ana"}, Record).error
    assert everything(store) == before


def test_forgetting_leaves_no_id_that_was_merged_in_even_after_a_backup_is_restored(store, tmp_path):
    merge(store, new="go-between")
    merge(store, "go-between", "ana")
    backups.back_up(store, tmp_path / "backup", {})
    for _ in range(2):
        assert users.former(store, "ana") == {OLD, "go-between"}
        forget(store, "ana")
        assert [text for text in (OLD, "go-between", "fast_food", "c-1") if is_stored(store, text)] == []
        with backups.opened(tmp_path / "backup") as kept:
            backups.restore_tables(kept, store, replace=True)


def test_forgetting_spares_the_rows_of_a_former_id_that_is_in_use_again_and_says_so(store):
    merge(store)
    record(store, CheckIn(user=OLD, place="a"), True)
    assert "forget that by itself" in forget(store, "ana").note
    assert found(store, "checkins", "user") == [(OLD,)]


def test_merging_back_and_forth_makes_nobody_their_own_former_id(store):
    merge(store)
    merge(store, "ana", OLD)
    assert (users.former(store, OLD), users.former(store, "ana")) == ({"ana"}, set())
