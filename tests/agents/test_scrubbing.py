"""Deleted rows leave every file, and a long read, such as a backup's or an export's, holds up no write."""

import asyncio
from contextlib import contextmanager

import pytest

from agents.common import scrubber
from agents.common.scrubber import Scrubber
from ontology.records import CheckIn, Forget
from tests.agents.test_access import read_apart
from tests.support.waiting import eventually
from waymoot.store import backend, recording


@pytest.fixture
def zebedee(stage, monkeypatch):
    monkeypatch.setattr(backend, "BUSY_S", 2)
    stage.load(places="id\na", checkins="user,place\nzebedee,a")


@contextmanager
def long_read(database):
    with database.reading() as connection:
        connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").all()
        yield


def is_in_a_file(stage):
    return any(b"zebedee" in read_apart(file) for file in stage.home.folder.glob("*.db*"))


@pytest.mark.parametrize("read", ["store", "log"])
async def test_writes_go_on_while_forget_outlasts_a_long_read(stage, zebedee, read):
    client = await stage.start_agents("ContextAg")
    stage.enrol("phone", "person", "zebedee")
    phone = await stage.client("phone")
    await phone.record(CheckIn(user="zebedee", place="a"))
    await eventually(lambda: stage.log.openings(None, 1, "zebedee"))
    with long_read(getattr(stage, read)):
        forgetting = asyncio.create_task(phone.record(Forget(user="zebedee")))
        await eventually(lambda: not stage.home.password_file("phone").exists())
        for _ in range(20):
            receipt = await client.record(CheckIn(user="ana", place="a"))
        assert (receipt.version, forgetting.done(), is_in_a_file(stage)) == (23, False, True)
    assert (await forgetting).note == "rows erased: 2"
    assert not is_in_a_file(stage)


async def test_what_a_kill_left_behind_is_scrubbed_at_the_start_and_holds_up_no_write(stage, zebedee):
    with long_read(stage.store):
        recording.forget(stage.store, "zebedee")
        client = await stage.start_agents("ContextAg")
        for _ in range(20):
            receipt = await client.record(CheckIn(user="ana", place="a"))
        assert (receipt.version, is_in_a_file(stage)) == (22, True)
    await eventually(lambda: not is_in_a_file(stage))


@pytest.mark.parametrize("limit", ["PATIENCE_S", "MOST_WAITING"])
async def test_a_caller_who_cannot_wait_is_told_why_and_the_scrub_goes_on(stage, zebedee, monkeypatch, limit):
    monkeypatch.setattr(scrubber, limit, 0)
    scrubbing = Scrubber(await stage.client(), stage.store)
    with long_read(stage.store):
        recording.forget(stage.store, "zebedee")
        assert "such as a backup" in await scrubbing.scrub()
        assert is_in_a_file(stage)
    await eventually(lambda: not is_in_a_file(stage))
