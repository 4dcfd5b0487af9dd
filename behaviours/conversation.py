"""One conversation, as one of its parties holds it."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from ontology.acl import PROTOCOLS, Acl, Performative, Said, new_conversation
from ontology.content import Content, Problem, Refusal, dump, parse_outcomes
from ontology.errors import NoReply
from xmpp.agent import AclAgent

T = TypeVar("T", bound=Content)
AGREE_S, SILENCE_S = 3, 12
"""How often a lengthy service says that it is still at work, and how long its caller bears hearing nothing."""


class Conversation:
    """Sends under one conversation-id, and keeps a transcript of all that it sent and received."""

    def __init__(
        self, agent: AclAgent, ontology: str, conversation_id: str | None = None, behalf: str | None = None
    ) -> None:
        self.agent = agent
        self.behalf = behalf
        self.ontology = ontology
        self.id = conversation_id or new_conversation()
        self.transcript: list[Said] = []
        self.minutes: list[Content] = []
        """What this party decided, for the log."""
        self.replies: dict[str, Acl] = {}
        """The reply from each JID that was called on to propose."""
        self.silent: set[str] = set()
        """Those of several that were asked at once, and did not reply."""

    def note(self, acl: Acl, items: Sequence[Content]) -> None:
        self.transcript.append(Said(datetime.now(UTC), acl, items))

    def reply(self, to: Acl, performative: Performative, items: Sequence[Content]) -> None:
        acl = to.reply(performative, items).model_copy(update={"sender": str(self.agent.jid)})  # which replica
        self.agent.post(acl)
        self.note(acl, items)

    async def ask(
        self,
        to: str,
        performative: Performative,
        items: Sequence[Content],
        kind: type[T],
        seconds: float,
        lengthy: bool = False,
    ) -> list[T | Refusal | Problem]:
        """An outcome for each item. Raises NoReply on a bounce, at the deadline, or if lengthy work falls silent."""
        acl = Acl(
            sender=str(self.agent.jid),
            receiver=to,
            performative=performative,
            content=dump(items),
            ontology=self.ontology,
            protocol=PROTOCOLS[performative],
            conversation_id=self.id,
            in_reply_to=self.replies[to].reply_with if performative == Performative.ACCEPT_PROPOSAL else None,
            reply_by=datetime.now(UTC) + timedelta(seconds=seconds),
            x_on_behalf_of=self.behalf,
        )
        self.note(acl, items)
        reply = await self.agent.exchange(acl, seconds, SILENCE_S if lengthy else None)
        # Whatever the reply calls its conversation, it belongs to this one.
        reply = reply.model_copy(update={"conversation_id": self.id, "protocol": acl.protocol})
        if performative == Performative.CFP:
            self.replies[to] = reply
        outcomes = parse_outcomes(reply.content, kind, len(items))
        self.note(reply, outcomes)
        return outcomes

    async def ask_each(
        self, items: Mapping[str, Sequence[Content]], performative: Performative, kind: type[T], seconds: float
    ) -> dict[str, list[T | Refusal | Problem]]:
        """Ask several agents at once, each its own items. Those that do not reply are left out."""
        outcomes = {}

        async def ask(to: str) -> None:
            try:
                outcomes[to] = await self.ask(to, performative, items[to], kind, seconds)
            except NoReply:
                self.silent.add(to)

        await asyncio.gather(*map(ask, items))
        return outcomes
