"""A request responder that serves only accounts of certain roles, and holds persons to their limits."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

from spade.message import Message

from agents.common.member import Member
from agents.common.rate_limiter import RateLimiter
from behaviours.conversation import Conversation
from behaviours.request import RequestResponder
from ontology.accounts import BYTES_AS_ONE, PERSONS_BURST, PERSONS_BYTES, PERSONS_RATE, Account, Role
from ontology.content import MAX_ITEMS, Content, Problem, decide_sound


def forbidden(roles: Collection[Role]) -> Problem:
    return Problem(error=f"this needs an account with the role {' or '.join(sorted(roles))}", cause="forbidden")


class Service(RequestResponder):
    agent: Member
    roles: Collection[Role]
    is_logged = False
    """Whether its conversations go in the message log."""

    def __init__(self) -> None:
        super().__init__()
        self._limiter = RateLimiter(PERSONS_RATE, PERSONS_BURST)

    @abstractmethod
    async def serve(self, talk: Conversation, sender: Account, items: list[Any]) -> Sequence[Content]:
        """An outcome for each item. It sees only those that passed `vet`."""

    def vet(self, sender: Account, item: Any) -> Problem | None:
        """Why this sender may not ask this, if so."""
        return None

    async def decide(self, talk: Conversation, items: list[Any]) -> Sequence[Content]:
        sender = self.agent.speaker(talk.opening.sender, talk.opening.x_on_behalf_of)
        if sender is None or sender.role not in self.roles:
            return [forbidden(self.roles)] * len(items)
        vetted = [self.vet(sender, item) or item for item in items]
        return await decide_sound(vetted, lambda sound: self.serve(talk, sender, sound))

    async def on_answered(self, talk: Conversation) -> None:
        if self.is_logged:
            await self.agent.write_log(talk)

    def turn_away(self, message: Message) -> Problem | None:
        """A person's excess is refused before it is read, and takes no room in the mailbox or the log."""
        sender, body = (
            self.agent.speaker(str(message.sender), message.get_metadata("x-on-behalf-of")),
            message.body or "",
        )
        if sender and sender.role == Role.PERSON and Role.PERSON in self.roles:
            if len(body) > PERSONS_BYTES:
                return Problem(error=f"a person's message has at most {PERSONS_BYTES >> 20} MiB", cause="invalid")
            items = min(max(body.count("{"), len(body) / BYTES_AS_ONE, 1), MAX_ITEMS)  # without parsing it
            if not self._limiter.allows(sender.jid, items):
                return Problem(error=f"this account asks more than {PERSONS_RATE} times a second", cause="too much")
        return super().turn_away(message)
