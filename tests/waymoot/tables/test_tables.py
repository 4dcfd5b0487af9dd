"""Files as people save them, and files that are wrong."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ontology.errors import WaymootError
from tests.support.data import write_tables
from waymoot.tables.cells import escape_formulas, unescape_formulas
from waymoot.tables.hints import Hints
from waymoot.tables.reader import read_files
from waymoot.tables.sources import find_sources

CLEAN = [
    {"user": "007", "place": "NA", "rating": 4.5, "time": datetime(2026, 4, 25, 18, 30)},
    {"user": "zoé", "place": "p 2", "rating": 1, "time": datetime(2026, 4, 3, 9, 5)},
]


def read(tmp_path, table, text, notify=print, columns=None, scale=None):
    file, hints = write_tables(tmp_path, **{table: text}) / f"{table}.csv", Hints.read(None, [columns], scale)
    return read_files([file], notify, hints=hints)[table].to_dict("records")


@pytest.mark.parametrize(
    "text",
    [
        "user,place,rating,time\n007,NA,4.5,2026-04-25T18:30\nzoé,p 2,1,2026-04-03 09:05:00",
        "\ufeffUser;PLACE;Rating;Time\r\n007;NA;4,5;25.04.2026 18:30\r\nzoé;p 2;1;03.04.2026 09:05\r\n",
        "time\tuser\tplace\trating\n4/25/2026 6:30 PM\t007\tNA\t4.5\n4/3/2026 9:05 AM\tzoé\tp 2\t1.0\n",
        "Ratings,,\n\nuser,place,rating,time,\n,,,,\n007,NA,4.5,25 Apr 2026 18:30,\n\nzoé,p 2,1,2026/04/03 09:05,\n",
        'user, place, rating, time\n007, NA, 4.5, "April 25, 2026 18:30"\nzoé, "p 2", 1, 2026-04-03T09:05\n',
        "user place rating export\nuser,place,rating,time\n007,NA,4.5,2026-04-25T18:30\n\ufeffuser,Place,rating,time\n"
        "zoé,p 2,1,2026-04-03T09:05",
        'user  place rating time \n007   NA    4.5    2026-04-25T18:30\n zoé "p 2" 1 "2026-04-03 09:05"\n',
        "sep=|\ruser|place|rating|time\r007|NA|4.5|2026-04-25T18:30\rzoé|p 2|1|2026-04-03T09:05\r",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    assert read(tmp_path, "ratings", text) == CLEAN


@pytest.mark.parametrize(
    "time",
    ["1777134600", "1777134600000", "2026-04-25T16:30Z", "25 Apr 2026 18:30 GMT+2", "2026-04-25 18.30 UTC +02:00"],
)
def test_an_instant_may_be_spelled_in_several_ways(tmp_path, time):
    assert read(tmp_path, "checkins", f"user,place,time\na,b,{time}")[0]["time"] == datetime(
        2026, 4, 25, 16, 30, tzinfo=UTC
    )


def test_blank_coordinates_are_unknown_and_zero_is_a_place(tmp_path):
    rows = read(tmp_path, "places", "id,lat,lon,outdoor,categories\na,,,YES, cafe ;bar;\nb,51.5,0,0,")
    assert [list(row.values()) for row in rows] == [["a", None, None, "cafe;bar", True], ["b", 51.5, 0, None, False]]


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        ("places", "id,lat,lon\n\na,139.7,35.6", "line 3, column lat: '139.7': .*swapped"),
        ("places", "id,lat,lon\na,35.6,", "line 2, column lon: a position needs both"),
        ("places", "id,latitude\na,1", "line 1, column latitude: unknown column; read it with --columns latitude=lat"),
        ("checkins", "user,place,Visited At\na,b,1", "column visited_at: unknown column; .*visited_at=time"),
        ("checkins", "user,place,wether\na,b,1", "wether=weather"),
        ("places", "id,lat\na,1", "line 1, column lon: it is missing"),
        ("places", "id,name,Name\na,b,c", "column name: it is there twice"),
        ("places", 'id,name,outdoor\na,"two\nlines",no\nb,c,perhaps', "line 4, column outdoor"),
        ("places", "id,name\na,Fish, Chips", "line 2, column 3: it has no name"),
        ("places", 'id,name\na,"open\nb,c', "line 2: .*quotation mark"),
        ("ratings", "user,place,stars\na,b,1", "line 1, column rating: it is missing"),
        ("ratings", "", "line 1, column user: it is missing"),
        ("ratings", "user,place,rating\na,b,6", "line 2, column rating: '6': should lie between 1 and 5"),
        ("ratings", "user,place,rating\na,b,nan", "column rating: 'nan': should be a number"),
        ("ratings", "user,place,rating\n,b,3", "line 2, column user: it is blank"),
        ("ratings", "user,place,rating,mood\na,b,3,hangry", "column mood: 'hangry': should be one of normal"),
        ("ratings", "user,place,rating\n" + "a,b,0\n" * 12, "and 2 more faults"),
        ("checkins", "user,place,time\na,b,03/04/2026", "day or the month first"),
        ("checkins", "user,place,time\na,b,13/04/2026\na,b,04/13/2026", "now the day first and now the month"),
        ("checkins", "user,place,time\na,b,Fri 18:30 03/04/2026", "day or the month first"),
        ("checkins", "user,place,time\na,b,202607041830", "could be Unix time"),
        ("checkins", "user,place,time\na,b,03/04/26", "year of four digits"),
        ("checkins", "user,place,time\na,b,April 2026", "should have a day"),
        ("checkins", "user,place,time\na,b,2026-04-03 10:00 CST", "as an offset"),
        ("checkins", "user;place;count\na;b;1,000", "column count: '1,000': should be a whole number"),
        ("checkins", "user,place,model_labelled\na,b,colour", "should name context columns"),
        ("checkins", "user,place,time\na,b,2026-04-03+02:00", "an offset but no time"),
        ("checkins", "user,place\na,#N/A", "a spreadsheet's error"),
        ("places", "id\na\nTotal: 1 rows", "line 3, column id: .*a total or a comment"),
        ("checkins", "user,place\n1.23457E+11,b", "column user: .*a spreadsheet has rounded"),
        ("checkins", "user place count\na b 1\na 2", "line 3: it has 2 of 3 cells"),
    ],
)
def test_a_fault_is_reported_with_file_line_and_column(tmp_path, table, text, message):
    with pytest.raises(WaymootError, match=message) as error:
        read(tmp_path, table, text)
    assert f"{table}.csv" in str(error.value)


def test_a_column_of_the_users_own_is_skipped_and_reported(tmp_path):
    notices = []
    assert read(tmp_path, "places", "id,population\na,5", notices.append) == [{"id": "a"}]
    assert "skipped the columns population" in notices[0]


def test_ids_that_a_program_or_a_hand_may_have_changed_are_kept_and_reported(tmp_path):
    notices = []
    rows = read(tmp_path, "checkins", "user,place,count\n12.0,a ,1 200\n7,b,1.2E+03\n```", notices.append)
    assert [(row["user"], row["place"], row["count"]) for row in rows] == [("12.0", "a ", 1200), ("7", "b", 1200)]
    assert ["'12.0' is not '12'" in notices[0], "'a ' is not 'a'" in notices[1]] == [True, True]


def test_a_tie_of_a_user_to_themselves_is_skipped_and_reported(tmp_path):
    notices = []
    assert read(tmp_path, "trust", "user,trusts\na,a\na,b", notices.append) == [
        {"user": "a", "trusts": "b", "degree": 5}
    ]
    assert "line 2, column trusts: skipped" in notices[0]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Who;Item ID;Date;Stars\n7;b;?;7,5", "who=user, Item ID=place,date=-,stars=rating"),
        ("7 b x 7.5\n", "user,place,-,rating"),
        ("\n7,b,,7.5,\n", "user,place,,rating"),
        ("user\tplace\trating\n7\tb\t7.5", "user,place,rating"),
    ],
)
def test_columns_and_scale_load_a_foreign_file(tmp_path, text, columns):
    rows = read(tmp_path, "ratings", text, columns=columns, scale="0..10")
    assert rows == [{"user": "7", "place": "b", "rating": 4, "time": None}]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1 2 3", {"columns": "user,friend"}, "line 1: it has 3 cells, but --columns names 2"),
        ("from,to\n1,2\n3,4", {"columns": "user,friend"}, "line 1: this looks like a header"),
        ("user1,user2\n1,2\n3,4", {"columns": "user,friend"}, "looks like a header"),
        ("source,target\nal,bo", {"columns": "user,friend"}, "looks like a header"),
        ("user,friend\n1,2", {"scale": "0..1"}, "no file has a column of ratings"),
        ("1,2", {}, "name all: --columns user,friend"),
        ("user,friend\n1,2", {"columns": "since=-"}, "no file has a column since"),
        ("a,b\n1,2", {"columns": "user=a"}, "write the file's name first"),
        ("a,b\n1,2", {"columns": "a=user,friend"}, "either"),
        ("user,friend", {"scale": "10"}, "such as 0..10"),
    ],
)
def test_options_that_do_not_fit_the_file_are_refused_with_the_remedy(tmp_path, text, options, message):
    with pytest.raises(WaymootError, match=message):
        read(tmp_path, "friends", text, **options)


def test_tables_are_told_apart_by_name(tmp_path):
    for name in ("Check-Ins.TSV", "cafes.geojson", "sales.csv", "notes.md", "~$ratings.xlsx", "._places.csv"):
        (tmp_path / name).touch()
    notices = []
    found = find_sources([tmp_path, tmp_path / "cafes.geojson"], None, notices.append)
    assert [source.table for source in found] == ["checkins", "places"]
    assert ["sales.csv: skipped" in notice for notice in notices] == [True]
    with pytest.raises(WaymootError, match="told apart by name"):
        find_sources([tmp_path / "sales.csv"], None, print)


@settings(max_examples=500)
@given(st.text("'=+-@ 1aE;\t\n."))
@example("1.5E+11")
def test_shielded_text_is_no_formula_under_any_separator_and_reads_back_the_same(text):
    assert unescape_formulas(escape_formulas(text)) == text
    assert not any(
        cell.lstrip().startswith(("=", "+", "@", "-a")) for cell in re.split("[;\t\n]", escape_formulas(text))
    )
