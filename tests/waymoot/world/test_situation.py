"""Time and place at their edges."""

from datetime import UTC, datetime, timedelta

import pytest

from ontology.recommendation import Request
from ontology.vocabulary import SYNONYMS, VOCABULARY, Weather
from tests.support.data import evidence
from tests.support.processes import ROOT
from waymoot.evidence.visits import visits
from waymoot.world.situation import worked_out

NEW_YORK, SYDNEY, KATHMANDU, LORD_HOWE = (40.75, -73.98), (-33.87, 151.21), (27.7, 85.3), (-31.55, 159.08)
KIRITIMATI, PAGO_PAGO = (1.87, -157.4), (-14.28, -170.7)
MOMENTS = [
    (NEW_YORK, "2026-07-04T20:00Z", "2026-07-04T16:00:00-04:00", "summer saturday afternoon"),
    (NEW_YORK, "2026-12-04T20:00", "2026-12-04T20:00:00-05:00", "winter friday evening"),
    (NEW_YORK, "2026-03-08T02:30", "2026-03-08T03:30:00-04:00", "spring sunday night"),
    (NEW_YORK, "2026-11-01T01:30", "2026-11-01T01:30:00-04:00", "autumn sunday night"),
    (NEW_YORK, "2026-11-01T06:30Z", "2026-11-01T01:30:00-05:00", "autumn sunday night"),
    (NEW_YORK, "2028-03-01T04:59Z", "2028-02-29T23:59:00-05:00", "winter tuesday night"),
    (NEW_YORK, "2027-01-01T03:00+01:00", "2026-12-31T21:00:00-05:00", "winter thursday evening"),
    (SYDNEY, "2026-11-30T20:00Z", "2026-12-01T07:00:00+11:00", "summer tuesday morning"),
    (LORD_HOWE, "2026-10-04T02:15", "2026-10-04T02:45:00+11:00", "spring sunday night"),
    (KATHMANDU, "2026-07-04T05:15Z", "2026-07-04T11:00:00+05:45", "summer saturday noon"),
    (KIRITIMATI, "2026-07-04T10:30Z", "2026-07-05T00:30:00+14:00", "summer sunday night"),
    (PAGO_PAGO, "2026-07-04T10:30Z", "2026-07-03T23:30:00-11:00", "winter friday night"),
    ((-16.8, 180), "2026-07-04T00:00Z", "2026-07-04T12:00:00+12:00", "winter saturday noon"),
    ((-16.8, -180), "2026-07-04T00:00Z", "2026-07-04T12:00:00+12:00", "winter saturday noon"),
    ((90, 0), "2026-07-04T12:00Z", "2026-07-04T12:00:00Z", "summer saturday noon"),
    ((-90, 0), "2026-07-04T12:30Z", "2026-07-05T00:30:00+12:00", "winter sunday night"),
    ((0, -30), "2026-07-04T12:00Z", "2026-07-04T10:00:00-02:00", "summer saturday morning"),
]


@pytest.mark.parametrize(("at", "when", "local_time", "words"), MOMENTS)
def test_the_situation_is_in_local_time_and_the_right_hemisphere(at, when, local_time, words):
    situation = worked_out(Request(user="ana", at=at, when=when))
    assert (situation.model_dump(mode="json")["local_time"], situation.words()) == (local_time, words.split())


def test_a_stored_visit_gets_the_same_words_unless_it_has_its_own():
    places = [(str(number), None, *at) for number, (at, *_) in enumerate(MOMENTS)]
    times = [datetime.fromisoformat(local).astimezone(UTC).replace(tzinfo=None) for _, _, local, _ in MOMENTS]
    checkins = [("ana", str(number), time) for number, time in enumerate(times)]
    own = {"user": "bo", "place": "0", "time": times[0], "daytime": "night"}
    rows = visits(evidence(places, checkins=[*checkins, own])).sort_values("seq")
    told = [" ".join(words) for words in rows[["season", "weekday", "daytime"]].to_numpy()]
    assert told == [*(words for *_, words in MOMENTS), "summer saturday night"]


def test_the_clock_plays_a_part_only_when_it_is_asked_to():
    assert worked_out(Request(user="ana", open_now=False, mood="Sleepy")).model_dump(exclude_none=True) == {
        "mood": "tired"
    }
    assert worked_out(Request(user="ana", when="2026-07-04T23:30")).words() == ["saturday", "night"]
    for fields, has_words in (({"at": SYDNEY}, True), ({"open_now": True}, False)):
        situation = worked_out(Request(user="ana", **fields))
        assert abs(situation.local_time - datetime.now(UTC)) < timedelta(minutes=10)
        assert bool(situation.words()) == has_words


def test_every_word_and_synonym_is_documented_and_read_in_any_case():
    page = (ROOT / "docs" / "situation.md").read_text()
    for kind in VOCABULARY.values():
        for word in kind:
            for spelling in (word, *SYNONYMS.get(word, ())):
                assert kind(f" {spelling.upper()} ") is word
                assert spelling in page
    assert Weather("Partly_Cloudy") is Weather.CLOUDY
