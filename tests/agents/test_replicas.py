"""Two of each agent, on PostgreSQL."""

import asyncio
from collections import Counter

import pytest

from agents.common.built_in import agent_class
from behaviours import presence
from ontology.errors import NotReady
from ontology.recommendation import Request
from ontology.records import CheckIn, Forget
from tests.support.processes import Society
from tests.support.waiting import eventually
from waymoot.store import generations
from waymoot.store.database import Store
from waymoot.store.mirror import whole_store

ANA = Request(user="ana")


@pytest.fixture
def server(tmp_path, postgres_url):
    with Society(tmp_path / "home", WAYMOOT_STORE_URL=postgres_url, WAYMOOT_METHOD="paper").serve() as society:
        yield society


@pytest.fixture
async def client(stage, monkeypatch):
    monkeypatch.setattr(presence, "ANNOUNCE_S", 0.2)
    stage.load(places="id\na\nb\nc")
    client = await stage.start_agents("ContextAg")
    stage.seconds = {name: await stage.start(agent_class(name)(stage.home)) for name in stage.agents}
    stage.corags = stage.agents["CorAg"], stage.seconds["CorAg"]
    await eventually(lambda: all(len(c.roster.present().get(stage.jid("ContextAg"), ())) == 2 for c in stage.corags))
    return client


@pytest.mark.tunes
async def test_replicas_share_the_work_vote_once_tune_once_and_stand_in_for_each_other(stage, client):
    await eventually(lambda: not any(corag.tuner.first_tuning for corag in stage.corags))
    assert generations.current(stage.store).number == 1
    assert [agent.replicas for agent in (await client.roll()).agents] == [2, 2]

    answers = [await client.ask(ANA) for _ in range(30)]
    said = [entry for answer in answers for entry in await stage.logged(answer.conversation)]
    for kind in ({"performative": "propose"}, {"receiver": "operator"}):
        shares = Counter(entry.acl.sender for entry in said if kind.items() <= vars(entry).items())
        assert (len(shares), shares.total()) == (2, 30)

    for agent in stage.agents.values():
        await agent.stop()
    await client.record(CheckIn(user="ana", place="a"))
    answer = await client.ask(ANA)
    assert ([place.id for place in answer.places], answer.missing) == (["b", "c"], [])


async def test_a_write_without_a_key_is_taken_by_one_replica_and_forgotten_by_all(stage, client):
    body = '[{"act": "checkin", "user": "ana", "place": "a"}]'
    replies = [await stage.send(client, "ContextAg", body, ontology="waymoot-records") for _ in range(24)]
    assert (len({reply.sender for reply in replies}), len(whole_store(stage.store)["checkins"])) == (2, 24)
    await asyncio.gather(*(client.ask(ANA) for _ in range(10)))
    version = (await client.record(Forget(user="ana"))).version
    assert {agent.mirror.version for agent in (*stage.agents.values(), *stage.seconds.values())} == {version}
    assert not stage.log.openings(None, 1, "ana")


async def test_every_replica_has_caught_up_when_a_tuning_that_was_asked_for_returns(stage, client):
    tuned = await client.tune()
    replicas = *stage.agents.values(), *stage.seconds.values()
    assert {agent.caught_up for agent in replicas} == {(tuned.version, tuned.generation)}


async def test_a_replica_that_thaws_leaves_its_backlog_to_the_one_that_stood_in(stage, client, monkeypatch):
    monkeypatch.setattr(presence, "SILENT_S", 1)
    frozen, other = stage.agents["ContextAg"], stage.seconds["ContextAg"]
    with monkeypatch.context() as freeze:
        freeze.setattr(frozen.client, "_spawn_event", (backlog := []).append)
        freeze.setattr(frozen.client, "send_presence", lambda **_: None)
        await eventually(lambda: not other.roster.siblings())
        for _ in range(12):
            body = '[{"act": "checkin", "user": "ana", "place": "a"}]'
            await stage.send(client, "ContextAg", body, ontology="waymoot-records")
    for stanza in backlog:
        frozen.client._spawn_event(stanza)
    await eventually(other.roster.siblings)
    await client.catch_up(0)
    assert len(whole_store(stage.store)["checkins"]) == 12


async def test_another_machine_imports_and_asks_but_makes_no_account_and_no_backup(
    stage, client, tmp_path, postgres_url
):
    secrets = {"WAYMOOT_PASSWORD_FILE": stage.home.password_file("operator"), "WAYMOOT_CA_FILE": stage.home.ca_file}
    settings = {"WAYMOOT_XMPP_HOST": "127.0.0.2,127.0.0.1", "WAYMOOT_XMPP_PORT": str(stage.home.server().port)}
    other = Society(tmp_path / "other", WAYMOOT_STORE_URL=postgres_url, **secrets, **settings)
    (tmp_path / "places.csv").write_text("id\nd")
    assert "ask at once" in (await asyncio.to_thread(other.run, "import", tmp_path / "places.csv")).stderr
    assert len((await client.ask(ANA)).places) == 4
    assert "ready, 2 replicas" in (await asyncio.to_thread(other.run, "status", "ContextAg")).stdout
    for words in (
        ["account", "add", "bo", "--role", "person"],
        ["backup", tmp_path / "backup"],
        ["server", "--prepare-only"],
    ):
        assert "where `waymoot server` first ran" in (await asyncio.to_thread(other.run, *words, status=1)).stderr

    stage.enrol("cyrus", "person", "cyrus")
    for society in (other, stage.society):
        await asyncio.to_thread(society.run, "account", "remove", "cyrus")
    assert not list(stage.home.folder.rglob("cyrus*"))


async def test_an_acknowledged_write_outlasts_a_crash_of_postgresql_and_agents_go_on(stage, client, postgres):
    await client.record(CheckIn(user="ana", place="a"))
    postgres.control("stop")
    try:
        with pytest.raises(NotReady, match="cannot be reached") as raised:
            Store.open(stage.home)
    finally:
        postgres.control("start")
    assert postgres.password not in str(raised.value)
    await client.record(CheckIn(user="ana", place="b"))
    assert [place.id for place in (await client.ask(ANA)).places] == ["c"]
