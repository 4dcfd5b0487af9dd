"""The five tables, saved again in every way, give the same export or a message that names the cause."""

import csv
import io
import json
from datetime import datetime
from itertools import product

import openpyxl
import polars as pl
import pytest

from ontology.errors import WaymootError
from tests.support.data import new_store
from waymoot.store.importing import import_tables
from waymoot.store.mirror import whole_store
from waymoot.tables.hints import Hints
from waymoot.tables.reader import read_files
from waymoot.tables.writer import write_files

LATE, EARLY = datetime(2026, 4, 25, 18, 30), datetime(2026, 4, 3, 9, 5)
TABLES = {
    "places": [
        ["id", "name", "lat", "lon", "categories", "opening_hours", "outdoor"],
        ["007", 'Café "Zoë", Süd; Nord', 40.75, -73.98, "cafe;bar", "Mo-Fr 09:00-17:00; Sa off", False],
        ["p 2", "Œuvre\nà deux", None, None, None, None, True],
    ],
    "ratings": [
        ["user", "place", "rating", "time", "weather", "temperature"],
        [42, "007", 4.5, LATE, "rainy", -1.5],
        [7, "p 2", 1, EARLY, None, None],
    ],
    "checkins": [["user", "place", "time", "count"], ["zoé", "007", LATE, 12], ["bo", "007", EARLY, None]],
    "friends": [["user", "friend", "pending"], ["zoé", 42, True], ["bo", 7, False]],
    "trust": [["user", "trusts", "degree"], ["zoé", "bo", 2.5], ["bo", "zoé", None]],
}
DATES = ["%Y-%m-%dT%H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d-%b-%Y %H:%M", "%A, %B %d, %Y %H:%M"]


