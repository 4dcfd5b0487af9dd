"""Stated tastes in the store, under either kind of database."""

import pytest

from ontology.content import parse_item
from ontology.errors import WaymootError
from ontology.fields import MAX_TASTES
from ontology.records import Receipt, Record, Taste
from ontology.rows import RowsWanted
from tests.support.data import load
from waymoot.store.database import Store
from waymoot.store.listing import rows_of
from waymoot.store.migrations import migrate
from waymoot.store.recording import forget, record

HEADER = "user,category,likes\n"


@pytest.fixture
def store(any_home):
    migrate(store := Store(any_home))
    yield store
    store.close()


def stated(store, user="ana"):
    return {row.category: row.likes for row in rows_of(store, RowsWanted(table="tastes", user=user, limit=200)).items}


def say(store, category, **fields):
    return record(store, Taste(user="ana", category=category, **fields), False)


def test_a_user_has_one_taste_for_a_category_however_it_is_spelled(store):
    load(store, tastes=HEADER + "ana,Fast Food,yes\nana,fast_food,no\nana,Café,no\nbo,cafe,no")
    assert stated(store) == {"Fast Food": False, "Café": False}
    load(store, tastes=HEADER + "ana,CAFE,yes")
    assert say(store, " fast-food ", likes=True).note is None
    assert "no known kind" in say(store, "sushy", likes=True).note
    say(store, "sushy", remove=True)
    assert stated(store) == {"fast-food": True, "Café": True}
    assert say(store, "cafe", remove=True).note is None
    assert say(store, "cafe", remove=True).note == "there was nothing to take back"
    assert stated(store) == {"fast-food": True}
    forget(store, "ana")
    assert (stated(store), stated(store, "bo")) == ({}, {"cafe": False})


def test_a_taste_past_the_limit_is_refused_and_nothing_is_lost(store):
    load(store, tastes=HEADER + "".join(f"ana,kind {number},yes\n" for number in range(MAX_TASTES)))
    assert "at most 100" in say(store, "one more", likes=True).error
    assert isinstance(say(store, "Kind 7", likes=False), Receipt)
    with pytest.raises(WaymootError, match="'ana' would have 101"):
        load(store, tastes=HEADER + "bo,pub,yes\nana,one more,yes")
    assert (len(stated(store)), stated(store, "bo")) == (MAX_TASTES, {})
    load(store, replace=True, tastes=HEADER + "ana,one more,yes")
    assert stated(store) == {"one more": True}


@pytest.mark.parametrize(
    ("category", "likes", "fault"),
    [
        ("x" * 201, "yes", "at most 200"),
        ("pub;bar", "yes", "semicolon"),
        ("a\x1bb", "no", "control"),
        ("pub", "", "likes"),
    ],
)
def test_a_faulty_taste_is_refused_in_a_message_and_in_a_file_alike(category, likes, fault):
    write = {"act": "taste", "user": "ana", "category": category, "likes": likes or None}
    assert fault in parse_item(write, Record).error
    with pytest.raises(WaymootError, match=fault):
        load(None, tastes=f"{HEADER}ana,{category},{likes}")
