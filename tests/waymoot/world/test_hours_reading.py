"""Timetables as mappers write them. All are invented, and 2026-07-06 is a Monday."""

from datetime import datetime, timedelta
from itertools import groupby

import holidays
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from waymoot.world.hours import Hours, calendars, tidied

PARIS, LONDON, EDINBURGH = (48.85, 2.35), (51.5, -0.12), (55.95, -3.19)
MUNICH, HAMBURG = (48.14, 11.58), (53.55, 10.0)
AT_SEA, NOWHERE = (30.0, -40.0), (float("nan"), float("nan"))
CLOSED, UNKNOWN = "closed", "unknown"
MONDAY = datetime(2026, 7, 6)
WEEK = dict(zip(["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"], range(6, 13), strict=True))


def state(text, when, at=PARIS):
    """Closed, unknown, or the time of closing. `when` has a date, or a day of the week of `MONDAY`."""
    day, clock = when.split()
    moment = datetime.fromisoformat(f"2026-07-{WEEK[day]:02} {clock}" if day in WEEK else when)
    hours = Hours([(text, *at)])
    closed, until = hours.closed(moment, True)[0], hours.open_until(0, moment, True)
    assert tidied(text)
    assert not (closed and until)
    return CLOSED if closed else f"{until:%H:%M}" if until else UNKNOWN


def week(text):
    """Each change of state through a week, by the half hour."""
    hours = Hours([(text, *PARIS)])
    moments = (MONDAY + timedelta(minutes=30 * n) for n in range(7 * 48))
    runs = groupby(moments, lambda moment: (hours.closed(moment, True)[0], hours.open_until(0, moment, True)))
    return [(next(run), *key) for key, run in runs]


