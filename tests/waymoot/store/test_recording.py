"""Single writes, on invented rows, under either kind of database."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from ontology.content import parse_item
from ontology.records import CONTEXT, Befriend, CheckIn, Listing, Rate, Receipt, Record, Trust
from ontology.rows import RowsWanted
from tests.support.data import load
from waymoot.context.filling import fill
from waymoot.store.database import Store
from waymoot.store.listing import rows_of
from waymoot.store.migrations import migrate
from waymoot.store.mirror import Mirror
from waymoot.store.recording import record
from waymoot.world.weather import Forecasts

PLACES = "id,lat,lon\ntokyo,35.68,139.69\nla,34.05,-118.24\nnowhere,,"
ACTS = {"ratings": "rate", "checkins": "checkin", "friends": "befriend", "trust": "trust"}


@pytest.fixture
def store(any_home):
    migrate(store := Store(any_home))
    load(store, places=PLACES)
    yield store
    store.close()


def listed(store, table, user="ana", **wanted):
    return rows_of(store, RowsWanted(table=table, user=user, **wanted)).model_dump(mode="json")["items"]


def as_person(store, *writes):
    return [record(store, write, False) for write in writes][-1]


def rate(store, place="tokyo", **fields):
    """The context that is stored."""
    record(store, Rate(user="ana", place=place, **{"rating": 4} | fields), False)
    (row,) = listed(store, "ratings", place=place)
    return {name: row[name] for name in (*CONTEXT, "model_labelled") if row[name] is not None}


def test_a_person_can_trust_only_an_agreed_friend_and_learns_nothing_from_a_refusal(store):
    load(store, ratings="user,place,rating\nstranger,la,5", friends="user,friend,pending\nana,asked,yes\nasks,ana,yes")
    refusals = {as_person(store, Trust(user="ana", trusts=other)) for other in ("stranger", "nobody", "asked", "asks")}
    assert [refusal.cause for refusal in refusals] == ["forbidden"]
    as_person(store, Befriend(user="ana", friend="asks"), Trust(user="ana", trusts="asks"))
    record(store, Trust(user="ana", trusts="stranger"), True)
    assert [row["trusts"] for row in listed(store, "trust")] == ["stranger", "asks"]


@pytest.mark.parametrize(
    ("ending", "by_operator"),
    [
        (Befriend(user="ana", friend="bo", remove=True), False),
        (Befriend(user="bo", friend="ana", remove=True), False),
        (Befriend(user="bo", friend="ana", pending=True), True),
    ],
)
def test_trust_ends_with_the_friendship_in_both_directions_and_in_every_mirror(store, ending, by_operator):
    load(store, friends="user,friend\nana,bo", trust="user,trusts\nana,bo\nbo,ana\nana,cy\ncy,bo")
    mirror = Mirror(store)
    mirror.latest()
    known = mirror.at(record(store, ending, by_operator).version)
    assert {tuple(known.user_ids[list(pair)]) for pair in zip(*known.trust.nonzero(), strict=True)} == {
        ("ana", "cy"),
        ("cy", "bo"),
    }


def test_stored_trust_outlasts_a_request_for_friendship_that_is_withdrawn(store):
    load(store, trust="user,trusts\nana,bo")
    as_person(store, Befriend(user="ana", friend="bo"), *[Befriend(user="ana", friend="bo", remove=True)] * 2)
    assert [row["user"] for row in listed(store, "trust", None, trusts="bo")] == ["ana"]


def test_a_person_cannot_force_a_friendship_or_a_large_count(store):
    assert "pending" in as_person(store, *[Befriend(user="ana", friend="bo", pending=False, seq=1)] * 2).note
    assert as_person(store, CheckIn(user="ana", place="la", count=10**6)).cause == "forbidden"
    assert (listed(store, "friends")[0]["pending"], listed(store, "checkins")) == (True, [])


@pytest.mark.parametrize("kind", [CheckIn, Rate])
def test_a_write_from_the_future_is_refused_by_the_clock_of_its_place(store, kind):
    def is_refused(place, time):
        outcome = as_person(store, kind(user="ana", place=place, time=time, **{"rating": 3} if kind is Rate else {}))
        return not isinstance(outcome, Receipt) and (outcome.cause, "future" in outcome.error) == ("invalid", True)

    now = datetime.now(UTC)
    in_tokyo = now.astimezone(ZoneInfo("Asia/Tokyo")).replace(tzinfo=None)
    assert [is_refused("la", now + timedelta(minutes=minutes)) for minutes in (2, 30)] == [False, True]
    assert [is_refused(place, in_tokyo) for place in ("tokyo", "nowhere", "la")] == [False, False, True]
    assert is_refused("nowhere", "2162-07-04")


def test_a_stored_row_from_the_future_can_be_taken_back_and_blocks_no_rating(store):
    record(store, CheckIn(user="ana", place="la", time="2026-01-04T12:00", mood="sad"), True)
    record(store, Rate(user="ana", place="la", rating=1), True)
    with store.writing() as connection:
        for table in ("ratings", "checkins"):
            connection.exec_driver_sql(f"UPDATE {table} SET time = '2162-01-04T20:00:00.000000', mood = 'upset'")
    as_person(store, Rate(user="ana", place="la", rating=5, time="2026-01-05T12:00"))
    as_person(store, CheckIn(user="ana", place="la", time="2162-01-04T12:00", remove=True))
    assert (listed(store, "ratings")[0]["rating"], listed(store, "checkins")) == (5, [])


def test_the_time_of_a_rating_and_a_date_alone_tell_no_hour_and_no_weather(store, meteo):
    today = datetime.now(ZoneInfo("Asia/Tokyo")).date().isoformat()
    acts = [
        Rate(user="ana", place="tokyo", rating=4),
        Rate(user="ana", place="tokyo", rating=4, time=f"{today}T00:01"),
        CheckIn(user="ana", place="tokyo", seq=1),
        CheckIn(user="ana", place="nowhere", time="2026-01-04T03:00Z"),
        CheckIn(user="ana", place="nowhere", time="2026-01-04"),
        CheckIn(user="ana", place="nowhere", time="2026-01-04T12:00+09:00"),
        CheckIn(user="ana", place="tokyo", time=today),
    ]
    filled = [list(filling.columns) for filling in fill(store, Forecasts(meteo.url), acts)]
    assert (filled, meteo.calls) == ([[], [], [], [], [], ["daytime"], ["season"]], [])
    assert rate(store, time="2026-01-04T23:00") == {}


def test_a_rating_takes_what_it_leaves_unsaid_from_the_latest_check_in_up_to_then(store):
    checkins = """
        user,place,time,weather,mood,model_labelled
        ana,tokyo,2026-01-04T12:30,snow,tired,weather;mood
        ana,tokyo,2026-07-04T19:00,,,
        ana,la,2026-04-04,,,
        bo,tokyo,2026-01-04T20:00,rain,,
    """
    load(store, checkins=checkins)
    lunch = {"weather": "snowy", "season": "winter", "daytime": "noon", "model_labelled": "weather"}
    assert rate(store, time="2026-01-03T23:00") == {}
    assert rate(store, time="2026-01-04", mood="happy") == lunch | {"mood": "happy"}
    assert rate(store, time="2026-01-04T23:00") == lunch | {"mood": "happy"}
    assert rate(store) == {"season": "summer", "daytime": "evening"}
    assert rate(store, "la") == {"season": "spring"}


def test_changed_stars_keep_the_context_that_was_stated(store):
    load(store, ratings="user,place,rating,mood\nana,la,2,sad", checkins="user,place,time\nana,la,2026-04-04")
    rate(store, mood="happy", weather="rain")
    assert rate(store, rating=2, weather="sun") == {"mood": "happy", "weather": "sunny"}
    assert rate(store, "la") == {"mood": "upset", "season": "spring"}


@pytest.mark.parametrize("table", ACTS)
def test_a_listed_row_that_is_sent_back_changes_nothing_and_restores_what_was_removed(store, table):
    load(
        store,
        ratings="user,place,rating,time,weather,model_labelled\nana,la,2.5,,rain,weather\nana,tokyo,4,2026-01-05,,",
        checkins="user,place,time,count\nana,la,,12\nana,la,2026-01-04T12:00:00.25,3\nana,tokyo,2026-01-04T12:00,",
        friends="user,friend,pending\nana,bo,\ncy,ana,yes\nana,di,yes",
        trust="user,trusts,degree\nana,bo,2.5\nana,cy,",
    )
    before, version = listed(store, table), store.version()
    writes = [parse_item(row | {"act": ACTS[table]}, Record) for row in before]
    assert {record(store, write, True).version for write in writes} == {version}
    for write in reversed(writes):
        record(store, write.model_copy(update={"remove": True}), True)
        assert listed(store, table) != before
        record(store, write, True)
    assert [row | {"seq": 0} for row in listed(store, table)] == [row | {"seq": 0} for row in before]


def test_a_check_in_that_is_written_again_keeps_its_count(store):
    load(store, checkins="user,place,time,count\nana,la,2026-01-04T12:00,3")
    as_person(store, CheckIn(user="ana", place="la", time="2026-01-04T12:00", mood="happy"))
    assert [(row["count"], row["mood"]) for row in listed(store, "checkins")] == [(3, "happy")]


def test_sending_back_a_place_that_only_rows_mention_withdraws_no_other(store):
    load(store, replace=True, places="id,private_to\nhome,bo", ratings="user,place,rating\nbo,inn,5\nbo,pub,4")
    record(store, Listing(id="inn", particulars={"categories": []}), True)
    assert Mirror(store).latest().offered.all()


def test_space_around_a_known_id_makes_no_twin_and_a_stored_id_with_space_stays_reachable(store):
    load(store, ratings='user,place,rating\nana,la,5\nbo,la,1\n" bo",la,2')
    twins = [
        Rate(user="ana ", place="la", rating=1),
        Befriend(user="bo", friend="\N{NO-BREAK SPACE}ana"),
        Listing(id="den", particulars={"private_to": " ana"}),
        Listing(id="la "),
    ]
    assert all("space around" in record(store, write, True).error for write in twins)
    record(store, Rate(user=" bo", place="la", rating=3), True)
    assert [listed(store, "ratings", user)[0]["rating"] for user in ("bo", " bo")] == [1, 3]
    assert "pending" in as_person(store, Befriend(user="bo", friend="ana ")).note
