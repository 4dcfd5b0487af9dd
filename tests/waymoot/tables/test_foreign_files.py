"""Files as other programs export them. All the data here is invented."""

import gzip
import json
import random
import re
import shlex
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ontology.errors import WaymootError
from tests.support.data import load, new_store, write_tables
from waymoot.store.importing import import_tables
from waymoot.store.mirror import whole_store
from waymoot.tables import lists
from waymoot.tables.hints import Hints
from waymoot.tables.reader import read_files
from waymoot.tables.writer import write_files

NOON = datetime(2024, 5, 1, 12, 30)


@pytest.fixture
def notices():
    return []


@pytest.fixture
def read(tmp_path, notices):
    """The rows of a file that is named after its table. Anything but text and bytes is saved as JSON or Parquet."""

    def read(name, content, *columns, **options):
        file = tmp_path / name
        if name.endswith(".parquet"):
            pl.DataFrame(content).write_parquet(file)
        elif isinstance(content, str | bytes):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            file.write_text(json.dumps(content))
        hints = Hints.read(file.stem, columns, **options)
        return read_files([file], notices.append, hints=hints)[file.stem].to_dict("records")

    return read


def refusal(read, *arguments, **options):
    with pytest.raises(WaymootError) as error:
        read(*arguments, **options)
    return str(error.value)


def advised(message):
    """The first `--columns` of a message, as a shell would pass it."""
    return shlex.split(re.search(r"--columns ('[^']*'|\S*[^\s,.])", message)[1])[0]


def feature(properties, lon=8.5, **members):
    geometry = {"type": "Point", "coordinates": [lon, 47.25]}
    return {"type": "Feature", "properties": properties, "geometry": geometry, **members}


def collection(*features):
    return {"type": "FeatureCollection", "features": features}


@pytest.mark.parametrize(
    ("cell", "categories"),
    [
        ("Bakeries, Tea Rooms", "Bakeries;Tea Rooms"),
        ("inn,pub,inn", "inn;pub"),
        ("inn | pub", "inn;pub"),
        ("inn\npub", "inn;pub"),
        ("['inn', \"Nan's, Deli\"]", "inn;Nan's, Deli"),
        ('["caf\\u00e9"]', "café"),
        ('{inn,"tea room"}', "inn;tea room"),
        ("[Food > Inn, Shops > Toys]", "Food > Inn;Shops > Toys"),
        ("Books, Music;", "Books, Music"),
        ("Books, Music;inn", "Books, Music;inn"),
        ("Inn, Café, Coffee, and Tea House", "Inn;Café, Coffee, and Tea House"),
        ("Asian (Thai, Lao), 1,000 Lakes", "Asian (Thai, Lao);1,000 Lakes"),
        ("[]", None),
        ("None", None),
    ],
)
def test_a_cell_of_categories_is_split_as_its_writer_meant(read, cell, categories):
    assert read("places.json", [{"id": "a", "categories": cell}])[0]["categories"] == categories


def test_commas_do_not_separate_in_a_column_that_uses_semicolons_and_either_way_is_reported(read, notices):
    assert read("places.csv", 'id,categories\na,inn;pub\nb,"Books, Music"')[1]["categories"] == "Books, Music"
    assert read("places.csv", 'id,categories\na,inn\nb,"Books, Music"')[1]["categories"] == "Books;Music"
    assert ["line 3" in notices[0], "one category" in notices[0], "2 categories" in notices[1]] == [True] * 3


@pytest.mark.parametrize("name", ["places.json", "places.parquet"])
def test_an_item_of_a_real_list_is_one_category_whatever_it_holds(read, name):
    assert read(name, [{"id": "a", "categories": ["Books, Music"]}])[0]["categories"] == "Books, Music"


@settings(max_examples=500)
@given(st.lists(st.text("a,|[]{}'\"( \n?", min_size=1).map(str.strip).filter(bool), min_size=1, unique=True))
@example(["None"])
def test_any_categories_read_back_the_same_once_they_are_marked(categories):
    assert lists.split(lists.unambiguous(";".join(categories))) == categories


