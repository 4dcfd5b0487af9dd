"""A full disk, a power cut, and a store that is damaged or too new."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ontology.errors import WaymootError
from tests.support.data import load, write_tables
from tests.support.processes import Society
from waymoot.store.backups import back_up


@pytest.fixture
def society(tmp_path):
    society = Society(tmp_path / "home")
    society.run("import", write_tables(tmp_path / "tables", places="id\n" + "\n".join(map(str, range(2000)))))
    return society


def newer(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")


def holed(file):
    with file.open("r+b") as pages:
        pages.seek(-4096, os.SEEK_END)
        pages.write(b"\xff" * 4096)


def test_a_store_that_is_damaged_emptied_or_too_new_is_named_with_the_remedy_and_left_alone(society):
    file = society.folder / "store.db"
    sound = file.read_bytes()
    harms = {
        newer: "newer release; upgrade",
        holed: "damaged.*waymoot restore",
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
    """That is what carries it through a power cut."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("it needs strace, and the right to trace a child")
    load(store, places="id\na")
    command = ["strace", "-y", "--trace=pwrite64,write,fsync,fdatasync", sys.executable, "-c", WRITER, store.file]
    calls = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    *writes, _ = calls.split('"receipt"')
    assert [re.findall(r"(write|sync)(?:64)?\(\d+<[^>]*-wal>", calls)[-2:] for calls in writes] == [
        ["write", "sync"]
    ] * 3
