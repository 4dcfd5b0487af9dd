"""Putting an item to each of several agents at once. A protocol of many rounds does so in each of its states."""

from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import TypeVar

from behaviours.initiator import Initiator
from ontology.acl import Performative
from ontology.content import Content, NotUnderstood
from xmpp.messages import Undelivered, is_cut_off, performative_of

T = TypeVar("T")


class Canvasser(Initiator[T]):
    async def canvass(
        self, performative: Performative, items: Mapping[str, Content], kind: type[Content], seconds: float
    ) -> dict[str, Content]:
        """Send each JID its item, and give each one's outcome. One that is silent for that long is left out."""
        deadline, outcomes = monotonic() + seconds, dict[str, Content]()
        questions = {jid: self.question(jid, performative, [item], seconds) for jid, item in items.items()}
        asked = {question.get_metadata("reply-with"): jid for jid, question in questions.items()}
        await self.send_by(deadline, *questions.values())
        while self.replies.questions and (reply := await self.receive_by(deadline)) and not is_cut_off(reply):
            token = self.replies.token_of(reply)
            if isinstance(reply, Undelivered):
                del self.replies.questions[token]
            elif performative_of(reply) != Performative.AGREE:
                with suppress(NotUnderstood):
                    (outcomes[asked[token]],) = self.outcomes(reply, kind, 1)
        self.replies.questions.clear()
        return outcomes