def test_commas_in_categories_and_ids_survive_an_export(store, tmp_path):
    categories = ["Café, Coffee, and Tea House", "Books, Music", "=a|b", "NA", "[x]", "y," * 1000]
    places = "id,categories\n" + "".join(f'"p, {n}","{category};"\n' for n, category in enumerate(categories))
    load(store, places=places, friends='user,friend\na,"b, c"\nb,None\nc,[a]', trust='user,trusts\na,"b, c"')
    write_files(whole_store(store), tmp_path / "out")
    import_tables(other := new_store(tmp_path / "other"), read_files([tmp_path / "out"], print))
    assert whole_store(other)["places"]["categories"].tolist() == categories
    assert whole_store(other)["friends"]["friend"].tolist() == ["b, c", "None", "[a]"]
    assert whole_store(other)["trust"]["trusts"].tolist() == ["b, c"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("friends.jsonl", '{"who": "a", "friends": "b, c"}\n{"who": "d", "friends": "None"}'),
        ("friends.csv", "who,friends\na,b;c\nd,"),
        ("friends.csv", "who,friends\na,\"['b', 'c']\"\nd,[]"),
        ("friends.json", [{"who": "a", "friends": ["b", "c"]}, {"who": "d", "friends": None}]),
        ("friends.parquet", [{"who": "a", "friends": ["b", "c"]}, {"who": "d", "friends": []}]),
    ],
)
def test_a_list_of_friends_in_one_cell_gives_a_friendship_each(read, name, content):
    rows = read(name, content, "who=user,friends=friend")
    assert [(row["user"], row["friend"]) for row in rows] == [("a", "b"), ("a", "c")]


def test_a_cell_that_may_be_one_id_or_several_is_refused_unless_the_file_tells(read, notices):
    assert "line 2, column friend: 'b, c' may be one id or several" in refusal(
        read, "friends.csv", 'user,mate\na,"b, c"', "mate=friend"
    )
    assert "one id or several" in refusal(read, "trust.txt", "a\tb,c\nd\te", "user,trusts")
    assert read("friends.csv", 'user,mate\n"Roe, Al","Doe, Jo"', "mate=friend")[0]["friend"] == "Doe, Jo"
    assert not notices
    assert read("friends.csv", 'user,friend\na,"Doe, Jo"')[0]["friend"] == "Doe, Jo"
    assert "kept as one id" in notices[0]


@pytest.mark.parametrize("name", ["places.json", "places.jsonl", "places.txt"])
@pytest.mark.parametrize(
    "text",
    [
        '{"id": "a"}\r\n\r\n{"id": "b"}\r\n',
        '[\n{"id": "a"},\n{"id": "b"}\n]',
        '{\n"total": 2,\n"reply": {"found": [{"id": "a"}, {"id": "b"}]}\n}',
        "\n".join(json.dumps(feature({}, id=key)) for key in "ab"),
    ],
    ids=["lines", "list", "wrapped", "features"],
)
def test_json_is_read_by_what_it_holds_whatever_its_ending(read, name, text):
    assert [row["id"] for row in read(name, text)] == ["a", "b"]


def test_json_lines_of_one_line_are_one_row(read):
    assert read("places.json", '{"id": "a"}\n') == [{"id": "a"}]
    assert read("places.jsonl", '{"id": "a", "photos": [{"id": "b"}]}') == [{"id": "a"}]


@pytest.mark.parametrize("name", ["places.json", "places.parquet"])
def test_nested_fields_are_named_with_dots(read, name):
    records = [
        {"id": "a", "Spot": {"title": "Hut", "at": [8.5, 47.25]}, "kinds": [{"label": "inn"}, {"label": "pub"}]},
        {"id": "b", "Spot": None, "kinds": []},
    ]
    rows = read(name, records, "spot.title=name,spot.at.0=lon,spot.at.1=lat,kinds.label=categories")
    assert [list(row.values()) for row in rows] == [["a", "Hut", 47.25, 8.5, "inn;pub"], ["b", *[None] * 4]]
    assert "name one of their fields: spot.at" in refusal(read, name, records, "spot=name")


def test_an_object_under_one_of_our_names_is_refused_until_it_is_mapped_or_skipped(read):
    records = [{"id": "a", "categories": {"primary": "inn", "alternate": ["pub"]}}]
    message = refusal(read, "places.json", records)
    assert read("places.json", records, advised(message)) == [{"id": "a", "categories": "inn;pub"}]
    assert read("places.json", records, "categories=-") == [{"id": "a"}]