@pytest.mark.parametrize(
    ("hours", "when", "expected"),
    [
        ("Mo-Th 16:00-24:00; Fr,Sa 16:00-03:00; Su 12:00-22:00", "Su 01:00", "03:00"),
        ("Mo-Th 16:00-24:00; Fr,Sa 16:00-03:00; Su 12:00-22:00", "Su 03:00", CLOSED),
        ("We-Sa 19:00-02:00; Su-Tu off", "Su 01:00", "02:00"),
        ("We-Sa 19:00-02:00; Su-Tu off", "Sa 23:00", "02:00"),
        ("We-Sa 19:00-26:00; Su 00:00-24:00 closed", "Su 01:00", "02:00"),
        ("Su 19:00-02:00; Mo-Fr 09:00-17:00", "Mo 01:00", "02:00"),
        ("Sa 19:00-06:00; Su 06:00-12:00", "Sa 20:00", "12:00"),
        ("Sa 22:00+; Su off", "Su 01:00", UNKNOWN),
        ("19:00-02:00; Su off", "Mo 01:00", CLOSED),
        ("19:00-04:00; Su 19:00-22:00", "Mo 01:00", CLOSED),
        ("19:00-02:00; PH off", "2026-07-14 01:00", "02:00"),
        ("19:00-02:00; PH off", "2026-07-15 01:00", CLOSED),
        ("19:00-02:00; Aug off", "2026-08-01 01:00", "02:00"),
        ("19:00-02:00; Aug off", "2026-09-01 01:00", CLOSED),
        ("May-Sep 19:00-02:00; Oct-Apr 12:00-20:00", "2026-10-01 01:00", "02:00"),
        ("10:00-20:00; Dec 31 20:00-05:00; Jan 01 off", "2027-01-01 04:00", "05:00"),
        ("2026 Dec 31 20:00-05:00", "2027-01-01 04:00", "05:00"),
        ("19:00-04:00; Su 02:00-06:00 off", "Su 01:00", "02:00"),
        ("24/7; Su 22:00-06:00 off", "Mo 05:00", CLOSED),
        ("11:00-24:00; Sa,Su 00:00-02:00", "Sa 12:00", "02:00"),
        ("Fr 18:00-24:00,00:00-02:00", "Sa 01:00", UNKNOWN),
        ("18:00-24:00,00:00-02:00", "Sa 01:00", "02:00"),
        ("Sa sunset-02:00; Su off", "Su 01:00", "02:00"),
    ],
)
def test_a_night_belongs_to_the_day_on_which_it_begins(hours, when, expected):
    assert state(hours, when) == expected


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        ("Tu,Fr 10:00-18:00", ["Tu, Fr 10:00-18:00", "Tu Fr 10:00-18:00", "Tu , Fr: 10:00-18:00", "Tue & Fri 10-18"]),
        ("Tu,Fr 10:00-18:00", ["Tuesdays and Fridays from 10am to 6pm", "Tu/Fr, 10:00-18:00", "10:00-18:00 Tu, Fr"]),
        (
            "Mo-Fr 08:00-19:00; Sa 09:30-14:00",
            [
                "Mo-Fr 08:00-19:00 Sa 09:30-14:00",
                "Mo-Fr 08:00-19:00,Sa 09:30-14:00,Su off",
                "Mo-Fr 08:00-19:00 Sa 09:30-14:00 Su closed",
                "Mo-Fr 08:00-19:00 Sa 09:30-14:00 closed on Sundays",
                "closed Sun; Mo-Fr - 08:00-19:00, Sa 09:30-14:00",
                " Mo - Fr  08 : 00 - 19 : 00 ;; Sa\N{NO-BREAK SPACE}09:30 -14:00 ; ",
                "MON-FRI 8AM-7PM | SAT 9:30AM-2PM",
                "Open monday to friday: 8 a.m. - 7 p.m.; saturday: 9.30-2pm.",
                "Mo.-Fr. 8.00-19.00 Uhr, Sa. 9.30-14.00 Uhr, So. geschlossen",
                "Mo-Fr 8h-19h / Sa 9h30-14h",
                "Mo-Fr0800-1900;Sa0930-1400",
                "Mo-Fr 08:00:00-19:00:00; Sa 09:30:00~14:00:00",
                "8am-7pm weekdays, 9:30am-2pm Sat, closed Sun",
                "Mon-Fri\n8am-7pm\nSaturday\n9:30am-2pm\nSunday\nClosed",
            ],
        ),
        ("Mo-Fr 11:00-23:00", ["Mon - Fri 11am - 11pm", "Mo-Fr 11-11pm", "mo-fr 11-23", "Mo-Do 11-23; Fr 11-23"]),
        ("12:00-24:00", ["daily noon-midnight", "12pm-12am", "Mo-Su 12-24h", "12:00-00:00 every day", "12pm-12pm"]),
        ("Fr 20:00-02:00", ["Fri 8pm-2am", "Fr 8-2am", "Fr 20-2", "Fr 20:00-2:00", "Fr 2000-0200"]),
        ("Mo-Fr 00:00-24:00", ["Mo-Fr 24h", "Mon-Fri open 24 hours", "Mo-Fr 0-24", "Mo-Fr 00:00-23:59", "Mo-Fr 24/7"]),
        ("24/7", ["24h", "24 hours", "Open 24 hrs", "24-hour service", "24x7", "24h/24", "24 / 7", "always open"]),
        ("Fr 18:00+", ["Fr 18:00-late", "Fri 6pm till late", "Fr 18:00-", "Fr 18:00 +"]),
        (
            "Mo-Fr 09:00-12:00,14:00-18:00",
            [
                "Mo-Fr 09:00-12:00 14:00-18:00",
                "Mo-Fr 09:00-12:00; 14:00-18:00",
                "Mo-Fr 09:00-12:00; Mo-Fr 14:00-18:00",
                "Mo-Fr 9-12 and 14-18",
                "Mo-Fr 9am-12pm, 2-6pm",
                "Mo-Fr 09:00-18:00; 12:00-14:00 off",
            ],
        ),
        (
            "Mo off",
            ["Mo closed", "Mo: off", "closed Mondays", "Monday - closed", "mo off;", 'Mo off "rest"', "Mo Ruhetag"],
        ),
        ("Mo,Tu off", ["Mo, Tu off", "Mo off, Tu off", "Mo off Tu off", "closed Mon & Tue", "Mo-Tu 00:00-24:00 off"]),
        (
            "Tu-Su 10:00-18:00",
            ["Mo off; 10:00-18:00", "10:00-18:00 Mo off", "10:00-18:00, closed Mo", "off; Tu-Su 10-18"],
        ),
        (
            "10:00-18:00; We,Fr off",
            [f"10:00-18:00; {days} off" for days in ("Jul 8,10", "8 July, 10 July", "July 8th and 10th", "Fr, Jul 08")],
        ),
        ("Sa 10:00-14:00", ["Jun-Aug, Sa 10-14", "Sa Jul 10:00-14:00", "Apr-Oct 15: Sa 10-14", "week 28 Sa[2] 10-14"]),
    ],
)
def test_other_spellings_give_the_week_that_was_meant(meant, spellings):
    expected = week(meant)
    assert [text for text in spellings if not tidied(text) or week(text) != expected] == []


