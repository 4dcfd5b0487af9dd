"""The protocols, with content that has nothing to do with places."""

import asyncio
import json

from behaviours.contract_net import ContractNet
from behaviours.conversation import Conversation
from behaviours.responder import Responder, Service
from ontology.accounts import Role
from ontology.acl import Ontology, Performative
from ontology.content import Content, Refusal
from tests.support.waiting import eventually
from waymoot.store import accounts
from xmpp.agent import AclAgent


class Job(Content):
    size: int


class Price(Content):
    coins: int


async def builder(stage, name, rate):
    async def quote(_talk, _sender, jobs):
        return [Price(coins=rate * job.size) if job.size < 10 else Refusal(refused="too big") for job in jobs]

    agent = AclAgent(stage.society.login(name))
    for performative in (Performative.CFP, Performative.ACCEPT_PROPOSAL):
        service = Service(Ontology.RECOMMENDATION, performative, Job, {Role.OPERATOR}, quote)
        agent.add_behaviour(Responder(service, lambda jid: accounts.find(stage.store, jid)))
    return str((await stage.start(agent)).jid)


async def test_each_participant_bids_on_its_share_of_a_batch(stage):
    talk = Conversation(await stage.client(), Ontology.RECOMMENDATION)
    net = ContractNet(talk, {"a": await builder(stage, "RatAg", 2), "b": await builder(stage, "TrAg", 3)})
    bids = await net.call([{"a": Job(size=1), "b": Job(size=20)}, {"a": Job(size=30)}, {}], Price, 30)
    too_big = Refusal(refused="too big")
    assert bids == [{"a": Price(coins=2), "b": too_big}, {"a": too_big}, {}]
    replies = {said.message.sender[:4]: said.message.performative for said in talk.transcript[2:]}
    assert replies == {"rata": "propose", "trag": "refuse"}


async def test_the_silent_and_the_absent_are_left_out_at_the_deadline(stage):
    silent = await stage.scripted("TrAg", lambda _: asyncio.Event().wait())
    addresses = {"a": await builder(stage, "RatAg", 2), "silent": str(silent.jid), "absent": stage.jid("FrAg")}
    net = ContractNet(Conversation(await stage.client(), Ontology.RECOMMENDATION), addresses)
    assert await net.call([dict.fromkeys(addresses, Job(size=1))], Price, 2) == [{"a": Price(coins=2)}]
    assert silent.script.heard[0].reply_by is not None


async def test_a_loser_is_rejected_and_a_winner_reports(stage):
    async def dear(acl):
        return (Performative.PROPOSE, '[{"coins": 99}]') if acl.performative == "cfp" else None

    loser = await stage.scripted("TrAg", dear)
    talk = Conversation(await stage.client(), Ontology.RECOMMENDATION)
    net = ContractNet(talk, {"a": await builder(stage, "RatAg", 2), "b": str(loser.jid)})
    await net.call([{"a": Job(size=1), "b": Job(size=1)}], Price, 30)
    assert await net.award([{"a": Job(size=4), "b": Refusal(refused="dear")}], Price, 30) == [{"a": Price(coins=8)}]
    rejection = (await eventually(lambda: loser.script.heard[1:]))[0]
    assert (rejection.performative, rejection.protocol) == ("reject-proposal", "fipa-contract-net")
    assert (rejection.conversation_id, json.loads(rejection.content)) == (talk.id, [{"refused": "dear"}])
