"""One conversation, as one of its parties sees it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

from spade.agent import Agent
from spade.message import Message

from ontology.acl import Acl, Performative, Said, new_conversation
from ontology.content import Content, Problem
from xmpp.messages import read, reply_to


class Conversation:
    """The messages under one conversation-id, which may span several protocols, with a transcript for a log."""

    def __init__(
        self, agent: Agent, ontology: str, conversation_id: str | None = None, on_behalf_of: str | None = None
    ) -> None:
        self.agent = agent
        self.ontology = ontology
        self.id = conversation_id or new_conversation()
        self.on_behalf_of = on_behalf_of
        self.transcript: list[Said] = []
        self.decisions: list[Content] = []
        """What this party decided, for the log."""
        self.answered: set[str] = set()
        self.silent: set[str] = set()
        """The JIDs that answered a call for proposals, and those that let a contract net's deadline pass."""

    @classmethod
    def opened_by(cls, agent: Agent, acl: Acl) -> Self:
        return cls(agent, acl.ontology, acl.conversation_id)

    def under(self, ontology: str) -> Self:
        """The same conversation, for messages in another ontology."""
        other = copy(self)
        other.ontology = ontology
        return other

    def continuing(self, conversation_id: str, item: Content) -> Self:
        """A new part of another conversation, begun by one item of this one's opening."""
        other = type(self)(self.agent, self.ontology, conversation_id)
        other.adopt([replace(self.transcript[0], items=[item])])
        return other

    @property
    def opening(self) -> Acl:
        """The first message."""
        return self.transcript[0].message

    def note(self, acl: Acl, items: Sequence[Content]) -> None:
        self.transcript.append(Said(datetime.now(UTC), acl, items))

    def restate(self, items: Sequence[Content]) -> None:
        """Put the opening's well-formed items into the transcript as they were understood."""
        understood, opening = iter(items), self.transcript[0]
        whole = [each if isinstance(each, Problem) else next(understood) for each in opening.items]
        self.transcript[0] = replace(opening, items=whole)

    def adopt(self, transcript: Sequence[Said]) -> None:
        """Make the messages of another exchange part of this one's transcript."""
        own = {"conversation_id": self.id}
        self.transcript.extend(replace(said, message=said.message.model_copy(update=own)) for said in transcript)

    def include(self, message: Message, items: Sequence[Content]) -> Message:
        """Make a message that is about to be sent part of this conversation."""
        message.sender = self.agent.jid
        message.set_metadata("ontology", str(self.ontology))
        message.set_metadata("conversation-id", self.id)
        self.note(read(message), items)
        return message

    def reply(self, to: Message, performative: Performative, items: Sequence[Content]) -> Message:
        return self.include(reply_to(to, performative, items), items)
