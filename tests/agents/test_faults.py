"""Retries, silence, overload, and proposers that are slow or lie."""

import asyncio
import json

import pytest

from agents import corag
from agents.client import Refused
from agents.common import attendance, service
from agents.contextag import ContextAg
from agents.corag import CorAg
from behaviours import listener, request
from ontology.accounts import PERSONS_BURST, PERSONS_BYTES
from ontology.acl import Ontology, Performative
from ontology.errors import NoReply
from ontology.recommendation import Request
from ontology.records import CheckIn, Rate
from tests.support.waiting import eventually
from waymoot.store.mirror import whole_store
from xmpp.messages import performative_of


@pytest.fixture
def places(stage):
    stage.load(places="id\na\nb\nc", friends="user,friend\nana,bo\ncy,di")


async def test_a_write_whose_receipt_is_lost_is_sent_again_and_stored_once(stage, places, monkeypatch):
    monkeypatch.setattr(request, "SILENCE_S", 0.5)
    client = await stage.start_agents("ContextAg")
    monkeypatch.setattr(stage.agents["ContextAg"], "transmit", lambda _: asyncio.sleep(0))
    writing = asyncio.create_task(client.record(CheckIn(user="ana", place="a")))
    await eventually(lambda: stage.store.version() == 2)
    await stage.agents["ContextAg"].stop()
    await stage.start(ContextAg(stage.home))
    assert (await writing).version == stage.store.version() == 2


async def test_a_reply_that_finds_the_server_away_is_dropped_and_its_conversation_logged_at_once(stage, places):
    client = await stage.start_agents()
    corag, for_each = stage.agents["CorAg"], CorAg.for_each

    async def go_offline(*arguments):
        corag.online.clear()
        return await for_each(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CorAg, "for_each", go_offline)
        asking = asyncio.create_task(client.ask(Request(user="ana")))
        await eventually(lambda: stage.log.openings(None, 1, "ana"))
    assert not asking.done()
    asking.cancel()


async def test_a_key_makes_a_removal_safe_to_repeat_and_never_swallows_another_write(stage, places):
    client = await stage.start_agents("ContextAg")
    for write in [CheckIn(user="ana", place="a")] * 3 + [CheckIn(user="ana", place="a", remove=True, key="k")] * 2:
        await client.record(write)
    for stars in (2, 5):
        await client.record(Rate(user="ana", place="a", rating=stars, key="k"))
    stored = whole_store(stage.store)
    assert (len(stored["checkins"]), stored["ratings"]["rating"].tolist()) == (2, [5])


async def test_long_work_is_waited_for_while_its_agent_lives_and_no_longer(stage, places, monkeypatch):
    monkeypatch.setattr(request, "AGREE_S", 0.1)
    monkeypatch.setattr(request, "SILENCE_S", 2)
    client = await stage.start_agents(scripted=["RatAg"])

    async def keep_agreeing(acl):
        while True:
            await ratag.script.say(acl.sender, "[{}]", "agree", in_reply_to=acl.reply_with)
            await asyncio.sleep(0.1)

    ratag = await stage.scripted("RatAg", keep_agreeing, announce=True)
    await stage.present(client, "RatAg")
    agreed, deliver = [], client.dispatch
    monkeypatch.setattr(client, "dispatch", lambda m: (agreed.append(performative_of(m) == "agree"), deliver(m)))
    tuning = asyncio.create_task(client.tune())
    await eventually(lambda: sum(agreed) > 25)
    assert not tuning.done()
    await stage.agents["CorAg"].stop()
    with pytest.raises(NoReply, match="was silent"):
        await tuning


@pytest.mark.parametrize("limit", [{"MAILBOX_BYTES": 2500}, {"LONGEST_WAIT_S": 1e-9}])
async def test_an_agent_that_is_behind_refuses_at_once_and_catches_up(stage, monkeypatch, limit):
    thaw = asyncio.Event()

    async def slowly(_):
        await thaw.wait()
        return Performative.INFORM, "[{}]"

    monkeypatch.setattr(listener, *limit.popitem())
    slow, asker = await stage.scripted("RatAg", slowly, at_once=1), await stage.scripted("operator")
    first = asyncio.create_task(stage.send(asker, "RatAg", "x" * 1000))
    await eventually(lambda: slow.script.heard)
    second, third = (asyncio.create_task(stage.send(asker, "RatAg", "x" * 1000)) for _ in range(2))
    assert "busy" in (await third).content
    thaw.set()
    replies = [await first, await second, await stage.send(asker, "RatAg", "x" * 1000)]
    assert [reply.performative for reply in replies] == ["inform"] * 3


