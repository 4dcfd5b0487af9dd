"""The responder's side of fipa-propose.

initiator           responder
propose    ---->
           <----    accept-proposal, or reject-proposal
"""

from abc import abstractmethod
from typing import Any

from spade.message import Message

from behaviours.conversation import Conversation
from behaviours.listener import Listener
from ontology.acl import Performative
from ontology.content import Content, Problem, parse
from ontology.errors import report
from xmpp.messages import read


class ProposeResponder(Listener):
    """Its template takes `propose`, with a body of one item."""

    kind: Any

    @abstractmethod
    async def judge(self, talk: Conversation, proposal: Any) -> tuple[bool, Content]:
        """Whether to accept, and what to say with that."""

    async def handle(self, message: Message) -> None:
        talk = Conversation.opened_by(self.agent, acl := read(message))
        talk.note(acl, items := parse(acl.content, self.kind))
        try:
            accepts, reply = (False, items[0]) if isinstance(items[0], Problem) else await self.judge(talk, items[0])
        except Exception as error:
            accepts, reply = False, Problem(error=report(error))
        verdict = Performative.ACCEPT_PROPOSAL if accepts else Performative.REJECT_PROPOSAL
        await self.send(talk.reply(message, verdict, [reply]))
