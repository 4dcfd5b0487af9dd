"""Feedback in the store, its conversations and its counts, under either kind of database."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ontology.engagement import Counts
from ontology.errors import WaymootError
from ontology.records import CheckIn, Feedback, Listing, Merge
from ontology.rows import RowsWanted
from tests.support.data import load
from tests.support.osm import building, import_town, node, write_pbf
from tests.waymoot.store.test_forget import tune
from waymoot.store import answers, engagement, generations
from waymoot.store.database import Store
from waymoot.store.listing import rows_of
from waymoot.store.log import Log
from waymoot.store.migrations import migrate
from waymoot.store.mirror import Mirror
from waymoot.store.recording import forget, record
from waymoot.store.recording.conversations import NOT_OWN, record_feedback, record_merge

HEADER = "user,place,kind,time,conversation\n"
PHOTO = "photo-0123456789abcdef"


@pytest.fixture
def store(any_home):
    migrate(store := Store(any_home))
    load(store, places=f"id,private_to\na,\nb,\nc,\nhome,bo\n{PHOTO},ana")
    yield store
    store.close()


@pytest.fixture
def log(any_home, store):
    (log := Log(any_home)).create()
    yield log
    log.close()


def listed(store, user="ana"):
    return rows_of(store, RowsWanted(table="feedback", user=user, limit=200)).items


def kinds(store, user="ana"):
    return sorted(f"{row.kind} {row.place}" for row in listed(store, user))


def give(store, kind, place="a", user="ana", **fields):
    return record(store, Feedback(user=user, place=place, kind=kind, **fields), False)


def answer(log, conversation, user="ana", generation=1, offset=0, **ranks):
    """Record an answer. Each keyword is a place, with the ranks that voters gave it."""
    places = (ranks or {"a": {}, "b": {}}).items()
    with log.writing() as connection:
        answers.record(connection, [answers.Given(user, conversation, generation, answers.offers_of(places, offset))])


def act(store, log, conversation, kind="open", place="a", user="ana", by_operator=False, mark=None, **fields):
    feedback = Feedback(user=user, place=place, kind=kind, conversation=conversation, **fields)
    return record_feedback(store, log, feedback, by_operator, mark)


def test_a_save_and_a_dismissal_replace_each_other_and_an_open_stays(store):
    for kind in ("open", "save", "open", "dismiss"):
        give(store, kind)
    assert kinds(store) == ["dismiss a", "open a"]
    assert give(store, "save", time="2020-01-01").note == "later feedback stands"
    assert kinds(store) == ["dismiss a", "open a"]
    give(store, "save")
    assert kinds(store) == ["open a", "save a"]
    assert "future" in give(store, "open", time="2190-01-01").error


def test_feedback_is_taken_back_by_kind_or_all_at_once_and_an_overruled_row_does_not_return(store):
    load(store, feedback=HEADER + "ana,a,save,2025-02-01\nana,a,dismiss,2025-01-01\nana,a,open\nana,b,open\nana,b,save")
    give(store, "save", remove=True)
    give(store, None, "b", remove=True)
    assert give(store, "dismiss", remove=True).note == "there was nothing to take back"
    assert kinds(store) == ["open a"]


def test_a_file_may_spell_kinds_as_people_do_and_its_latest_row_of_each_holds(store):
    load(
        store, feedback=HEADER + "ana,a,Saved,2025-03-01,new\nana,a,SAVE,2025-01-01,old\nana,b, dismissed\nana,c,click"
    )
    assert not load(store, feedback=HEADER + "ana,a,save,2025-02-01,older").changed
    assert {(row.kind, row.conversation) for row in listed(store)} == {
        ("save", "new"),
        ("dismiss", None),
        ("open", None),
    }
    with pytest.raises(WaymootError, match=r"line 2, column kind: 'rated': should be one of dismiss, save, open"):
        load(store, feedback=HEADER + "ana,a,rated")
    with pytest.raises(WaymootError, match="--columns action=kind"):
        load(store, feedback="user,place,action\nana,a,saved")


def test_feedback_is_no_visit_and_makes_no_place_known(store):
    load(store, replace=True, places="id,private_to\nhome,bo", checkins="user,place\nbo,a")
    load(store, feedback=HEADER + "ana,ghost,save")
    give(store, "save")
    known = Mirror(store).latest()
    assert set(known.places.named(known.offered.nonzero()[0])) == {"a", "home"}
    assert (known.visitors.sum(), len(known.rows["feedback"])) == (1, 2)
    assert give(store, "open", "ghost").cause == "unknown"
    assert give(store, "open", "home").error == give(store, "open", "nope").error.replace("nope", "home")


def test_feedback_outlives_a_public_place_and_goes_with_a_private_one(store):
    record(store, CheckIn(user="ana", place=PHOTO), False)
    for user, place in (("ana", "a"), ("ana", PHOTO), ("bo", "home")):
        give(store, "save", place, user)
    for write in (Listing(id="a", remove=True), Listing(id="home", remove=True)):
        record(store, write, True)
    record(store, CheckIn(user="ana", place=PHOTO, remove=True), False)
    assert (kinds(store), kinds(store, "bo")) == (["save a"], [])


def test_an_import_that_drops_a_place_made_from_photos_drops_the_feedback_on_it(store):
    load(store, checkins=f"user,place\nana,{PHOTO}", feedback=f"{HEADER}ana,{PHOTO},save\nana,a,save")
    load(store, replace=True, checkins="user,place\nana,a")
    assert kinds(store) == ["save a"]


def test_feedback_stays_with_a_point_that_is_redrawn_as_a_building(store, tmp_path):
    import_town(store, write_pbf(tmp_path / "old.osm.pbf", [node(1, "Lark", amenity="cafe")]))
    give(store, "dismiss", "node/1")
    import_town(store, write_pbf(tmp_path / "new.osm.pbf", building(2, "Lark", amenity="cafe")), whole=True)
    known = Mirror(store).latest()
    assert known.offered[known.column("feedback", "place")].tolist() == [True]
    assert give(store, "open", "way/2").cause == "unknown"


def test_feedback_alone_makes_a_tuning_due(store):
    tune(store)
    for number in range(generations.FEWEST_WRITES):
        assert not generations.is_due(store, ["A"])
        give(store, "open", user=f"u{number}")
    assert generations.is_due(store, ["A"])


@pytest.mark.parametrize("by_operator", [False, True])
def test_another_users_conversation_is_refused_just_as_one_that_never_was(store, log, by_operator):
    answer(log, "theirs", "bo")
    answer(log, "nobody's", None)
    assert {act(store, log, id_, by_operator=by_operator).error for id_ in ("theirs", "nobody's", "none")} == {
        NOT_OWN.error
    }
    assert (kinds(store), engagement.read(log).acted_on) == ([], 0)


def test_feedback_on_an_answer_that_has_left_the_record_is_kept_without_its_conversation(store, log, monkeypatch):
    monkeypatch.setattr(answers, "MAX_PLACES", 25)
    for number in range(9):
        answer(log, f"c{number}")
    answer(log, "theirs", "bo")
    receipts = [act(store, log, id_, place=place) for id_, place in (("c0", "a"), ("theirs", "c"), ("c8", "b"))]
    assert receipts[0].note == receipts[1].note != receipts[2].note
    assert [(row.place, row.conversation) for row in listed(store)] == [("b", "c8"), ("c", None), ("a", None)]
    assert (engagement.read(log).answers, engagement.read(log).opened) == (10, 1)


def test_a_log_that_is_younger_than_its_society_refuses_no_conversation(store, any_home):
    (log := Log(any_home)).create(is_new_society=False)
    log.create(is_new_society=True)
    assert "without its conversation" in act(store, log, "from before").note
    log.close()


def test_a_listed_row_that_was_removed_can_be_put_back_but_ties_a_person_to_no_other_conversation(store, log):
    answer(log, "theirs", "bo")
    act(store, log, "theirs", seq=1)
    act(store, log, "imported", place="b", seq=2, by_operator=True)
    assert [(row.conversation, row.time) for row in listed(store)] == [("imported", None), (None, None)]
    assert engagement.read(log).acted_on == 0


def test_a_retry_after_its_user_was_forgotten_gets_its_old_receipt(store, log):
    answer(log, "c1")
    receipt = act(store, log, "c1", mark="k")
    forget(store, "ana")
    answers.erase(log, ["ana"])
    assert (act(store, log, "c1", mark="k"), kinds(store)) == (receipt, [])


def test_a_merged_users_conversations_can_be_named_by_the_new_id_but_not_later_ones_of_the_old(store, log):
    answer(log, "c1", "visitor")
    for old, new in (("visitor", "guest"), ("guest", "ana")):
        record_merge(store, log, Merge(from_=old, into=new))
    answer(log, "c2", "visitor")
    assert act(store, log, "c2") == NOT_OWN
    assert (act(store, log, "c1").note, act(store, log, "c1", user="bo")) == (None, NOT_OWN)
    assert engagement.read(log).opened == 1


def test_feedback_counts_once_by_rank_voter_and_tuning(store, log):
    answer(log, "c1", a={"RatAg": 1, "FrAg": 11}, b={"RatAg": 2, "FrAg": 10})
    answer(log, "c1", generation=2, offset=14, c={"RatAg": 16, "FrAg": 15})
    answer(log, "c2", None, generation=2, a={})
    for kind, place in [("open", "a"), ("save", "a"), ("open", "b"), ("dismiss", "c")] * 2:
        act(store, log, "c1", kind, place)
        give(store, kind, place, remove=True)
    assert "did not offer" in act(store, log, "c1", "open", PHOTO).note
    counts = engagement.read(log)
    assert Counts(**counts.model_dump(include=set(Counts.model_fields))) == Counts(
        answers=3, acted_on=2, offered=4, opened=2, saved=1, dismissed=1
    )
    dismissed = Counts(answers=1, acted_on=1, offered=1, dismissed=1)
    assert counts.by_rank == {
        1: Counts(answers=2, acted_on=1, offered=2, opened=1, saved=1),
        2: Counts(answers=1, acted_on=1, offered=1, opened=1),
        15: dismissed,
    }
    first = Counts(answers=1, acted_on=1, offered=2, opened=2, saved=1)
    assert counts.by_voter == {"RatAg": first, "FrAg": Counts(answers=2, acted_on=2, offered=2, opened=1, dismissed=1)}
    assert counts.by_tuning == {1: first, 2: Counts(answers=2, acted_on=1, offered=2, dismissed=1)}


def test_only_the_latest_tunings_are_counted_even_when_feedback_comes_late(store, log):
    for generation in range(engagement.TUNINGS + 5):
        answer(log, f"c{generation}", generation=generation)
    act(store, log, "c0")
    counts = engagement.read(log)
    assert (list(counts.by_tuning), counts.opened) == (list(range(5, engagement.TUNINGS + 5)), 1)


def test_replicas_that_write_at_once_lose_no_count_and_double_none(store, log, any_home):
    def replica(number):
        own = Log(any_home)
        answer(own, f"c{number}")
        act(store, own, "shared")
        own.close()

    answer(log, "shared")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(replica, range(12)))
    counts = engagement.read(log)
    assert (counts.answers, counts.acted_on, counts.opened) == (13, 1, 1)