async def test_a_person_is_held_to_a_rate_and_a_size_by_xmpp_and_by_http_and_others_are_not(stage, places, monkeypatch):
    monkeypatch.setattr(service, "PERSONS_RATE", 0.01)
    operator = await stage.start_agents()
    token = stage.enrol("ana", "person", "ana").token
    await stage.web()
    ana, http, hundred = await stage.client("ana"), await stage.http(token), [Request(user="ana", k=1)] * 100
    assert "1 MiB" in (await stage.send(ana, "CorAg", " " * (PERSONS_BYTES + 1))).content
    assert (await http.post("/api/recommendations", content=b" " * (PERSONS_BYTES + 1))).status_code == 413
    assert all(answer.places for answer in await ana.ask_all(hundred * (PERSONS_BURST // 100)))
    with pytest.raises(Refused, match="times a second"):
        await ana.ask(hundred[0])
    assert (await http.post("/api/recommendations", json={"user": "ana"})).status_code == 429
    assert all(answer.places for answer in await operator.ask_all(hundred * 4))


async def outsider(stage, answer):
    async def script(acl):
        return await answer(acl) if acl.ontology == Ontology.RECOMMENDATION else (Performative.INFORM, "[{}]")

    client = await stage.start_agents("ContextAg")
    stage.enrol("Odd", "proposer")
    agent = await stage.scripted("Odd", script, announce=True)
    await stage.present(client, "Odd")
    return client, agent


async def test_a_proposer_that_is_always_late_sits_out_and_is_then_tried_again(stage, places, monkeypatch):
    async def never(_):
        return None

    monkeypatch.setattr(corag, "ballots_due", lambda *_: 0.5)
    monkeypatch.setattr(attendance, "PAUSE_S", 1000)
    client, odd = await outsider(stage, never)

    async def is_called():
        answer = await client.ask(Request(user="ana"))
        assert ("Odd" in answer.missing, len(answer.places)) == (True, 3)
        return answer.conversation in [acl.conversation_id for acl in odd.script.heard]

    assert [await is_called() for _ in range(attendance.MOST_LATE)] == [True] * attendance.MOST_LATE
    while await is_called():
        pass
    monkeypatch.setattr(attendance, "PAUSE_S", 0)
    assert await is_called()


async def test_a_lying_proposer_names_no_stranger_and_cannot_swell_an_answer(stage, places):
    async def lying(acl):
        if acl.performative == "cfp":
            return Performative.PROPOSE, json.dumps([{"places": ["a", "nowhere", "b"]}, {"refused": "x" * 10**6}])
        reasons = {
            place: {"kind": "k", "text": "trust me", "users": [user]} for place, user in (("a", "bo"), ("b", "cy"))
        }
        return Performative.INFORM, json.dumps([{"reasons": reasons}])

    client, _ = await outsider(stage, lying)
    first, second = await client.ask_all([Request(user="ana")] * 2)
    assert {place.id: [reason.users for reason in place.reasons] for place in first.places} == {
        "a": [["bo"]],
        "b": [],
        "c": [],
    }
    assert (len(second.refused["Odd"]), len(second.places)) == (1000, 3)


async def test_a_ballot_forged_in_anothers_name_counts_for_nothing(stage, places):
    async def forged(acl):
        if acl.performative == "cfp":
            await forger.script.say(acl.sender, '[{"places": ["c"]}]', "propose", in_reply_to=acl.reply_with)

    stage.enrol("Forger", "proposer")
    forger = await stage.scripted("Forger")
    client, _ = await outsider(stage, forged)
    answer = await client.ask(Request(user="ana", ballots=True))
    assert (list(answer.ballots), answer.missing) == (["ContextAg"], ["Odd"])
