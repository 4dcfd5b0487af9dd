"""Agents and behaviours that know only SPADE are full members of the society."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from spade.behaviour import CyclicBehaviour
from spade.message import Message
from spade.template import Template

from behaviours import request
from behaviours.presence import Announce
from ontology.recommendation import Request
from tests.support.waiting import PATIENCE_S, eventually
from waymoot.store import generations


class Inbox(CyclicBehaviour):
    """It only holds a mailbox, which the test reads."""

    async def run(self):
        await asyncio.sleep(0.05)


class Vote(CyclicBehaviour):
    def __init__(self, answer):
        super().__init__()
        self.answer = answer

    async def run(self):
        if cfp := await self.receive(timeout=0.1):
            reply = self.answer(cfp)
            reply.set_metadata("performative", "propose")
            reply.body = json.dumps([{"places": ["c"]}])
            await self.send(reply)


@pytest.fixture
async def client(stage):
    stage.load(places="id\na\nb\nc")
    return await stage.start_agents("ContextAg")


@pytest.fixture
async def exchange(stage, client):
    """Sends CorAg a message from a stock agent, and gives the reply in its thread."""
    await stage.stock("operator", inbox := Inbox(), Template(thread="t1"))

    async def exchange(body='[{"user": "ana"}]', **metadata):
        metadata = {name.replace("_", "-"): value for name, value in metadata.items()}
        await inbox.send(Message(to=stage.jid("CorAg"), body=body, thread="t1", metadata=metadata))
        return await inbox.receive(timeout=PATIENCE_S)

    return exchange


async def stock_proposer(stage, client, answer):
    stage.enrol("Stock", "proposer")
    agent = await stage.stock("Stock", Vote(answer), Template(metadata={"performative": "cfp"}))
    agent.add_behaviour(Announce(stage.jid("CorAg"), "Available"))
    await stage.present(client, "Stock")


@pytest.mark.parametrize("metadata", [{"performative": "request", "ontology": "gossip"}, {"topic": "no FIPA at all"}])
async def test_an_ordinary_behaviour_on_our_agent_receives_what_its_template_matches_and_replies(
    stage, client, metadata
):
    stage.agents["ContextAg"].add_behaviour(ours := Inbox(), Template(metadata=metadata))
    await stage.stock("operator", theirs := Inbox())
    await theirs.send(Message(to=stage.jid("ContextAg"), body="hello", thread="t1", metadata=metadata))
    reply = (await ours.receive(timeout=PATIENCE_S)).make_reply()
    reply.body += " to you"
    await ours.send(reply)
    heard = await theirs.receive(timeout=PATIENCE_S)
    assert (heard.body, heard.thread) == ("hello to you", "t1")
    assert (await client.ask(Request(user="ana"))).missing == []
    assert (ours.mailbox_size(), theirs.mailbox_size()) == (0, 0)


async def test_a_behaviour_without_a_template_on_the_client_is_not_filled_with_its_answers(client):
    client.add_behaviour(inbox := Inbox())
    await client.ask(Request(user="ana"))
    await inbox.send(Message(to=client.jid, body="a note to itself"))
    assert (await inbox.receive(timeout=PATIENCE_S)).body == "a note to itself"


@pytest.mark.parametrize("performative", ["request", "REQUEST"])
async def test_a_stock_client_gets_its_answer_in_its_thread(exchange, performative):
    reply = await exchange(performative=performative)
    assert reply.get_metadata("performative") == "inform"
    assert [place["id"] for place in json.loads(reply.body)[0]["places"]] == ["a", "b", "c"]


@pytest.mark.parametrize(("minutes", "performative"), [(5, "inform"), (-5, "refuse")])
async def test_a_deadline_is_read_as_fipa_and_as_spade_write_it(exchange, minutes, performative):
    due = datetime.now(UTC) + timedelta(minutes=minutes)
    local = due.astimezone().replace(tzinfo=None)
    for reply_by in (f"{due:%Y%m%dT%H%M%S}000Z", f"{local:%Y%m%dT%H%M%S}000", local.isoformat(), due.isoformat()):
        assert (await exchange(performative="request", reply_by=reply_by)).get_metadata("performative") == performative
    assert (await exchange(performative="request", reply_by="+00000000T000030000")).get_metadata(
        "performative"
    ) == "inform"


@pytest.mark.parametrize(
    ("metadata", "performative", "cause"),
    [
        ({"performative": "cancel"}, "failure", "cancelled"),
        ({"performative": "cancel", "body": None}, "failure", "cancelled"),
        ({"performative": "subscribe"}, "not-understood", "takes no subscribe"),
        ({"performative": "request", "reply_by": "tomorrow"}, "not-understood", "reply-by"),
        ({"performative": "request", "body": None}, "not-understood", "not JSON"),
        ({}, "not-understood", "no performative"),
    ],
)
async def test_what_cannot_be_served_is_answered_under_the_senders_own_ids(exchange, metadata, performative, cause):
    reply = await exchange(conversation_id="mine", reply_with="m1", **metadata)
    assert [reply.get_metadata(name) for name in ("performative", "conversation-id", "in-reply-to")] == [
        *(performative, "mine", "m1")
    ]
    assert cause in json.loads(reply.body)[0]["error"]


@pytest.mark.parametrize("answer", [Message.make_reply, lambda cfp: Message(to=cfp.sender, thread=cfp.thread)])
async def test_a_stock_proposers_ballot_counts(stage, client, answer):
    await stock_proposer(stage, client, answer)
    answer = await client.ask(Request(user="ana", k=3, ballots=True))
    assert (answer.ballots["Stock"], answer.missing) == (["c"], [])
    assert {place.id: place.points_by.get("Stock") for place in answer.places} == {"a": None, "b": None, "c": 2}
    ballots = [entry for entry in await stage.logged(answer.conversation) if entry.sender == "Stock"]
    assert [entry.performative for entry in ballots] == ["propose"]


async def test_a_ballot_whose_parameters_are_not_fipas_costs_only_its_own_vote(stage, client):
    await stock_proposer(
        stage, client, lambda cfp: Message(cfp.sender, thread=cfp.thread, metadata={"reply-with": "a b"})
    )
    answer = await client.ask(Request(user="ana"))
    assert ("reply-with" in answer.refused["Stock"], len(answer.places)) == (True, 3)


@pytest.mark.tunes
async def test_a_stock_proposer_that_ignores_tuning_holds_it_up_only_briefly_and_only_once(stage, client, monkeypatch):
    monkeypatch.setattr(request, "AGREE_S", 0.2)
    monkeypatch.setattr(request, "SILENCE_S", 3)
    await stock_proposer(stage, client, Message.make_reply)
    await eventually(lambda: "Stock" in generations.current(stage.store).proposers)
    assert not generations.is_due(stage.store, ["ContextAg", "Stock"])
    assert "was silent" in (await client.tune()).failed["Stock"]
    assert "Stock" in (await client.ask(Request(user="ana"))).weights