@pytest.mark.parametrize(
    ("hours", "when", "expected"),
    [
        ("Tu, Fr 10:00-18:00", "Tu 04:00", CLOSED),
        ("Tu, Fr 10:00-18:00", "Tu 11:00", "18:00"),
        ("Jan 01-Mar 31: off", "2026-06-10 12:00", UNKNOWN),
        ("Jan 01-Mar 31: off", "2026-02-10 12:00", CLOSED),
        ("2026 Nov-Mar closed", "2027-02-10 12:00", CLOSED),
        ("12:00-13:00 off", "Mo 11:00", UNKNOWN),
        ("12:00-13:00 off", "Mo 12:00", CLOSED),
        ("Dec 24 10:00-14:00; Dec 25 off", "Mo 12:00", UNKNOWN),
        ("Su[1] 10:00-14:00; PH off", "Mo 12:00", CLOSED),
        ("Mo 12:00-13:00 off; Mo-Fr 09:00-17:00", "Mo 12:00", UNKNOWN),
        ("We-Sa", "We 04:00", UNKNOWN),
        ("We-Sa", "Mo 12:00", CLOSED),
        ("15 Jun-15 Sep", "2026-10-01 12:00", CLOSED),
        ("10:00-18:00; PH open", "2026-07-14 23:00", UNKNOWN),
        ('Mo-Fr 10:00-18:00 "by appointment"', "Mo 12:00", UNKNOWN),
        ('Mo-Fr 10:00-18:00 || "by appointment"', "Mo 12:00", "18:00"),
        ('Mo-Fr 10:00-18:00 || "by appointment"', "Mo 19:00", UNKNOWN),
        ("Nov-Mar 10:00-16:00 || 09:00-20:00", "2026-01-07 17:00", CLOSED),
        ('Mo-Fr 10:00-18:00; "in summer": Sa 10:00-14:00', "Sa 12:00", UNKNOWN),
        ("Mo-Fr 10:00-18:00; SH off", "Mo 12:00", UNKNOWN),
        ("Mo-Fr 10:00-18:00; off", "Mo 12:00", UNKNOWN),
        ('Mo-Fr 10:00-18:00; closed "for repairs"', "Mo 12:00", CLOSED),
        ("Mo-Fr 10:00-18:00; 11:00-15:00", "Mo 16:00", UNKNOWN),
        ("Mo-Fr 10:00-18:00; 11:00-15:00", "Su 12:00", UNKNOWN),
        ("Mo-Sa 10:00-18:00; Sa 10:00-14:00", "Sa 15:00", CLOSED),
        ("Mo-Sa 10:00-18:00, Sa 10:00-14:00", "Sa 15:00", UNKNOWN),
        ("Mo-Fr 08:00-12:00, Tu,Th 14:00-18:00", "Tu 09:00", "12:00"),
        ("Mo-Fr 08:00-12:00; Tu,Th 14:00-18:00", "Tu 09:00", UNKNOWN),
        ("Mo-Fr 08:00-12:00; Tu,Th 14:00-18:00", "Tu 15:00", "18:00"),
        ("Sa 10:00-14:00; Mo-Su 10:00-18:00", "Sa 15:00", UNKNOWN),
        ("Dec 25 off; Mo-Su 10:00-18:00", "2026-12-25 12:00", CLOSED),
        ("Tu-Su 10:00-17:00; Mo off; Jul-Aug 10:00-18:00", "Mo 12:00", "18:00"),
        ("Apr-Oct: Mo-Fr 10:00-18:00, Sa 10:00-14:00", "Sa 12:00", "14:00"),
        ("Apr-Oct: Mo-Fr 10:00-18:00, Sa 10:00-14:00", "2026-01-10 12:00", UNKNOWN),
        ("Mo-Fr 9:00-5:00", "Mo 20:00", UNKNOWN),
        ("Mo-Fr 9:00-12:00,2:00-6:00", "Mo 15:00", UNKNOWN),
        ("Sa 12am-11pm", "Sa 04:00", UNKNOWN),
        ("Sa 12am-11pm", "Sa 13:00", "23:00"),
    ],
)
def test_hours_are_told_only_as_far_as_their_meaning_is_clear(hours, when, expected):
    assert state(hours, when) == expected


@pytest.mark.parametrize(
    "hours",
    [
        "",
        ";",
        "late",
        "Mo-Fr 9-5",
        "Sa-Do 10:00-14:00",
        "Tu 18:15",
        "10:00-49:00",
        "10:70-18:00",
        'Mo "',
        "Apr 31 off",
        "Feb 29-31 off",
    ],
)
def test_hours_that_would_need_a_guess_are_unreadable(hours):
    assert tidied(hours) is None
    assert week(hours) == [(MONDAY, False, None)]


