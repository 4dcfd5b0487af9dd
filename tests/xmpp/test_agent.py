"""Each of SPADE's traps, against a real Prosody."""

import asyncio
import subprocess
from dataclasses import replace

import pytest
from spade.behaviour import OneShotBehaviour
from spade.message import Message

from ontology.acl import Performative
from ontology.content import Problem, dump
from ontology.errors import NoReply, NotReady, WaymootError
from tests.support.waiting import eventually
from xmpp import certificates
from xmpp.agent import AclAgent


async def echo(acl):
    return Performative.INFORM, acl.content


async def test_a_reply_comes_from_the_full_jid_of_the_account_asked(stage):
    asker, answerer = await stage.client(), await stage.scripted("RatAg", echo)
    reply = await stage.send(asker, "RatAg", "[1]")
    assert (reply.content, reply.sender) == ("[1]", str(answerer.jid))
    assert not answerer.traces.len()


async def test_a_plain_spade_message_between_agents_of_one_process_crosses_the_server(stage):
    sender, receiver = await stage.client(), await stage.scripted("RatAg")

    class Forge(OneShotBehaviour):
        async def run(self):
            metadata = {"performative": "inform", "sender": stage.jid("CorAg")}
            await self.send(Message(to=receiver.jid, sender=stage.jid("CorAg"), body="[]", metadata=metadata))

    sender.add_behaviour(Forge())
    (heard,) = await eventually(lambda: receiver.script.heard)
    assert heard.sender == str(sender.jid)


async def test_a_reply_from_another_account_is_not_taken(stage):
    asker, forger = await stage.client(), await stage.scripted("TrAg")

    async def forged_first(acl):
        await forger.script.say(acl.sender, "forged", in_reply_to=acl.reply_with)
        await forger.client["xep_0199"].ping()
        return Performative.INFORM, "[1]"

    await stage.scripted("RatAg", forged_first)
    assert (await stage.send(asker, "RatAg", "[]")).content == "[1]"


async def test_a_certificate_from_another_authority_is_refused(stage, tmp_path):
    certificates.issue(tmp_path / "other", "society.test")
    with pytest.raises(WaymootError, match="has no certificate"):
        await AclAgent(replace(stage.society.login(), ca_file=tmp_path / "other" / "ca.crt")).start()


async def test_a_certificate_for_another_domain_is_refused(stage):
    login = stage.society.login()
    stage.society.process.kill()
    stage.society.process.wait()
    certificates.issue(stage.home.certificates, "elsewhere.test")
    prosody = subprocess.Popen(["prosody", "-F", "--config", stage.home.folder / "prosody" / "prosody.cfg.lua"])

    async def refusal():
        with pytest.raises(WaymootError) as error:
            await AclAgent(login).start()
        return None if isinstance(error.value, NotReady) else str(error.value)

    try:
        assert "has no certificate" in await eventually(refusal)
    finally:
        prosody.kill()
        prosody.wait()


@pytest.mark.parametrize("change", [{"password": "wrong"}, {"jid": "intruder@society.test"}])
async def test_nobody_gets_in_without_an_account_even_by_registering(stage, change):
    with pytest.raises(WaymootError, match="did not let"):
        await AclAgent(replace(stage.society.login(), **change)).start(auto_register=True)


async def test_starting_without_a_server_says_what_to_do(stage):
    login = stage.society.login()
    stage.society.process.kill()
    stage.society.process.wait()
    with pytest.raises(NotReady, match="waymoot up"):
        await AclAgent(login).start()


async def test_agents_know_when_the_server_is_gone_and_come_back_with_it(stage):
    asker, answerer = await stage.client(), await stage.scripted("RatAg")
    unanswered = asyncio.create_task(stage.send(asker, "RatAg", "[]"))
    await eventually(lambda: answerer.script.heard)
    stage.society.process.kill()
    with pytest.raises(NoReply, match="server went away"):
        await unanswered
    stage.society.process.wait()
    answerer.script.answer = echo
    with stage.society.serve():
        await eventually(answerer.online.is_set)
        assert (await stage.send(asker, answerer, "[2]")).content == "[2]"


async def test_a_message_to_an_absent_agent_bounces(stage):
    with pytest.raises(NoReply, match="is not running"):
        await stage.send(await stage.client(), "RatAg", "[]")


async def test_control_characters_and_megabytes_of_quotes_arrive_whole(stage):
    asker, _ = await stage.client(), await stage.scripted("RatAg", echo)
    content = dump([Problem(error='\x00\x1b\ufffe<&>"é' * 100_000)])
    assert (await stage.send(asker, "RatAg", content)).content == content


async def test_a_message_leaves_at_once_without_waiting_for_the_event_loop(stage):
    sender, receiver = await stage.scripted("operator"), await stage.scripted("RatAg")
    await sender.script.say(receiver.jid, "[3]")
    sender.client.abort()
    assert (await eventually(lambda: receiver.script.heard))[0].content == "[3]"


async def test_a_chat_message_is_not_understood(stage):
    human, _ = await stage.scripted("operator"), await stage.client("RatAg")
    human.client.send_message(stage.jid("RatAg"), "hello?", mtype="chat")
    (reply,) = await eventually(lambda: human.script.heard)
    assert reply.performative == "not-understood"
    assert "performative" in reply.content


async def test_stopping_ends_every_task_even_in_the_middle_of_a_message(stage):
    asker = await stage.scripted("operator")
    before = asyncio.all_tasks()
    stuck = await stage.scripted("RatAg", lambda _: asyncio.Event().wait(), announce=True)
    await asker.script.say(stuck.jid, "[]", "request")
    await eventually(lambda: stuck.script.heard)
    await asyncio.wait_for(stuck.stop(), 30)
    assert not [task for task in asyncio.all_tasks() - before if not task.done()]
    assert not stuck.behaviours


async def test_a_presence_subscription_is_not_approved(stage):
    snoop, watched = await stage.client(), await stage.scripted("RatAg", echo)
    asked = asyncio.Event()
    watched.client.add_event_handler("presence_subscribe", lambda _: asked.set())
    snoop.presence.subscribe(stage.jid("RatAg"))
    await asked.wait()
    await watched.client["xep_0199"].ping()
    roster = await snoop.client.get_roster()
    assert roster["roster"]["items"][stage.jid("RatAg")]["subscription"] == "none"


async def test_a_behaviour_can_stop_its_own_agent(stage):
    stopped = asyncio.Event()

    class Leave(OneShotBehaviour):
        async def run(self):
            await self.agent.stop()
            stopped.set()

    (agent := await stage.client()).add_behaviour(Leave())
    await asyncio.wait_for(stopped.wait(), 30)
    with pytest.raises(NoReply, match="is not running; start it"):
        await agent.roll()
