"""The floor: a recorded conversation, said again by six agents that neither read nor compute anything."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from pydantic_core import to_json
from spade.behaviour import CyclicBehaviour
from spade.message import Message

from agents.common.built_in import BUILT_IN_AGENTS
from agents.login import login_as
from benchmarks.society import WAYMOOT, Society
from interfaces.traces import Message as Logged
from interfaces.traces import Trace
from ontology.accounts import CORAG, OPERATOR, jid_of
from ontology.acl import PROTOCOLS, Performative
from ontology.errors import NoReply
from waymoot.home import Home
from xmpp.agent import AclAgent
from xmpp.messages import Undelivered, expects_reply
from xmpp.runner import run


class Recording:
    def __init__(self, trace: Trace) -> None:
        self.messages = trace.messages
        self._replies = {message.acl["in-reply-to"]: message for message in self.messages}
        self._bodies = {message.id: to_json(message.content, ensure_ascii=True).decode() for message in self.messages}

    def rounds(self) -> list[list[Logged]]:
        """What CorAg sends: for the situation, for the ballots, and after the vote."""
        sent = [message for message in self.messages if message.sender == CORAG and message.receiver != OPERATOR]
        calls = [message for message in sent if message.performative == Performative.CFP]
        return [sent[:1], calls, sent[1 + len(calls) :]]

    def replay(self, logged: Logged, to: str) -> Message:
        """A logged message. Its thread is the `reply-with` that it had, by which the receiver finds the reply."""
        metadata = {name: value for name, value in logged.acl.items() if value and name not in ("sender", "receiver")}
        return Message(to=to, body=self._bodies[logged.id], thread=logged.acl["reply-with"], metadata=metadata)

    def reply(self, to: Message) -> Message:
        return self.replay(self._replies[to.thread], str(to.sender))


class Replayer(CyclicBehaviour):
    """Answers each question with its recorded reply, after holding these rounds. It takes one at a time."""

    def __init__(self, recording: Recording, rounds: list[list[Logged]]) -> None:
        super().__init__()
        self.recording, self.rounds = recording, rounds

    async def run(self) -> None:
        message = await self.receive(timeout=60)
        if message and expects_reply(message) and all([await self.hold(messages) for messages in self.rounds]):
            await self.send(self.recording.reply(message))

    async def hold(self, messages: list[Logged]) -> bool:
        """Send a round, and say whether all its replies came."""
        for logged in messages:
            await self.send(self.recording.replay(logged, jid_of(logged.receiver, self.agent.jid.domain)))
        replies = [await self.receive(timeout=5) for logged in messages if logged.performative in PROTOCOLS]
        return all(reply and not isinstance(reply, Undelivered) for reply in replies)


class Opener(Replayer):
    """The client's side. The benchmark calls `hold` itself."""

    async def run(self) -> None:
        await asyncio.sleep(60)


@asynccontextmanager
async def floor(folder: Path, trace: Trace) -> AsyncIterator[Callable[[object], Awaitable[None]]]:
    """With a Prosody of its own. Gives the function that holds the conversation once."""
    society, recording = Society(folder), Recording(trace)
    (file := folder / "trace.json").write_text(trace.model_dump_json())
    with ExitStack() as stack:
        stack.enter_context(society.running(WAYMOOT, "server"))
        society.run("status", "server", "--wait", 60)
        for name in (*BUILT_IN_AGENTS[1:], CORAG):
            coordinator = stack.enter_context(society.running(sys.executable, "-m", __name__, name, file))
        async with society.clients(1) as (client,):
            client.add_behaviour(opener := Opener(recording, []))

            async def converse(_: object) -> None:
                if not await opener.hold(recording.messages[:1]):
                    raise NoReply("the floor's agents did not answer")

            while coordinator.poll() is None and not await opener.hold(recording.messages[:1]):
                await asyncio.sleep(2)
            yield converse


def _replayer(name: str, file: Path) -> AclAgent:
    agent, recording = AclAgent(login_as(name, Home.find())), Recording(Trace.model_validate_json(file.read_text()))
    agent.add_behaviour(Replayer(recording, recording.rounds() if name == CORAG else []))
    return agent


if __name__ == "__main__":
    run(lambda: _replayer(sys.argv[1], Path(sys.argv[2])))
