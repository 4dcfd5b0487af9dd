"""What all protocols share: a state machine that runs once, beside the agent's other behaviours."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Generic, Self, TypeVar

from spade.agent import Agent
from spade.behaviour import FSMBehaviour, State
from spade.message import Message

from behaviours.conversation import Conversation
from ontology.errors import NoReply

T = TypeVar("T")
Step = Callable[[], Awaitable[Any]]
"""A state's method. It returns the method of the next state, or None if it is final."""


class Protocol(FSMBehaviour, Generic[T]):
    """One party's side of one run of a protocol. Each state is a method.

    `async with` adds it to the conversation's agent, and ends it on leaving. In between, await its `result`.
    """

    def __init__(self, talk: Conversation) -> None:
        super().__init__()
        self.talk = talk
        self.result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._task: asyncio.Task[Any] | None = None

    def add_states(self, transitions: Mapping[Step, Sequence[Step]]) -> None:
        """Each state, with those that may follow it. The first is the initial one."""
        state = MethodState(self)
        for number, (step, following) in enumerate(transitions.items()):
            self.add_state(step.__name__, state, initial=number == 0)
            for other in following:
                self.add_transition(step.__name__, other.__name__)

    def finish(self, value: T) -> None:
        if not self.result.done():
            self.result.set_result(value)

    def on_error(self, error: Exception) -> Step | None:
        """The state to go to after an exception. By default there is none, and whoever awaits the result gets it."""
        if not self.result.done():
            self.result.set_exception(error)
        return None

    def match(self, message: Message) -> bool:
        """Nothing, unless a subclass awaits replies. Without a template, SPADE would deliver everything."""
        return False

    def kill(self, exit_code: Any = None) -> None:
        super().kill(exit_code)
        if not self.result.done():
            self.result.set_exception(NoReply(f"{self.agent.jid.bare} was stopped before the conversation ended"))

    async def on_start(self) -> None:
        self._task = asyncio.current_task()

    async def on_end(self) -> None:
        self.get_states().clear()  # they refer back to it, which would keep its messages in memory

    async def __aenter__(self) -> Self:
        if not self.talk.agent.is_alive():
            raise NoReply(f"{self.talk.agent.jid.bare} is not running; start it first")
        self.talk.agent.add_behaviour(self, self.template)
        return self

    async def __aexit__(self, *_: object) -> None:
        if not (self.result.cancel() or self.result.cancelled()):
            self.result.exception()  # or asyncio reports one that nobody awaited
        if not self.is_killed():
            self.kill()
            if self._task:
                self._task.cancel()


class MethodState(State):
    """Runs the method that is named as the protocol's current state. One serves for all, as each is slow to set up."""

    def __init__(self, protocol: Protocol[Any]) -> None:
        super().__init__()
        self.protocol = protocol

    def set_agent(self, agent: Agent) -> None:
        if self.agent is not agent:
            super().set_agent(agent)

    async def run(self) -> None:
        try:
            following = await getattr(self.protocol, self.protocol.current_state)()
        except Exception as error:  # SPADE would only print it, and end the behaviour
            following = self.protocol.on_error(error)
        self.set_next_state(following and following.__name__)

    async def on_start(self) -> None:
        """Nothing. With SPADE's default here, and in `on_end`, a state would refer to itself and stay in memory."""

    async def on_end(self) -> None:
        pass