def test_a_node_and_a_way_with_one_number_are_two_named_places(read):
    features = [
        feature({"type": kind, "id": 7, "tags": {"name": name}}, id=f"{kind}/7")
        for kind, name in (("node", "Weir Inn"), ("way", "Weir Park"))
    ]
    rows = read("places.geojson", collection(*features))
    assert [(row["id"], row["name"]) for row in rows] == [("node/7", "Weir Inn"), ("way/7", "Weir Park")]


def test_a_features_id_comes_from_its_properties_or_itself_or_its_name_and_position(read):
    both = collection(feature({"id": "inn"}, id=0))
    assert read("places.geojson", both)[0]["id"] == "inn"
    assert read("places.geojson", both, "id=-,feature.id=id")[0]["id"] == "0"
    neither = collection(feature({"location": {"name": "Hut"}}))
    assert read("places.geojson", neither, "location.name=name")[0]["id"] == "Hut@47.25,8.5"
    assert "place_id=id" in refusal(read, "places.geojson", collection(feature({"name": "Hut", "place_id": 1})))


@pytest.mark.parametrize(
    "text", ["id,name\n7,Inn\n7,Park", "id,lat,lon\n7,1,1\n7,1,2", "id,name,lat,lon\n7,Inn,1,1\n7,Park,1,1.001"]
)
def test_different_places_under_one_id_are_refused(read, text):
    assert re.search(r"line 3, column id: '7' is .* in .*line 2", refusal(read, "places.csv", text))


def test_different_places_under_one_id_in_two_files_are_refused(tmp_path):
    write_tables(tmp_path, north="id,name\n7,Inn", south="id,name\n7,Park")
    with pytest.raises(WaymootError, match=r"south\.csv, line 2.*north\.csv, line 2"):
        read_files(sorted(tmp_path.glob("*.csv")), print, hints=Hints("places"))


@pytest.mark.parametrize(
    ("text", "column", "stored", "said"),
    [
        ("id,name\n7,Inn\n7,Inn", "name", "Inn", ""),
        ("id,name,lat,lon\n7,Inn,1,1\n7,New Inn,1,1", "name", "New Inn", "the last counts"),
        ("id,lat,lon\n" + "7,1,1\n" * 5 + "7,1,2", "lon", 2, "the last counts"),
        ("id,categories\n7,inn\n7,pub", "categories", "inn;pub", "all of those count"),
    ],
)
def test_one_place_in_several_rows_is_stored_once_and_any_difference_is_reported(
    store, capsys, text, column, stored, said
):
    load(store, places=text)
    assert whole_store(store)["places"][column].tolist() == [stored]
    assert said in (out := capsys.readouterr().out)
    assert bool(out) == bool(said)


def test_several_columns_add_up_as_categories_and_fill_each_others_blanks_as_anything_else(read):
    text = 'id,amenity,tourism,name,label\na,"inn, pub",hotel;inn,Weir,\nb,,museum,,Mill\nc,,,Same,Same'
    rows = read("places.csv", text, "amenity=categories,tourism=categories", "label=name")
    assert [list(row.values()) for row in rows] == [
        ["a", "Weir", "inn;pub;hotel"],
        ["b", "Mill", "museum"],
        ["c", "Same", None],
    ]
    assert "line 5, column name: it is there twice" in refusal(read, "places.csv", text + "\nd,,,x,y", "label=name")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("places.csv", "id,outdoor_seating,artwork_type,old_name,private_parking,long_text\na,yes,mural,b,no,c"),
        ("places.csv", "id,type,hours,flat,happy_hours\na,node,2,3,17:00-19:00"),
        ("places.csv", "id,hours,days\na,09:00-17:00,Sat"),
        ("checkins.csv", "user,place,like_count,county,reason,time_spent,updated_at\na,b,1,Kent,work,5,2024-05-01"),
    ],
)
def test_a_column_that_only_shares_a_word_with_ours_is_skipped_without_advice(read, notices, name, text):
    assert len(read(name, text)) == 1
    assert ["skipped the columns" in notice and "--columns" not in notice for notice in notices] == [True]


