"""Forgetting is an ordinary write for mirrors and models, and a later tuning removes what they learned."""

import time
from unittest.mock import Mock, patch

import numpy as np
import pytest
from sqlalchemy import select

from ontology.records import Befriend, CheckIn, Listing, Rate
from tests.support.data import load
from tests.waymoot.store.test_mirror import by_id
from waymoot.store import generations, schema, versions
from waymoot.store.database import Store
from waymoot.store.migrations import migrate
from waymoot.store.mirror import Mirror
from waymoot.store.recording import forget, record

GONE = "zebedee"


@pytest.fixture
def town(any_home):
    migrate(store := Store(any_home))
    load(
        store,
        places=f"id,private_to\ncafe,\npark,\n{GONE}-home,{GONE}\n{GONE}-den,{GONE}\nbos-home,bo",
        ratings=f"user,place,rating\n{GONE},cafe,5\n{GONE},{GONE}-home,4\nbo,cafe,2\ncy,park,3",
        friends=f"user,friend\nbo,{GONE}\n{GONE},cy\nbo,cy",
        trust=f"user,trusts\ndi,{GONE}\n{GONE},bo",
    )
    yield store
    store.close()


def is_stored(store, text):
    with store.reading() as connection:
        cells = [
            cell for table in schema.metadata.sorted_tables for row in connection.execute(select(table)) for cell in row
        ]
    return any(text in str(cell) or (isinstance(cell, bytes) and text.encode("utf-32-le") in cell) for cell in cells)


def touched(store, version, users=(), places=()):
    with store.reading() as connection:
        return versions.touched_since(connection, version, users, places)


def listed(known):
    return set(known.places.named(known.places.listed.nonzero()[0]))


def tune(store, model=None, private=(), meanwhile=lambda: None):
    number = generations.begin(store).number
    meanwhile()
    generations.save_model(store, "A", number, model or {}, private)
    generations.commit(store, number, ["A"])
    return number


def test_mirrors_read_again_only_what_a_forget_changed_and_the_store_keeps_no_id(town):
    record(town, Listing(id=f"{GONE}-den", remove=True), True)
    before = record(town, CheckIn(user=GONE, place="cafe"), True).version
    known = Mirror(town).latest()
    forget(town, GONE)
    found = touched(town, before, known.user_ids, known.places.ids)
    assert (found.users, found.places) == ({GONE, "bo", "cy", "di"}, {f"{GONE}-home"})
    assert not is_stored(town, GONE)


def test_the_known_ids_are_read_only_after_a_forget(town):
    before = forget(town, GONE).version
    record(town, CheckIn(user="bo", place="cafe"), True)
    assert touched(town, before, None, None).users == {"bo"}


def test_a_reader_with_too_many_ids_to_read_again_reloads(town, monkeypatch):
    monkeypatch.setattr(versions, "MOST_TOUCHED", 1)
    assert touched(town, record(town, Befriend(user="bo", friend="di"), True).version - 1) is None


def test_a_mirror_however_far_behind_follows_a_user_who_is_forgotten_and_returns(town):
    steps = [
        Listing(id=f"{GONE}-den", remove=True),
        Listing(id=f"{GONE}-hut", particulars={"private_to": GONE}),
        CheckIn(user=GONE, place=f"{GONE}-hut"),
        Listing(id="inn"),
        GONE,
        Rate(user=GONE, place="park", rating=1),
        "cy",
        "nobody",
    ]
    mirrors = []
    for step in steps:
        mirrors.append(Mirror(town))
        mirrors[-1].latest()
        _ = forget(town, step) if isinstance(step, str) else record(town, step, True)
    fresh = Mirror(town).latest()
    for mirror in mirrors:
        assert (by_id(mirror.latest()), listed(mirror.latest())) == (by_id(fresh), listed(fresh))


def test_a_model_outlives_a_forget_and_holds_no_private_places_id(town):
    model = {"places": np.array([["cafe", f"{GONE}-home"], ["bos-home", f"{GONE}-den"]]), "one": np.array("bos-home")}
    tune(town, model | {"weight": np.array(2.0)})
    loaded = generations.load_model(town, "A")
    assert all(
        np.array_equal(loaded[name], array) and loaded[name].dtype == array.dtype for name, array in model.items()
    )

    record(town, Listing(id=f"{GONE}-den", remove=True), True)
    record(town, Listing(id="bos-home", only=["private_to"]), True)
    forget(town, GONE)
    loaded = generations.load_model(town, "A")
    assert (loaded["places"][:, 0].tolist(), loaded["weight"]) == (["cafe", "bos-home"], 2)
    assert not is_stored(town, GONE)


def test_a_place_that_is_forgotten_while_a_model_is_learned_is_not_stored_with_it(town):
    tune(town, {"places": np.array(["cafe", f"{GONE}-home"])}, [f"{GONE}-home"], lambda: forget(town, GONE))
    assert (is_stored(town, "cafe"), is_stored(town, GONE)) == (True, False)


def is_due_in(store, seconds, proposers=("A",)):
    with patch.object(generations, "time", Mock(time=lambda: time.time() + seconds)):
        return generations.is_due(store, proposers)


def test_forgets_share_one_tuning_ten_minutes_after_the_first(town):
    tune(town)
    with patch.object(generations, "time", Mock(time=lambda: time.time() - 300)):
        forget(town, GONE)
    forget(town, "bo")
    assert (is_due_in(town, 200), is_due_in(town, 300)) == (False, True)
    tune(town)
    assert not is_due_in(town, 6000)


def test_a_forget_during_a_tuning_needs_another(town):
    tune(town, meanwhile=lambda: forget(town, GONE))
    assert (is_due_in(town, 0), is_due_in(town, 600)) == (False, True)


def test_forgetting_a_stranger_causes_no_tuning_but_one_whose_rows_were_just_removed_does(town):
    record(town, CheckIn(user="ed", place="cafe"), True)
    tune(town)
    record(town, CheckIn(user="ed", place="cafe", remove=True), True)
    forget(town, "nobody")
    assert not is_due_in(town, 6000)
    forget(town, "ed")
    assert is_due_in(town, 600)


@pytest.mark.parametrize("cause", ["growth", "forget"])
def test_only_an_import_or_a_new_proposer_is_tuned_for_before_nine_times_the_last_tuning_have_passed(town, cause):
    generations.rest_after(town, tune(town), seconds=1000)
    for number in range(generations.FEWEST_WRITES if cause == "growth" else 0):
        record(town, CheckIn(user=f"u{number}", place="cafe"), True)
    forget(town, GONE if cause == "forget" else "nobody")
    assert (is_due_in(town, 8900), is_due_in(town, 9000), is_due_in(town, 0, ["A", "B"])) == (False, True, True)
    load(town, places="id\ninn")
    assert is_due_in(town, 0)


def test_a_tuning_that_failed_is_tried_again_after_the_pause_or_an_import_and_one_that_was_killed_at_once(town):
    number = generations.begin(town).number
    assert is_due_in(town, 0)
    generations.rest_after(town, number, seconds=1000)
    assert (is_due_in(town, 8900), is_due_in(town, 9000)) == (False, True)
    load(town, places="id\ninn")
    assert is_due_in(town, 0)
