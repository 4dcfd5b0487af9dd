"""A connection of a removed account never passes for a new account of the same name."""

import asyncio
import base64
import hashlib
import hmac
from pathlib import Path

import pytest
from slixmpp.util.sasl.mechanisms import SCRAM
from sqlalchemy import func, select

from agents.common.enrolment import admit, enrol, expel
from interfaces.server import open_or_prepare, prepare_alone
from ontology.accounts import Role
from ontology.errors import WaymootError
from ontology.records import Forget
from tests.agents.test_access import read_apart
from tests.support.processes import Society
from tests.support.waiting import PATIENCE_S, eventually
from waymoot.home import Home
from waymoot.settings import Settings
from waymoot.store import accounts, schema, used_names

LOGINS = (Path(__file__).parents[2] / "deploy" / "ejabberd" / "logins.sql").read_text()


def remove(home, store, name):
    (account,) = accounts.listed(store, name=name)
    expel(home, store, account)
    return account


def renew(stage, name):
    remove(stage.home, stage.store, name)
    stage.enrol(name, "operator")


async def test_under_prosody_an_old_connection_neither_speaks_nor_hears_from_the_moment_its_name_is_reused(stage):
    stage.enrol("ana", "person", "ana")
    old, witness = await stage.scripted("ana"), await stage.scripted("operator")
    renew(stage, "ana")
    await old.script.say(stage.jid("operator"), "from the old")
    await witness.script.say(stage.jid("ana"), "for the new")
    await asyncio.wait_for(old.lost, PATIENCE_S)
    await (await stage.scripted("ana")).script.say(stage.jid("operator"), "from the new")
    await eventually(lambda: witness.script.heard)
    assert ([acl.content for acl in witness.script.heard], old.script.heard) == (["from the new"], [])


async def test_under_prosody_a_login_that_was_under_way_does_not_become_the_new_account(stage, monkeypatch):
    def midway(*arguments):
        monkeypatch.undo()
        renew(stage, "ana")
        return SCRAM.Hi(*arguments)

    stage.enrol("ana", "person", "ana")
    monkeypatch.setattr(SCRAM, "Hi", midway)
    monkeypatch.setattr("xmpp.connection.CONNECT_S", 3)
    with pytest.raises(WaymootError):
        await stage.client("ana")
    assert (await stage.client("ana")).online.is_set()


def test_under_an_outside_server_a_name_is_given_out_once(any_home):
    store = open_or_prepare(any_home)
    enrol(any_home, store, "early", Role.PERSON, "early")
    prepare_alone(any_home)
    enrol(any_home, store, "late", Role.PERSON, "late")
    for name in ("early", "late"):
        account = remove(any_home, store, name)
        with pytest.raises(WaymootError, match="choose another name"):
            enrol(any_home, store, name.upper(), Role.OPERATOR)
        with pytest.raises(WaymootError, match="choose another name"):
            admit(any_home, store, account, "the password in a backup", "its token's hash")
        assert not any_home.password_file(name).exists()
    assert enrol(any_home, store, "late2", Role.PERSON, "late").jid == "late2@localhost"

    any_home.token_file.unlink()
    prepare_alone(any_home)
    assert any_home.token_file.exists()
    store.close()


async def test_a_forgotten_users_name_stays_taken_yet_is_in_no_file(stage):
    used_names.set_server(stage.store, outside=True)
    stage.enrol("zebedee", "person", "zebedee")
    await (await stage.start_agents("ContextAg")).record(Forget(user="zebedee"))
    with pytest.raises(WaymootError, match="choose another name"):
        stage.enrol("zebedee", "operator")
    assert not [file for file in stage.home.folder.rglob("*") if b"zebedee" in read_apart(file)]


def test_back_under_prosody_names_are_free_and_none_is_kept(tmp_path):
    society = Society(tmp_path / "home")
    store = prepare_alone(society.home)
    enrol(society.home, store, "ana", Role.PERSON, "ana")
    with society.serve():
        remove(society.home, store, "ana")
        enrol(society.home, store, "ana", Role.OPERATOR)
    with store.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.used_names)) == 0


@pytest.fixture
def ejabberds(postgres, postgres_url, tmp_path):
    """A home whose database has had logins.sql, twice, as an upgrade runs it again."""
    home = Home(Settings(home=tmp_path, store_url=postgres_url), demo=False)
    store = open_or_prepare(home)
    postgres.sql("DO $$ BEGIN CREATE ROLE ejabberd ROLE waymoot; EXCEPTION WHEN duplicate_object THEN END $$")
    postgres.sql(LOGINS * 2, store.backend.engine.url.database)
    yield home, store
    store.close()


def test_where_ejabberd_reads_the_logins_names_stay_taken_even_if_prosody_is_started(ejabberds):
    home, store = ejabberds
    enrol(home, store, "ana", Role.PERSON, "ana")
    remove(home, store, "ana")
    used_names.set_server(store, outside=False)
    with pytest.raises(WaymootError, match="choose another name"):
        enrol(home, store, "ana", Role.OPERATOR)


def test_ejabberds_role_finds_a_login_of_its_latest_schema_and_nothing_else(ejabberds):
    home, store = ejabberds
    password = enrol(home, store, "Ana", Role.PERSON, "ana").password
    with store.reading() as connection:
        ask = connection.exec_driver_sql
        ask("SET LOCAL ROLE ejabberd")
        assert ask("SELECT module, version FROM schema_version").all() == [("ejabberd_auth_sql", 2)]
        login = ask("SELECT type, password, serverkey, salt, iterationcount FROM users WHERE username = 'ana'").one()
        assert not ask("SELECT has_table_privilege('public.accounts', 'SELECT')").scalar()
    salted = hashlib.pbkdf2_hmac("sha1", password.encode(), base64.b64decode(login.salt), login.iterationcount)
    assert (login.type, *map(base64.b64decode, (login.password, login.serverkey))) == (
        2,
        hashlib.sha1(hmac.digest(salted, b"Client Key", "sha1")).digest(),
        hmac.digest(salted, b"Server Key", "sha1"),
    )
