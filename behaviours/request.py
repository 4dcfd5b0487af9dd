"""fipa-request and fipa-query, for a batch of items at once.

initiator           responder
request    ---->
           <----    not-understood, or refuse
           <----    agree, while long work goes on
           <----    inform, or failure
"""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from time import monotonic
from typing import Any, TypeVar

from spade.message import Message

from behaviours.conversation import Conversation
from behaviours.initiator import Initiator
from behaviours.listener import Listener
from behaviours.protocol import Protocol, Step
from ontology.acl import Acl, Performative, bare
from ontology.content import Content, NotUnderstood, Problem, Refusal, decide_sound, parse
from ontology.errors import NoReply, Silence, WaymootError, report
from xmpp.messages import Undelivered, performative_of, read, reply_to
from xmpp.stanzas import TooLarge

T = TypeVar("T", bound=Content)
AGREE_S, SILENCE_S = 3, 12
"""How often a responder says that it is still at work, and how long its initiator waits without a word."""


class RequestInitiator(Initiator[list[T | Refusal | Problem]]):
    """Asks one agent. Its result has an outcome for each item, or is NoReply.

    For `lengthy` work it also gives up after SILENCE_S without an `agree`, since an agent that dies sends nothing.
    """

    def __init__(
        self,
        talk: Conversation,
        to: str,
        performative: Performative,
        items: Sequence[Content],
        kind: type[T],
        seconds: float,
        lengthy: bool = False,
    ) -> None:
        super().__init__(talk)
        self.to, self.performative, self.items, self.kind = to, performative, items, kind
        self.seconds, self.deadline = seconds, monotonic() + seconds
        self.silence = SILENCE_S if lengthy else seconds

    def setup(self) -> None:
        self.add_states({self.send_request: [self.await_reply], self.await_reply: [self.await_reply]})

    async def send_request(self) -> Step:
        self._next_word_by = min(self.deadline, monotonic() + self.silence)
        await self.send_by(self._next_word_by, self.question(self.to, self.performative, self.items, self.seconds))
        return self.await_reply

    async def await_reply(self) -> Step | None:
        reply = await self.receive_by(self._next_word_by)
        if reply is None:
            is_late = self._next_word_by == self.deadline
            why = f"did not answer within {self.seconds:g} s" if is_late else f"was silent for {self.silence:g} s"
            raise Silence(self._complaint(why))
        if isinstance(reply, Undelivered):
            raise NoReply(self._complaint(reply.reason))
        if performative_of(reply) == Performative.AGREE:
            self._next_word_by = min(self.deadline, monotonic() + self.silence)
            return self.await_reply
        self.finish(self.outcomes(reply, self.kind, len(self.items)))
        return None

    def _complaint(self, why: str) -> str:
        return f"{bare(self.to)} {why}; see `waymoot status`"


async def ask(
    talk: Conversation,
    to: str,
    performative: Performative,
    items: Sequence[Content],
    kind: type[T],
    seconds: float,
    lengthy: bool = False,
) -> list[T | Refusal | Problem]:
    """Run a RequestInitiator to its end."""
    async with RequestInitiator(talk, to, performative, items, kind, seconds, lengthy) as request:
        return await request.result


class RequestResponder(Listener):
    """Answers each message with an outcome for each of its items. A subclass names their `kind`, and decides."""

    kind: Any
    """The content class of the items, or a union of classes."""
    lengthy = False
    """Whether it may take minutes, and so says `agree` every AGREE_S until it is done."""

    @abstractmethod
    async def decide(self, talk: Conversation, items: list[Any]) -> Sequence[Content]:
        """An outcome for each item: a result, a Refusal or a Problem. It sees only items that are well formed."""

    async def on_answered(self, talk: Conversation) -> None:
        """Called once the reply has gone, with the whole transcript."""

    def kind_of(self, acl: Acl) -> Any:
        return self.kind

    async def handle(self, message: Message) -> None:
        async with Response(self, message) as response:
            await response.result
        try:
            await self.on_answered(response.talk)
        except WaymootError as error:  # the reply stands
            report(error)


class Response(Protocol[None]):
    """A responder's side of one exchange. It runs beside the responder, which is then free for the next message."""

    def __init__(self, responder: RequestResponder, message: Message) -> None:
        self.responder, self.message, self.acl = responder, message, read(message)
        super().__init__(Conversation.opened_by(responder.agent, self.acl))
        self.outcomes: Sequence[Content] = []
        self._deciding: asyncio.Task[list[Content]] | None = None

    def setup(self) -> None:
        self.add_states(
            {
                self.read_items: [self.not_understood, self.refuse, self.await_decision, self.failure],
                self.await_decision: [self.agree, self.refuse, self.inform_or_propose, self.failure],
                self.agree: [self.await_decision, self.failure],
                self.inform_or_propose: [self.failure],
                self.refuse: [self.failure],
                self.not_understood: [],
                self.failure: [],
            }
        )

    async def read_items(self) -> Step:
        try:
            items = parse(self.acl.content, self.responder.kind_of(self.acl))
        except NotUnderstood as error:
            self.talk.note(self.acl, [Problem(error="(unreadable)")])
            self.outcomes = [Problem(error=str(error))]
            return self.not_understood
        self.talk.note(self.acl, items)
        if self.acl.performative == Performative.REQUEST and self.acl.is_overdue():
            self.outcomes = [Problem(error="nothing was done, as its reply-by had passed")] * len(items)
            return self.refuse
        self._items = items
        return self.await_decision

    async def await_decision(self) -> Step:
        if self.responder.lengthy:
            self._deciding = self._deciding or self.agent.submit(self._decide())
            if not (await asyncio.wait([self._deciding], timeout=AGREE_S))[0]:
                return self.agree
        self.outcomes = await (self._deciding or self._decide())
        is_all_no = all(isinstance(outcome, Problem | Refusal) for outcome in self.outcomes)
        return self.refuse if is_all_no else self.inform_or_propose

    async def agree(self) -> Step:
        await self.send(reply_to(self.message, Performative.AGREE, [Content()]))
        return self.await_decision

    async def inform_or_propose(self) -> None:
        await self._reply(Performative.PROPOSE if self.acl.performative == Performative.CFP else Performative.INFORM)

    async def refuse(self) -> None:
        await self._reply(Performative.REFUSE)

    async def not_understood(self) -> None:
        await self._reply(Performative.NOT_UNDERSTOOD)

    async def failure(self) -> None:
        await self._reply(Performative.FAILURE)

    def on_error(self, error: Exception) -> Step | None:
        if self.current_state in (self.not_understood.__name__, self.failure.__name__):
            return super().on_error(error)
        self.outcomes = [Problem(error=report(error))]
        return self.failure

    async def _decide(self) -> list[Content]:
        return await decide_sound(self._items, lambda sound: self.responder.decide(self.talk, sound))

    async def _reply(self, performative: Performative) -> None:
        reply = self.talk.reply(self.message, performative, self.outcomes)
        try:
            await self.send(reply)
        except TooLarge:
            self.talk.transcript.pop()  # a failure takes its place
            raise
        self.finish(None)
