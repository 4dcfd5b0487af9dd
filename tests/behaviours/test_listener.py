"""What a listener and a routine bear that a plain behaviour does not."""

import asyncio
import json
from datetime import datetime, timedelta

from behaviours import periodic
from behaviours.listener import MAILBOX
from behaviours.periodic import Routine
from ontology.acl import Performative
from tests.support.waiting import eventually


async def test_an_exception_is_answered_with_failure_and_the_behaviour_lives_on(stage):
    async def divide(acl):
        return Performative.INFORM, json.dumps([1 / json.loads(acl.content)[0]])

    asker, _ = await stage.client(), await stage.scripted("RatAg", divide)
    failure = await stage.send(asker, "RatAg", "[0]")
    assert failure.performative == "failure"
    assert "ZeroDivisionError" in failure.content
    assert (await stage.send(asker, "RatAg", "[2]")).content == "[0.5]"


async def test_a_full_mailbox_refuses(stage):
    asker = await stage.scripted("operator")
    stuck = await stage.scripted("RatAg", lambda _: asyncio.Event().wait(), at_once=1)
    await asker.script.say(stuck.jid, "[]", "request")
    await eventually(lambda: stuck.script.heard)
    for _ in range(MAILBOX):
        await asker.script.say(stuck.jid, "[]", "request")
    reply = await stage.send(asker, stuck, "[]")
    assert (reply.performative, stuck.script.mailbox_size()) == ("refuse", MAILBOX)
    assert "busy" in reply.content


async def test_a_routine_goes_on_after_an_exception_whatever_the_wall_clock_does_and_takes_no_mail(stage, monkeypatch):
    class Failing(Routine):
        runs = 0

        async def tick(self):
            self.runs += 1
            raise ValueError

    monkeypatch.setattr(periodic, "AFTER_FAILURE_S", 0.01)
    agent, routine = await stage.client("RatAg"), Failing(period=0.01)
    monkeypatch.setattr("spade.behaviour.now", lambda: datetime.now() - timedelta(hours=1))
    agent.add_behaviour(routine)
    await eventually(lambda: routine.runs > 2)
    assert (await stage.send(await stage.client(), agent, "[]")).performative == "not-understood"