@pytest.mark.parametrize(
    ("hours", "sunday", "holiday", "both"),
    [
        ("07:00-19:00; PH Su off", "19:00", "19:00", CLOSED),
        ("07:00-19:00; PH Su 07:00-13:00", "19:00", "19:00", "13:00"),
        ("Mo-Sa 07:00-19:00; PH Su 07:00-13:00", UNKNOWN, "19:00", "13:00"),
        ("07:00-19:00; Su PH off", UNKNOWN, UNKNOWN, CLOSED),
        *((f"07:00-19:00; {days} off", CLOSED, CLOSED, CLOSED) for days in ("Su,PH", "PH,Su", "Su, PH", "Sa Su PH")),
        ("07:00-19:00; closed Sundays and public holidays", CLOSED, CLOSED, CLOSED),
        ("PH off; 07:00-19:00", "19:00", CLOSED, CLOSED),
        ("PH Mo-Su 07:00-19:00", "19:00", "19:00", "19:00"),
        ("07:00-19:00; PH +2 days off", "19:00", "19:00", "19:00"),
        ("07:00-19:00; PH -2 days off", CLOSED, "19:00", "19:00"),
    ],
)
def test_holidays_and_sundays_are_listed_or_combined(hours, sunday, holiday, both):
    days = "2026-07-12", "2026-07-14", "2026-11-01"
    assert [state(hours, f"{day} 12:00") for day in days] == [sunday, holiday, both]


@pytest.mark.parametrize(
    ("at", "day", "is_holiday"),
    [
        (LONDON, "2026-04-06", True),
        (EDINBURGH, "2026-04-06", False),
        (LONDON, "2026-01-02", False),
        (EDINBURGH, "2026-01-02", True),
        (MUNICH, "2026-06-04", True),
        (HAMBURG, "2026-06-04", False),
        (MUNICH, "2026-08-15", None),  # only in Bavaria's Catholic towns
        ((48.4, 10.0), "2026-11-18", False),
        ((50.0, 8.27), "2027-11-01", None),  # Mainz, across the river from Hesse
        (PARIS, "2026-04-03", False),
        ((48.58, 7.75), "2026-04-03", None),  # Strasbourg
        ((40.42, -3.7), "2026-09-11", False),  # Madrid
        ((41.39, 2.17), "2026-09-11", True),  # Barcelona
        ((40.75, -73.98), "2026-02-12", None),  # Lincoln's Birthday closes few shops in New York
        ((40.75, -73.98), "2026-11-26", True),
        ((21.03, 105.85), "2026-09-02", True),  # Hanoi, on Bangkok's clock
        ((21.03, 105.85), "2026-04-13", False),
        ((13.75, 100.5), "2026-04-13", True),
        ((42.66, 21.16), "2026-11-11", None),  # Pristina, on Belgrade's
        ((30.04, 31.24), "2028-02-27", None),  # Cairo, around the estimated end of Ramadan
        (PARIS, "2101-07-06", None),
        (AT_SEA, "2026-07-06", None),
        (NOWHERE, "2026-07-06", None),
    ],
)
def test_a_holiday_is_the_regions_own_and_unknown_where_that_is_not_sure(at, day, is_holiday):
    shop, museum = (state(hours, f"{day} 12:00", at) for hours in ("09:00-18:00; PH off", "PH 10:00-17:00"))
    assert (shop, museum) == {True: (CLOSED, "17:00"), False: ("18:00", CLOSED), None: (UNKNOWN, UNKNOWN)}[is_holiday]


def test_a_day_that_may_be_a_holiday_is_known_where_both_readings_agree():
    assert state("09:00-18:00; PH off", "Mo 20:00", AT_SEA) == CLOSED
    assert state("09:00-18:00; PH 11:00-18:00", "Mo 12:00", AT_SEA) == "18:00"
    assert state("Mo-Su,PH 09:00-18:00", "Mo 12:00", AT_SEA) == "18:00"


def test_every_subdivision_with_holidays_of_its_own_has_a_box_or_a_time_zone_of_its_own():
    countries = {country for zone in calendars._countries().values() for country in zone}
    for country, boxes in calendars._boxes().items():
        national = holidays.country_holidays(country, years=2026)
        without = set(national.subdivisions) - {region.subdivision for region in boxes} - countries
        differ = {each for each in without if {*holidays.country_holidays(country, each, 2026)} != {*national}}
        assert differ <= {"FI": {"01"}, "FR": {"971", "972", "973", "974", "976"}}.get(country, set())


WORDS = (
    "Mo Su[1] Sa-Tu PH SH +1 day Jan Feb 30 31 0 2026 week easter 10:00 24:00 48:00 9 1800 am pm sunset "
    '(dawn-01:00) "x" 24/7 off open unknown late - - + , ; || : / .'
)


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8), st.sampled_from(["", " "]))
def test_no_text_is_both_closed_and_promised_or_raises(words, space):
    hours = Hours([(space.join(words), *PARIS)])
    assert not (hours.closed(MONDAY, True)[0] and hours.open_until(0, MONDAY, True))