def as_text(rows, separator=",", case=str, dates=DATES[0], decimal=".", above=(), gap=None):
    def cell(value):
        if isinstance(value, datetime):
            return f"{value:{dates}}"
        if isinstance(value, bool) or value == "rainy":
            return case(str(value))
        return str(value).replace(".", decimal) if isinstance(value, float) else value

    text = io.StringIO()
    body = [line for row in rows[1:] for line in ([] if gap is None else [gap]) + [list(map(cell, row))]]
    csv.writer(text, delimiter=separator).writerows([*above, list(map(case, rows[0])), *body])
    return text.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def workbook(file, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [["Our guide"], [], *rows]:
            sheet.append([None, *row])
    book.save(file)


@pytest.fixture
def exported(tmp_path):
    stores = (new_store(tmp_path / f"store {number}") for number in range(1000))

    def export(save, encoding="utf-8"):
        store = next(stores)
        (folder := store.file.parent / "in").mkdir()
        for name, rows in TABLES.items():
            save(folder / name, rows)
        import_tables(store, read_files([folder], print, hints=Hints(encoding=encoding)))
        write_files(whole_store(store), store.file.parent / "out")
        return {file.name: file.read_bytes().decode() for file in (store.file.parent / "out").iterdir()}

    return export


def as_csv(encoding="utf-8", **ways):
    return lambda stem, rows: stem.with_suffix(".csv").write_bytes(as_text(rows, **ways).encode(encoding))


@pytest.fixture
def clean(exported):
    files = exported(as_csv())
    assert "42,007,4.5,2026-04-25T22:30:00Z,rainy,,,-1.5" in files["ratings.csv"]
    return files


@pytest.mark.parametrize("dates", DATES)
def test_separators_case_dates_numbers_titles_and_empty_rows_change_nothing(exported, clean, dates):
    styles = [
        {"case": str.upper, "decimal": ",", "gap": []},
        {"case": str.title, "above": [["Places by id"], []], "gap": ["", ""]},
    ]
    for separator, style in product(",;\t|", styles):
        assert exported(as_csv(separator=separator, dates=dates, **style)) == clean


def test_an_encoding_is_read_from_its_mark_or_the_option_and_is_never_guessed(exported, clean):
    for marked in ("utf-8-sig", "utf-16"):
        assert exported(as_csv(marked, separator="\t")) == clean
    for unmarked in ("windows-1252", "mac-roman", "utf-16-le", "utf-16-be"):
        assert exported(as_csv(unmarked), unmarked) == clean
        with pytest.raises(WaymootError, match="--encoding"):
            exported(as_csv(unmarked))


@pytest.mark.parametrize(
    "save",
    [
        lambda stem, rows: workbook(stem.with_suffix(".xlsx"), {"Sheet1": rows, "Notes": []}),
        lambda stem, rows: workbook(stem.with_name("all.XLSX"), {name.title(): rows for name, rows in TABLES.items()}),
        lambda stem, rows: pl.DataFrame(records(rows)).write_parquet(stem.with_suffix(".parquet")),
        lambda stem, rows: stem.with_suffix(".json").write_text(json.dumps(records(rows), default=str)),
        lambda stem, rows: stem.with_suffix(".jsonl").write_text(
            "\n\n".join(json.dumps({k: v for k, v in r.items() if v is not None}, default=str) for r in records(rows))
        ),
    ],
    ids=["xlsx", "one workbook", "parquet", "json", "jsonl"],
)
def test_every_format_gives_the_same(exported, clean, save):
    assert exported(save) == clean


def test_a_workbook_reads_as_it_is_shown_and_a_formula_without_a_value_is_refused(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "places.xlsx"
    for row in (["id", "private_to"], [7, "ana"], ["b"], ["c"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active["A2"].number_format = "000"
    book.save(file)
    assert read_files([file], print)["places"].to_numpy().tolist() == [["007", "ana"], ["b", "ana"], ["c", None]]
    book.active["B4"] = "=B2"
    book.save(file)
    with pytest.raises(WaymootError, match="cell B4: its formula has no value"):
        read_files([file], print)


def geojson(tmp_path, *geometries, **members):
    features = [
        {"type": "Feature", "id": number, "geometry": geometry, "properties": {"categories": ["a", "b"]}}
        for number, geometry in enumerate(geometries)
    ]
    (tmp_path / "x.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features} | members))
    return read_files([tmp_path / "x.geojson"], print)["places"].to_numpy().tolist()


def test_geojson_has_longitude_first_and_an_area_stands_at_its_middle(tmp_path):
    square = {"type": "Polygon", "coordinates": [[[179, -1], [-179, -1], [-179, 1], [179, 1], [179, -1]]]}
    places = geojson(tmp_path, {"type": "Point", "coordinates": [-1.32, 34.88, 800]}, square, None)
    assert places == [["0", 34.88, -1.32, "a;b"], ["1", 0, 180, "a;b"], ["2", None, None, "a;b"]]


@pytest.mark.parametrize(
    ("coordinates", "members", "message"),
    [
        ([35.6, 139.7], {}, "feature 1, column lat: '139.7': .*swapped"),
        ("here", {}, "feature 1: this is no GeoJSON feature"),
        ([1], {}, "feature 1: this is no GeoJSON feature"),
        ([1, 2], {"crs": {"properties": {"name": "EPSG:3857"}}}, "another coordinate system"),
    ],
)
def test_faulty_geojson_is_refused_by_its_feature(tmp_path, coordinates, members, message):
    with pytest.raises(WaymootError, match=message):
        geojson(tmp_path, {"type": "Point", "coordinates": coordinates}, **members)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("places.xlsx", "id\na", "no readable workbook"),
        ("places.parquet", "id\na", "no readable Parquet"),
        ("places.xls", "id\na", "save it as .xlsx"),
        ("places.jsonl", '{"id": 1}\n{"id": ', "line 2: this is not JSON"),
        ("places.jsonl", '{"id": 1}\n[]', "line 2: it should be a JSON object"),
        ("places.jsonl", '{"id": 1}\n{"name": "x"}', "line 2, column id: it is blank"),
        ("places.jsonl", '{"id": ["a", "b"]}', "line 1, column id: it should be one plain value"),
        ("places.json", "1", "a list of objects, or GeoJSON"),
        ("places.json", "", "this is not JSON"),
        ("places.json", '{"open": [{"id": 1}], "shut": [{"id": 2}]}', "one list of objects, .* with open, shut"),
    ],
)
def test_a_file_that_is_not_what_its_name_says_is_refused_with_the_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(WaymootError, match=message):
        read_files([tmp_path], print)