@pytest.mark.parametrize(
    ("name", "text", "row"),
    [
        (
            "places.csv",
            "venueId,Venue Name,latitude,longitude,category,cuisine,hours,country\na,Inn,1,2,inn,thai,24/7,ID",
            {"id": "a", "name": "Inn", "lat": 1, "lon": 2, "categories": "inn;thai", "opening_hours": "24/7"},
        ),
        (
            "ratings.csv",
            "Our reviews\nuser_name;user_id;business_id;stars;createdAt\nAl;a;b;4;2024-05-01 12:30",
            {"user": "a", "place": "b", "rating": 4, "time": NOON},
        ),
    ],
)
def test_all_advice_comes_at_once_and_following_it_works(read, name, text, row):
    assert read(name, text, advised(refusal(read, name, text))) == [row]


def test_advice_keeps_the_mappings_already_given_and_foresees_the_other_options(read):
    message = refusal(read, "ratings.csv", "who,itemID,rating,season\nzoé,b,9,3".encode("latin-1"), "who=user")
    assert advised(message) == "who=user,itemID=place"
    assert all(option in message for option in ("--encoding", "--scale", "season=-"))


def test_the_faults_of_all_files_come_at_once_and_one_name_may_be_mapped_for_each_table(tmp_path):
    write_tables(tmp_path, places="shop\na", checkins="user,shop\nal,a")
    with pytest.raises(WaymootError, match=r"(?s)checkins\.csv.*place: it is missing.*places\.csv.*id: it is missing"):
        read_files([tmp_path], print)
    tables = read_files([tmp_path], print, hints=Hints.read(columns=["shop=id", "shop=place"]))
    assert tables["places"]["id"].tolist() == tables["checkins"]["place"].tolist() == ["a"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("friends.csv", "user,friend,accepted\na,b,yes"),
        ("friends.csv", "user,friend,status\na,b,asked"),
        ("friends.csv", "user,friend,confirmed_at\na,b,"),
        ("places.csv", "id,private\na,yes"),
        ("places.json", '[{"id": "a", "private_to": {"id": "ana"}}]'),
    ],
)
def test_a_column_that_may_guard_something_private_is_refused_and_never_advised_as_ours(read, name, text):
    assert advised(refusal(read, name, text)).endswith("=-")


def test_two_likely_columns_are_named_and_neither_is_advised(read):
    message = refusal(read, "checkins.csv", "user,place,start_time,end_time\na,b,2024-05-01,2024-05-02")
    assert "time may be start_time or end_time" in message
    assert "=time" not in message


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16-le"])
@pytest.mark.parametrize(
    "data",
    [random.Random(0).randbytes(5000), gzip.compress(b"id\na\n", mtime=0), bytes(300), b"%PDF-1.4\n%\xe2\xe3\n1 0 obj"],
    ids=["random", "gzip", "zeros", "pdf"],
)
def test_a_binary_file_is_said_to_be_no_table(read, data, encoding):
    message = refusal(read, "places.dat", data, encoding=encoding)
    assert "is no table" in message
    assert "--encoding" not in message
    assert message.isascii()


def test_utf_16_without_a_mark_is_text_in_any_script(read):
    data = "id,name\na,Кафе у реки\n".encode("utf-16-be")  # noqa: RUF001
    assert re.search("--encoding utf-16-be", refusal(read, "places.csv", data))
    assert read("places.csv", data, encoding="utf-16-be")[0]["name"].startswith("Кафе")


@pytest.mark.parametrize(("zone", "hours"), [("utc", 0), ("Asia/Tokyo", 9), ("-05:30", -5.5), ("GMT+2", 2)])
def test_a_files_time_zone_holds_for_its_times_without_an_offset(read, zone, hours):
    text = "user,place,time\na,b,2024-05-01 12:30\na,b,2024-05-01T12:30Z\na,b,2024-05-01"
    instant = NOON.replace(tzinfo=UTC)
    times = [row["time"] for row in read("checkins.csv", text, zone=zone)]
    assert times == [instant - timedelta(hours=hours), instant, datetime(2024, 5, 1)]


