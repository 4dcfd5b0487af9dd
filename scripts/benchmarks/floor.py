"""The floor: a recorded conversation, said again by six agents that neither read nor compute anything."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from agents.common.society import FOUNDERS
from agents.login import login_as
from benchmarks.society import WAYMOOT, Society
from interfaces.traces import Message, Trace
from ontology.accounts import CORAG, OPERATOR, jid_of
from ontology.acl import PROTOCOLS, Acl, Performative
from ontology.errors import NoReply
from waymoot.home import Home
from xmpp.agent import AclAgent
from xmpp.behaviour import Listener
from xmpp.runner import run


class Recording:
    def __init__(self, trace: Trace) -> None:
        self.messages = trace.messages
        self._replies = {message.acl["in-reply-to"]: message for message in self.messages}
        self._bodies = {message.id: to_json(message.content, ensure_ascii=True).decode() for message in self.messages}

    def rounds(self) -> list[list[Message]]:
        """What CorAg sends: for the situation, for the ballots, and after the vote."""
        sent = [message for message in self.messages if message.sender == CORAG and message.receiver != OPERATOR]
        calls = [message for message in sent if message.performative == Performative.CFP]
        return [sent[:1], calls, sent[1 + len(calls) :]]

    def acl(self, message: Message, agent: AclAgent, to: Acl | None = None) -> Acl:
        """With a token of its own, and as its conversation-id the token that it had."""
        fields: dict[str, Any] = {name: value for name, value in message.acl.items() if name != "reply-with"}
        fields |= {"sender": str(agent.jid), "content": self._bodies[message.id]}
        fields |= {"receiver": to.sender if to else jid_of(message.receiver, agent.jid.domain)}
        fields |= {"conversation-id": message.acl["reply-with"], "in-reply-to": to and to.reply_with}
        return Acl.model_validate(fields)

    def reply(self, to: Acl, agent: AclAgent) -> Acl:
        return self.acl(self._replies[to.conversation_id], agent, to)


class Parrot(Listener):
    def __init__(self, recording: Recording, rounds: list[list[Message]]) -> None:
        super().__init__()
        self.recording, self.rounds = recording, rounds

    def wants(self, acl: Acl) -> bool:
        return True

    async def handle(self, acl: Acl) -> None:
        for messages in self.rounds:
            await asyncio.gather(*(self._say(self.recording.acl(message, self.agent)) for message in messages))
        if acl.performative in PROTOCOLS:
            self.agent.post(self.recording.reply(acl, self.agent))

    async def _say(self, acl: Acl) -> None:
        if acl.performative in PROTOCOLS:
            await self.agent.exchange(acl, 5)
        else:
            self.agent.post(acl)


@asynccontextmanager
async def floor(folder: Path, trace: Trace) -> AsyncIterator[Callable[[object], Awaitable[Acl]]]:
    """With a Prosody of its own. Gives the function that holds the conversation once."""
    society, recording = Society(folder), Recording(trace)
    (file := folder / "trace.json").write_text(trace.model_dump_json())
    with ExitStack() as stack:
        stack.enter_context(society.running(WAYMOOT, "server"))
        society.run("status", "server", "--wait", 60)
        for name in (*FOUNDERS[1:], CORAG):
            parrot = stack.enter_context(society.running(sys.executable, "-m", __name__, name, file))
        async with society.clients(1) as (client,):

            async def converse(_: object) -> Acl:
                return await client.exchange(recording.acl(recording.messages[0], client), 5)

            while parrot.poll() is None:
                with suppress(NoReply):
                    if (await converse(None)).performative == Performative.INFORM:
                        break
                await asyncio.sleep(2)
            yield converse


def _parrot(name: str, file: Path) -> AclAgent:
    agent, recording = AclAgent(login_as(name, Home.find())), Recording(Trace.model_validate_json(file.read_text()))
    agent.add_behaviour(Parrot(recording, recording.rounds() if name == CORAG else []))
    return agent


if __name__ == "__main__":
    run(lambda: _parrot(sys.argv[1], Path(sys.argv[2])))
