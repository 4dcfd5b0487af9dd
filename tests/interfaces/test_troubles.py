"""A full disk, a power cut, and a store that is damaged or too new."""

import asyncio
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from agents.client import Refused
from interfaces.server import open_or_prepare
from ontology.errors import WaymootError
from ontology.records import CheckIn
from tests.support.data import load, write_tables
from tests.support.processes import Society
from tests.support.stage import staged
from tests.support.waiting import eventually
from waymoot.store import generations, health
from waymoot.store.backups import back_up
from waymoot.store.database import Store
from waymoot.store.log import Log


@pytest.fixture
def society(tmp_path):
    society = Society(tmp_path / "home")
    society.run("import", write_tables(tmp_path / "tables", places="id\n" + "\n".join(map(str, range(2000)))))
    return society


def mark_as_newer(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")


def corrupt_last_page(file):
    with file.open("r+b") as pages:
        pages.seek(-4096, os.SEEK_END)
        pages.write(b"\xff" * 4096)


def test_a_store_that_is_damaged_emptied_or_too_new_is_named_with_the_remedy_and_left_alone(society):
    file = society.folder / "store.db"
    sound = file.read_bytes()
    harms = {
        mark_as_newer: "newer release; upgrade",
        corrupt_last_page: "damaged.*waymoot restore",
        lambda file: file.write_bytes(b"no database" * 100): "damaged.*waymoot restore",
    }
    for harm, message in harms.items():
        file.write_bytes(sound)
        harm(file)
        before = file.read_bytes()
        assert re.search(message, society.run("server", status=1).stderr)
        assert file.read_bytes() == before
    file.write_bytes(b"")
    assert "damaged" in society.run("server", status=1).stderr


def test_a_damaged_log_is_begun_afresh(society):
    (society.folder / "log.db").write_bytes(b"no database" * 100)
    with society.serve():
        assert society.run("trace").stdout == ""


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", disk], capture_output=True).returncode:
        pytest.skip("a small disk of its own needs Linux and root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_harms_nothing(small_disk, tmp_path):
    society = Society(small_disk / "home")
    society.run("import", write_tables(tmp_path / "few", places="id\na"))
    many = write_tables(tmp_path / "many", places="id\n" + "\n".join(f"{n:050}" for n in range(40_000)))
    assert "disk is full; free some space" in society.run("import", many, status=1).stderr
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free))
    for words in (["backup", small_disk / "backup"], ["server"]):
        assert re.search("disk is full|free some space", society.run(*words, status=1).stderr)
    (small_disk / "ballast").unlink()
    society.run("export", tmp_path / "out")
    assert (tmp_path / "out" / "places.csv").read_text().count("\n") == 2
    assert not (small_disk / "backup").exists()


async def test_while_the_disk_is_full_status_and_ready_say_so_and_an_agent_says_it_once(
    small_disk, tmp_path, monkeypatch
):
    async def problem():
        return (await asyncio.to_thread(society.json, "status", status=None))["problem"]

    async def ready(status):
        reply = await http.get("/api/ready")
        return reply.status_code == status and reply.text

    monkeypatch.setattr(generations, "is_due", lambda *_: False)
    society = Society(small_disk / "home")
    society.output = tmp_path / "output"
    with society.serve(), society.background("agent", "ContextAg"):
        async with staged(society) as stage:
            stage.load(places="id\na")
            client, http = await stage.start_agents(scripted=["ContextAg"]), await stage.web()
            await eventually(lambda: ready(200))
            (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free))
            refusals = []
            while len(refusals) < 10:
                try:
                    await client.record(CheckIn(user="ana", place="a"))
                except Refused as refusal:
                    refusals.append(str(refusal))
            full = "cannot take more, as the disk is full; free some space, and try again"
            assert {*refusals, await problem()} == {f"{society.folder} {full}"}
            assert await eventually(lambda: ready(503)) == f'{{"error": "the store {full}"}}'

            (small_disk / "ballast").unlink()
            await eventually(lambda: ready(200))
            assert "full" not in await problem()
            assert await client.record(CheckIn(user="ana", place="a"))
    assert society.output.read_text().count("disk is full") == 1


def test_a_probe_changes_nothing_and_another_writer_is_no_trouble(any_home):
    with closing(open_or_prepare(any_home)) as store, closing(Log(any_home)) as log:
        assert [health.probe(store, log) for _ in range(2)] == [None, None]
        with store.writing():
            assert health.probe(store, log) is None
        assert (store.version(), store.is_current()) == (0, True)


@pytest.mark.parametrize("name", ["store.db", "log.db"])
def test_a_probe_finds_a_file_that_is_read_only(tmp_path, name):
    society = Society(tmp_path / "home")
    open_or_prepare(society.home).close()
    with (society.folder / name).open("r+b") as file:  # permissions would not hold root back
        file.seek(18)
        file.write(b"\3")  # SQLite only reads a file whose write version is above 2
    assert f"{name} cannot be written" in str(health.probe(Store(society.home), Log(society.home)))


def test_status_names_a_postgresql_that_is_read_only(postgres, postgres_url, tmp_path):
    with Society(tmp_path / "home", WAYMOOT_STORE_URL=postgres_url).serve() as society:
        name = Store(society.home).backend.engine.url.database
        postgres.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        status = society.json("status", status=1)
    assert (status["ready"], f"{name} is read-only" in status["problem"]) == (False, True)


def test_a_backup_that_only_just_does_not_fit_fails_and_spares_the_last_one(small_disk, store):
    load(store, places="id\n" + "\n".join(f"{n:050}" for n in range(9000)))
    (file := small_disk / "backup").write_text("the last one")
    with pytest.raises(WaymootError, match="disk is full"):
        back_up(store, file, {})
    assert file.read_text() == "the last one"


WRITER = """
import os, pathlib, sys
from ontology.records import CheckIn
from waymoot.store.database import Store
from waymoot.store.recording import record
store = Store(pathlib.Path(sys.argv[1]))
for _ in range(3):
    record(store, CheckIn(user="ana", place="a"), True)
    os.write(1, b"receipt")
"""


def test_a_write_is_flushed_to_the_disk_before_its_receipt_is_given(store):
    """The flush is what lets a write survive a power cut."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("it needs strace, and the right to trace a child")
    load(store, places="id\na")
    command = ["strace", "-y", "--trace=pwrite64,write,fsync,fdatasync", sys.executable, "-c", WRITER, store.file]
    calls = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    *writes, _ = calls.split('"receipt"')
    assert [re.findall(r"(write|sync)(?:64)?\(\d+<[^>]*-wal>", calls)[-2:] for calls in writes] == [
        ["write", "sync"]
    ] * 3