def test_a_time_zone_that_is_unknown_or_has_no_times_is_refused(read):
    assert "such as Asia/Tokyo" in refusal(read, "checkins.csv", "user,place\na,b", zone="Tokyo")
    assert "no file has a column of times" in refusal(read, "checkins.csv", "user,place\na,b", zone="UTC")


@pytest.mark.parametrize(
    ("column", "cell"), [("timeZoneOffset", "540"), ("utc_offset", "+09:00"), ("tz", "Asia/Tokyo")]
)
def test_beside_a_column_of_offsets_the_user_must_say_what_the_times_are(read, column, cell):
    text = f"user,place,time,{column}\na,b,2024-05-01 12:30,{cell}"
    message = refusal(read, "checkins.csv", text)
    assert "--timezone UTC" in message
    assert read("checkins.csv", text, zone="UTC")[0]["time"] == NOON.replace(tzinfo=UTC)
    assert read("checkins.csv", text, advised(message))[0]["time"] == NOON
    assert read("checkins.csv", text.replace("12:30", "12:30Z"))[0]["time"] == NOON.replace(tzinfo=UTC)


def test_times_under_a_name_that_says_utc_are_in_utc(read):
    rows = read("checkins.csv", "user,place,utcTime,tz\na,b,2024-05-01 12:30,540", "utcTime=time")
    assert rows[0]["time"] == NOON.replace(tzinfo=UTC)


def ahead(zone, **span):
    return (datetime.now(ZoneInfo(zone)) + timedelta(**span)).replace(tzinfo=None).isoformat()


def test_a_row_from_the_future_is_reported_and_the_store_is_as_if_it_were_not_there(store, capsys):
    load(store, ratings="user,place,rating,time\na,p,2,2024-05-01\na,p,5,2162-05-01\nb,p,3,")
    assert whole_store(store)["ratings"]["rating"].tolist() == [2, 3]
    assert "ratings.csv, line 3, column time: 2162-05-01 00:00:00 is in the future" in capsys.readouterr().out


def test_what_is_future_goes_by_the_offset_or_the_places_zone_or_else_the_earliest_zone(store):
    visits = {
        "skewed": ("lima", ahead("UTC", minutes=2) + "Z"),
        "local": ("tokyo", ahead("Asia/Tokyo")),
        "anywhere": ("unlisted", ahead("UTC", hours=13)),
        "untimed": ("lima", ""),
        "an hour ahead": ("tokyo", ahead("UTC", hours=1) + "Z"),
        "ahead in Lima": ("lima", ahead("America/Lima", hours=1)),
        "ahead everywhere": ("unlisted", ahead("UTC", hours=15)),
    }
    checkins = "user,place,time\n" + "".join(f"{user},{place},{time}\n" for user, (place, time) in visits.items())
    load(store, places="id,lat,lon\ntokyo,35.7,139.7\nlima,-12.1,-77", checkins=checkins)
    assert whole_store(store)["checkins"]["user"].tolist() == list(visits)[:4]


@pytest.mark.parametrize(("future", "past"), [(1, 0), (3, 2), (10, 100)])
def test_many_rows_from_the_future_are_refused_as_misread(read, future, past):
    text = "user,place,time\n" + "a,b,1700000000\n" * past + "a,b,6700000000\n" * future
    assert re.search(rf"line {past + 2}, .*future\. Such rows: {future} .*misread", refusal(read, "checkins.csv", text))


def test_a_check_in_keeps_its_time_of_day_as_written_but_a_rating_takes_none_from_its_time(store):
    load(
        store,
        ratings="user,place,rating,time\na,b,4,2024-05-01 23:30",
        checkins="user,place,time\na,b,2024-05-01 12:30",
    )
    assert whole_store(store)["checkins"]["daytime"].tolist() == ["noon"]
    assert whole_store(store)["ratings"]["daytime"].isna().all()


@pytest.mark.parametrize(("name", "text"), [("checkins.jsonl", ""), ("checkins.csv", "who,place,at")])
def test_an_export_without_rows_is_read_under_the_options_of_a_full_one(read, name, text):
    assert read(name, text, "who=user,at=time", zone="UTC") == []


def test_one_stray_nul_is_reported_in_its_cell_and_not_as_an_encoding(read):
    assert "line 2, column name" in refusal(read, "places.csv", "id,name,outdoor\na,Inn\0,no\nb,Mill,no")
