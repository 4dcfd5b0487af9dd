"""`import` with options, and `backup` and `restore`. Commands run in this process unless they need a limit."""

import asyncio
import json
import re
import resource
import shlex
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
import pytest
from typer.testing import CliRunner

from agents.client import Client
from interfaces.cli import app
from ontology.errors import WaymootError
from ontology.recommendation import Request
from ontology.records import CheckIn, Rate
from public_data import convert
from tests.support.data import public_data, write_tables
from tests.support.osm import node, osm_services, overpass_json
from tests.support.processes import ROOT, WAYMOOT, Society
from tests.support.stage import staged
from waymoot.evaluation.sources import as_stored
from waymoot.home import Home
from waymoot.store import accounts, tickets
from waymoot.store.database import Store
from waymoot.store.listing import sizes
from waymoot.store.mirror import whole_store
from waymoot.tables.limits import MAX_BYTES, MAX_ROWS
from waymoot.tables.reader import read_files

PUBLISHED = {
    "ciaodvd": "ciaodvd/movie-ratings.txt --as ratings --columns user,place,-,-,rating,time",
    "melbourne": "melbourne/userVisits-Melb.csv --as checkins --columns userID=user,poiID=place,dateTaken=time",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WAYMOOT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def waymoot(*words):
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def documented(pattern):
    """The words of the commands in `docs/files.md` that match."""
    page = (ROOT / "docs" / "files.md").read_text().replace("\\\n", "")
    return [shlex.split(command, comments=True) for command in re.findall(f"^{pattern}.*", page, re.MULTILINE)]


def test_a_town_is_imported_by_its_name_or_from_a_folder_with_its_ratings(home, tmp_path, monkeypatch):
    reply = overpass_json([node(1, "Mill Café", amenity="cafe")])
    town = {"osm_type": "relation", "osm_id": 1, "display_name": "Porto", "boundingbox": [41, 42, -9, -8]}
    with osm_services() as services:
        services.replies = {"/search": [(200, json.dumps([town]))], "/": [(200, reply)]}
        monkeypatch.setenv("WAYMOOT_NOMINATIM_URL", services.url)
        monkeypatch.setenv("WAYMOOT_OVERPASS_URL", services.url)
        assert "Asking Overpass at 127.0.0.1" in waymoot("import", "--town", "Porto", "--dry-run")
    assert not home.exists()
    (write_tables(tmp_path / "both", ratings="user,place,rating\nana,node/1,5") / "export.json").write_text(reply)
    waymoot("import", tmp_path / "both")
    assert stored_sizes() == {"places": 1, "ratings": 1, "credits": 1}


def stored_sizes():
    return {table: rows for table, rows in sizes(Store.open(Home.find())).items() if rows}


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("restaurants", {"places": 804, "ratings": 1161}),
        ("gowalla", {"places": 30_943, "checkins": 299_638, "friends": 46_001}),
    ],
)
def test_the_documented_commands_import_public_data_as_it_is_published(home, monkeypatch, name, rows):
    monkeypatch.chdir(public_data(name).parent)
    for _, *words in documented(f"waymoot import {name}/"):
        waymoot(*words)
    assert stored_sizes() == rows


@pytest.mark.parametrize(("name", "rows"), [("ciaodvd", {"ratings": 72_345}), ("melbourne", {"checkins": 23_676})])
def test_public_data_that_the_docs_convert_also_imports_as_it_is_published(home, monkeypatch, name, rows):
    monkeypatch.chdir(public_data(name).parent)
    waymoot("import", *PUBLISHED[name].split())
    assert stored_sizes() == rows


def test_the_documented_commands_store_the_melbourne_that_quality_is_measured_on(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "melbourne").symlink_to(public_data("melbourne"))
    ((_, script, *words),) = documented(r"\S+python scripts/public_data.py melbourne")
    subprocess.run([sys.executable, ROOT / script, *words], check=True)
    ((_, *words),) = documented(r"waymoot import \S*melbourne")
    waymoot(*words)
    convert("melbourne", public_data("melbourne"), tmp_path / "measured")
    measured = as_stored(read_files([tmp_path / "measured"], print))
    assert all(table.equals(measured[name]) for name, table in whole_store(Store.open(Home.find())).items())


def test_a_time_is_in_the_files_zone_if_one_is_given_and_is_future_by_that_of_the_stored_place(home, tmp_path):
    waymoot("import", write_tables(tmp_path / "places", places="id,lat,lon\nlima,-12.1,-77"))
    in_utc = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    visits = write_tables(tmp_path / "visits", checkins=f"user,place,time\nal,lima,\nbo,lima,{in_utc}")
    assert "line 3, column time" in waymoot("import", visits)
    assert stored_sizes()["checkins"] == 1
    waymoot("import", visits, "--timezone", "UTC")
    assert whole_store(Store.open(Home.find()))["checkins"]["time"].max() == in_utc


