"""A home and a backup that release 6bc4341 made open whole. `make.py` says how they were made."""

import json
import logging
import tarfile
from pathlib import Path

import pytest
from sqlalchemy import select

from ontology.recommendation import Request
from tests.release.make import CROWD_PLACES, CROWD_VISITS
from tests.support.processes import Society
from tests.support.stage import staged
from waymoot.store import accounts, generations, schema, tickets
from waymoot.store.database import Store

CONTEXT = ("weather", "mood", "traffic", "temperature", "season", "daytime", "model_labelled")
COLUMNS = {
    "places": ("id", "name", "lat", "lon", "categories", "opening_hours", "outdoor", "private_to"),
    "ratings": ("user", "place", "rating", "time", *CONTEXT),
    "checkins": ("user", "place", "time", "count", *CONTEXT),
    "friends": ("user", "friend", "pending"),
    "trust": ("user", "trusts", "degree"),
}
NONE = (None,) * len(CONTEXT)
EVERY_WORD = ("rainy", "upset", "heavy", -1.5, "autumn", "night", "weather;daytime")
ROWS = {
    "places": [
        ("café", '=Café "Süd", 1', 60.17, 24.94, "cafe;bar", "Mo-Fr 09:00-17:00", False, None),
        ("park", "Park", 60.18, 24.95, "park", None, True, None),
        ("bare", None, None, None, None, None, None, None),
        ("nest", "Ana's nest", 60.19, 24.96, None, None, None, "ana"),
        *((*place, None, None, None) for place in CROWD_PLACES),
    ],
    "ratings": [
        ("ana", "café", 4.25, "2025-07-04T15:30:00.250000", *EVERY_WORD),
        ("bo", "park", 5, "", *NONE),
        ("cy", "bare", 5, "", *NONE),
        *((user, place, stars, f"{time}.000000", *NONE) for user, place, stars, time in CROWD_VISITS),
    ],
    "checkins": [
        ("ana", "nest", "2025-01-02T08:00:00.000000", 1, "sunny", None, None, 3, None, None, None),
        ("bo", "park", "", 3, *NONE),
        ("bo", "unlisted", "2025-03-01T12:00:00.000000", 1, None, None, None, None, None, "noon", None),
        ("cy", "park", "2062-05-01T12:00:00.000000", 1, *NONE),
        *((user, place, f"{time}.000000", 1, *NONE) for user, place, _, time in CROWD_VISITS),
    ],
    "friends": [("ana", "bo", False), ("bo", "u1", False), ("di", "ana", True)],
    "trust": [("ana", "cy", 2.5), ("ana", "bo", 5)],
}
PROPOSERS = {"ContextAg", "RatAg", "FrAg", "TrAg", "ClusterAg"}
ACCOUNTS = dict.fromkeys(PROPOSERS, ("proposer", None)) | {
    "CorAg": ("coordinator", None),
    "operator": ("operator", None),
    "web": ("gateway", None),
    "guide": ("gateway", None),
    **{f"delegate{number}": ("delegate", None) for number in range(1, 9)},
    "app": ("operator", None),
    "phone": ("person", "ana"),
}


@pytest.fixture
def release(tmp_path):
    with tarfile.open(Path(__file__).with_name("6bc4341.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # it came with Python 3.11.4
        archive.extractall(tmp_path / "release")
    return tmp_path / "release"


def check_whole(store, home, release):
    with store.reading() as connection:
        rows = {
            name: connection.execute(select(*table.c[COLUMNS[name]]).order_by(table.c.seq)).all()
            for name, table in schema.DATA.items()
            if name in COLUMNS
        }
    assert rows == ROWS
    assert {account.name: (account.role, account.user) for account in accounts.listed(store)} == ACCOUNTS
    phone = json.loads((release / "phone.json").read_text())
    assert tickets.bearer(store, phone["token"]).name == "phone"
    assert home.password_file("phone").read_text() == phone["password"]


async def test_its_home_is_migrated_whole_and_answers_before_any_new_tuning(release, monkeypatch, caplog):
    monkeypatch.setattr(generations, "is_due", lambda *_: False)
    token = (release / "home" / "operator.token").read_text()
    with Society(release / "home").serve() as society:
        async with staged(society) as stage:
            check_whole(stage.store, stage.home, release)
            assert tickets.bearer(stage.store, token).name == "operator"
            assert len(stage.log.openings(None, 9, "ana")) == 1
            assert generations.load_model(stage.store, "RatAg") == {}

            operator = await stage.start_agents(*PROPOSERS)
            for method in ("paper", "tuned"):
                for fields in ({"user": "ana"}, {"user": "u1", "at": (60.1, 25)}, {"user": "cy"}, {"user": "new"}):
                    answer = await operator.ask(Request(method=method, ballots=True, k=5, **fields))
                    assert (len(answer.places), {*answer.ballots, *answer.refused}) == (5, PROPOSERS)
                    assert answer.ballots
            assert (await (await stage.client("phone")).ask(Request(user="ana"))).places
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_its_backup_is_restored_whole(release, any_home):
    Society(any_home.folder, WAYMOOT_STORE_URL=any_home.postgres_url or "").run("restore", release / "waymoot.backup")
    check_whole(store := Store.open(any_home), any_home, release)
    store.close()
