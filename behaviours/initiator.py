"""The asking side of any protocol: sending questions, and knowing their replies."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Any, TypeVar

from spade.agent import Agent
from spade.message import Message
from spade.template import Template

from behaviours.conversation import Conversation
from behaviours.protocol import Protocol
from ontology.acl import PROTOCOLS, Performative
from ontology.content import Content, parse_outcomes
from xmpp.messages import compose, is_cut_off, read
from xmpp.patches import DirectMailbox

T = TypeVar("T")


class Replies(Template):
    """Matches the replies to some questions, each from the account that was asked.

    A reply names its question by `in-reply-to`. One from SPADE's `make_reply` repeats the question's `reply-with`
    instead, and one with neither is known by its thread.
    """

    def __init__(self) -> None:
        super().__init__(thread=secrets.token_hex(8))
        self.questions: dict[str | None, Message] = {}
        """Those that are still unanswered, by their `reply-with`."""

    def match(self, message: Message) -> bool:
        return bool(self.questions and (is_cut_off(message) or self.token_of(message)))

    def token_of(self, reply: Message) -> str | None:
        """The `reply-with` of the open question that a message answers."""
        in_reply_to = reply.get_metadata("in-reply-to")
        tokens = [token for token in (in_reply_to, reply.get_metadata("reply-with")) if token in self.questions]
        if not (tokens or in_reply_to) and reply.thread == self.thread:
            tokens = list(self.questions)
        for token in tokens:
            question = self.questions[token]
            # A question to the agent's own account comes back to it, and is no reply.
            if reply.sender.bare == question.to.bare and reply.sender != question.sender:
                return token
        return None


class Initiator(Protocol[T], DirectMailbox):
    """Each run has a thread of its own."""

    protocol: str | None = None
    """Its name in messages. By default, that of FIPA's protocol for each performative."""

    def __init__(self, talk: Conversation) -> None:
        super().__init__(talk)
        self.replies = Replies()
        self.set_template(self.replies)

    def match(self, message: Message) -> bool:
        return self.template.match(message)

    def question(
        self,
        to: str,
        performative: Performative,
        items: Sequence[Content],
        seconds: float,
        after: Message | None = None,
    ) -> Message:
        """A message whose reply is awaited from now on. `after` is the message that it answers, if any."""
        message = compose(
            to,
            performative,
            items,
            self.replies.thread,
            protocol=self.protocol or PROTOCOLS[performative],
            in_reply_to=after and after.get_metadata("reply-with"),
            reply_by=f"{datetime.now(UTC) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S.%fZ}",
            x_on_behalf_of=self.talk.on_behalf_of,
        )
        self.replies.questions[message.get_metadata("reply-with")] = message
        return self.talk.include(message, items)

    async def send_by(self, deadline: float, *messages: Message) -> None:
        """Send, unless the server is away until the deadline."""
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline - monotonic()):
                for message in messages:
                    await self.send(message)

    async def receive_by(self, deadline: float) -> Message | None:
        """The next reply to a question that is still unanswered; None at the deadline."""
        while message := await self.receive(timeout=max(deadline - monotonic(), 0)):
            if self.replies.match(message):
                return message
        return None

    def outcomes(self, reply: Message, kind: Any, count: int) -> list[Any]:
        """Read a reply to `count` items, whose question is then answered. Each is a `kind`, a Refusal or a Problem.

        Raises NotUnderstood if its parameters are not FIPA's.
        """
        question = self.replies.questions.pop(token := self.replies.token_of(reply))
        acl = read(reply)
        outcomes = parse_outcomes(acl.content, kind, count)
        # Whatever else the reply says of itself, it belongs to this conversation, and answers that question.
        meant = {"conversation_id": self.talk.id, "protocol": question.get_metadata("protocol"), "in_reply_to": token}
        copied = {"reply_with": None, "reply_by": None} if acl.reply_with == token else {}
        self.talk.note(acl.model_copy(update=meant | copied | {"x_on_behalf_of": None}), outcomes)
        return outcomes


def is_awaited(agent: Agent, message: Message) -> bool:
    """Whether a message is a reply that one of the agent's initiators is waiting for."""
    return any(isinstance(behaviour, Initiator) and behaviour.match(message) for behaviour in agent.behaviours)