def test_a_dry_run_says_what_would_change_and_changes_nothing(home, tmp_path):
    first = write_tables(tmp_path / "first", ratings="user,place,rating\na,p,1\nb,p,1\nc,p,1\nd,p,1")
    second = write_tables(tmp_path / "second", ratings="user,place,rating\nz,p,1\nb,p,2\na,p,1")
    assert re.search(r"ratings +4 +4 +0 +0", waymoot("import", first, "--dry-run"))
    assert not home.exists()
    waymoot("import", first)
    store = Store.open(Home.find())
    for words in (["--dry-run"], []):
        assert store.version() == 1
        assert re.search(r"ratings +3 +1 +1 +2", waymoot("import", second, "--replace", *words))
    assert whole_store(store)["ratings"]["user"].tolist() == ["z", "b", "a"]


def test_an_import_counts_the_rows_that_it_removes_from_a_table_that_it_does_not_have(home, tmp_path):
    waymoot("import", write_tables(tmp_path / "first", friends="user,friend\na,b", trust="user,trusts\na,b"))
    second = write_tables(tmp_path / "second", friends="user,friend\na,c")
    assert re.search(r"trust +0 +0 +0 +1", waymoot("import", second, "--replace"))


def too_large(folder):
    with (folder / "places.csv").open("w") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with zipfile.ZipFile(folder / "places.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "x")
        archive.filelist[0].file_size = MAX_BYTES + 1
    pl.select(id=pl.repeat(True, MAX_ROWS + 1)).write_parquet(folder / "places.parquet")
    (folder / "places.jsonl").write_text("[" * 10**6)
    (folder / "places.tsv").write_text(f"id\tname\n{'x' * 257}\t{'x' * 2001}")
    return {"csv": "1 GiB", "xlsx": "1 GiB", "parquet": "20,000,000 rows", "jsonl": "recursion", "tsv": "256.*\n.*2000"}


def test_files_past_each_limit_are_refused_under_a_cap_on_memory(home, tmp_path):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (800 * 2**20,) * 2)

    for suffix, cause in too_large(tmp_path).items():
        done = subprocess.run(
            [WAYMOOT, "import", tmp_path / f"places.{suffix}"], capture_output=True, text=True, preexec_fn=capped
        )
        assert (done.returncode, bool(re.search(cause, done.stderr))) == (1, True), done.stderr
    assert not home.exists()


async def test_a_backup_taken_among_writes_restores_while_the_society_runs(stage, tmp_path):
    stage.load(places="id\na\nb\nc")
    client, file = await stage.start_agents("ContextAg"), tmp_path / "backup"
    stage.enrol("gone", "operator")
    await client.record(Rate(user="ana", place="a", rating=5))
    backing_up = asyncio.create_task(asyncio.to_thread(stage.society.run, "backup", file))
    while not backing_up.done():
        await client.record(CheckIn(user="bo", place="c"))
    await backing_up
    assert file.stat().st_mode & 0o077 == 0
    await client.record(Rate(user="ana", place="b", rating=5))
    accounts.remove(stage.store, accounts.find(stage.store, stage.jid("gone")))

    assert "--replace" in (await asyncio.to_thread(stage.society.run, "restore", file, status=1)).stderr
    restored = await asyncio.to_thread(stage.society.run, "restore", file, "--replace")
    assert "stay removed: gone" in restored.stderr
    assert {place.id for place in (await client.ask(Request(user="ana"))).places} == {"b", "c"}


async def test_in_a_new_home_clients_connect_with_what_they_had(home, tmp_path):
    waymoot("import", write_tables(tmp_path / "tables", places="id\na", checkins="user,place\nana,a"))
    token = re.search(r"token +(\w+)", waymoot("account", "add", "app", "--role", "person"))[1]
    waymoot("backup", tmp_path / "backup")
    new = Society(tmp_path / "new")
    new.run("restore", tmp_path / "backup")
    with new.serve():
        async with staged(new) as stage:
            await stage.start_agents()
            old_secrets = replace(
                new.login("app"), password=(home / "passwords/app").read_text(), ca_file=home / "certificates/ca.crt"
            )
            assert (await (await stage.start(Client(old_secrets))).ask(Request(user="app"))).places
            assert tickets.bearer(stage.store, token).user == "app"
            assert all(
                table.equals(whole_store(Store(home / "store.db"))[name])
                for name, table in whole_store(stage.store).items()
            )


def test_a_backup_overwrites_nothing_unasked_and_a_damaged_one_restores_nothing(home, tmp_path):
    waymoot("import", write_tables(tmp_path / "tables", places="id\na"))
    waymoot("backup", file := tmp_path / "backup")
    for words, cause in {("backup", file): "--overwrite", ("backup", home / "x"): "outside the home"}.items():
        with pytest.raises(WaymootError, match=cause):
            waymoot(*words)
    for content in (file.read_bytes()[:-5000], b"", b"text"):
        file.write_bytes(content)
        with pytest.raises(WaymootError, match="backup is damaged"):
            waymoot("restore", file, "--replace")
    assert sizes(Store.open(Home.find()))["places"] == 1
