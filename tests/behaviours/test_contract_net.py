"""An auction of building jobs among stock SPADE agents, which has nothing to do with places."""

import asyncio
import json
import re

import pytest
from spade.template import Template

from behaviours.contract_net import ContractNetInitiator, ContractNetResponder, RejectLate
from behaviours.conversation import Conversation
from ontology.acl import CONTRACT_NET
from ontology.content import Content, Problem, Refusal
from tests.support.processes import ROOT
from tests.support.waiting import PATIENCE_S, eventually
from xmpp.messages import AclTemplate


class Job(Content):
    size: int


class Price(Content):
    coins: int


class Built(Content):
    by: str


class Builder(ContractNetResponder):
    call = award = Job

    def __init__(self, rate):
        super().__init__()
        self.rate, self.rejections, self.awake = rate, [], asyncio.Event()
        self.awake.set()

    async def propose(self, talk, jobs):
        await self.awake.wait()
        return [Price(coins=self.rate * job.size) if job.size < 10 else Refusal(refused="too big") for job in jobs]

    async def perform(self, talk, verdicts):
        return [Built(by=self.agent.name) if 1 / verdict.size else None for verdict in verdicts]

    async def on_rejected(self, message):
        self.rejections.append(json.loads(message.body))


class RejectLatePrices(RejectLate):
    proposal = Price


@pytest.fixture
async def auction(stage):
    """Gives the auctioneer's conversation. The builders `cheap` and `dear` are in `stage.builders`."""
    stage.builders, stage.addresses = {"cheap": Builder(2), "dear": Builder(3)}, {}
    for name, builder in stage.builders.items():
        stage.enrol(name, "operator")
        stage.addresses[name] = (await stage.stock(name, builder, AclTemplate("building", *CONTRACT_NET))).jid.bare
    auctioneer = await stage.stock("operator", RejectLatePrices(), Template(metadata={"performative": "propose"}))
    return Conversation(auctioneer, "building")


def to_all(stage, item):
    return dict.fromkeys(stage.addresses, item)


async def test_the_lowest_bid_wins_the_job_and_the_other_is_rejected(stage, auction):
    async with ContractNetInitiator(auction, stage.addresses, [to_all(stage, Job(size=4))], Price, PATIENCE_S) as net:
        (prices,) = await net.proposals()
        assert (prices, net.current_state) == ({"cheap": Price(coins=8), "dear": Price(coins=12)}, "evaluate")
        winner = min(prices, key=lambda name: prices[name].coins)
        verdicts = to_all(stage, Refusal(refused="too dear")) | {winner: Job(size=4)}
        assert await net.award([verdicts], Built, PATIENCE_S) == [{"cheap": Built(by="cheap")}]
    assert await eventually(lambda: stage.builders["dear"].rejections) == [[{"refused": "too dear"}]]
    said = [line.message for line in auction.transcript]
    assert [acl.performative for acl in said] == [
        *("cfp", "cfp", "propose", "propose"),
        *("reject-proposal", "accept-proposal", "inform"),
    ]
    assert {(acl.protocol, acl.conversation_id) for acl in said} == {("fipa-contract-net", auction.id)}
    await eventually(lambda: len(auction.agent.behaviours) == 1)


async def test_each_participant_bids_on_its_share_of_a_batch(stage, auction):
    jobs = [{"cheap": Job(size=1), "dear": Job(size=20)}, {"cheap": Job(size=30)}, {}]
    async with ContractNetInitiator(auction, stage.addresses, jobs, Price, PATIENCE_S) as net:
        too_big = Refusal(refused="too big")
        assert await net.proposals() == [{"cheap": Price(coins=2), "dear": too_big}, {"cheap": too_big}, {}]
    replies = {said.message.sender[:4]: said.message.performative for said in auction.transcript[2:]}
    assert replies == {"chea": "propose", "dear": "refuse"}
    await eventually(lambda: len(auction.agent.behaviours) == 1)


async def test_a_winner_that_fails_says_so(stage, auction):
    async with ContractNetInitiator(auction, stage.addresses, [{"cheap": Job(size=0)}], Price, PATIENCE_S) as net:
        await net.proposals()
        (results,) = await net.award([{"cheap": Job(size=0)}], Built, PATIENCE_S)
    assert isinstance(results["cheap"], Problem)
    assert auction.transcript[-1].message.performative == "failure"


async def test_the_silent_and_the_absent_are_left_out_at_the_deadline_and_a_late_bid_is_rejected(stage, auction):
    stage.builders["dear"].awake.clear()
    stage.addresses["absent"] = stage.jid("FrAg")
    async with ContractNetInitiator(auction, stage.addresses, [to_all(stage, Job(size=1))], Price, 3) as net:
        assert await net.proposals() == [{"cheap": Price(coins=2)}]
        stage.builders["dear"].awake.set()
        assert await eventually(lambda: stage.builders["dear"].rejections) == [[{"refused": "late"}]]
        assert await net.award([to_all(stage, Refusal(refused="called off"))], Built, PATIENCE_S) == [{}]
    assert auction.silent == {stage.jid("dear"), stage.jid("FrAg")}


async def test_two_auctions_under_one_conversation_id_keep_their_bids_apart(stage, auction):
    async def price(size):
        async with ContractNetInitiator(auction, stage.addresses, [{"dear": Job(size=size)}], Price, PATIENCE_S) as net:
            return (await net.proposals())[0]["dear"].coins

    assert await asyncio.gather(*map(price, range(1, 6))) == [3, 6, 9, 12, 15]


async def test_the_auction_in_the_docs_runs_as_written(stage):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "behaviours.md").read_text(), re.DOTALL)
    exec(code, example := {"__name__": "example"})
    builders = {name: await stage.client(name) for name in ("RatAg", "TrAg")}
    for rate, builder in zip((3, 2), builders.values(), strict=True):
        example["hire"](builder, rate)
    addresses = {name: str(builder.jid) for name, builder in builders.items()}
    assert await example["auction"](await stage.client(), addresses, example["Job"](size=4)) == "TrAg"
