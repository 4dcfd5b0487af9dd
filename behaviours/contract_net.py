"""The calling side of fipa-contract-net, for a batch of tasks at once."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from behaviours.conversation import Conversation
from behaviours.responder import Logger
from ontology.acl import Acl, Performative
from ontology.content import Content, Problem, Refusal, parse
from xmpp.behaviour import Listener

T = TypeVar("T", bound=Content)
Round = Sequence[Mapping[str, Content]]
"""For each task of the batch, what each participant is told about it."""


class ContractNet:
    """Participants go by name. Each gets one message a round, with its share of the batch."""

    def __init__(self, talk: Conversation, addresses: Mapping[str, str]) -> None:
        self.talk = talk
        self.addresses = addresses

    async def call(self, calls: Round, bid: type[T], seconds: float) -> list[dict[str, T | Refusal | Problem]]:
        """Each task's bids, once all have answered or bounced, or at the deadline."""
        return await self._round(calls, Performative.CFP, bid, seconds)

    async def award(self, verdicts: Round, result: type[T], seconds: float) -> list[dict[str, T | Refusal | Problem]]:
        """Reject whoever has nothing but Refusals coming, accept the rest, and gather their results."""
        losers = set()
        for name, share in _shares(verdicts).items():
            if all(isinstance(verdict, Refusal) for verdict in share):
                self.talk.reply(self.talk.replies[self.addresses[name]], Performative.REJECT_PROPOSAL, share)
                losers.add(name)
        accepted = [{name: verdict for name, verdict in task.items() if name not in losers} for task in verdicts]
        return await self._round(accepted, Performative.ACCEPT_PROPOSAL, result, seconds)

    async def _round(
        self, tasks: Round, performative: Performative, kind: type[T], seconds: float
    ) -> list[dict[str, T | Refusal | Problem]]:
        shares = {self.addresses[name]: share for name, share in _shares(tasks).items()}
        replies = await self.talk.ask_each(shares, performative, kind, seconds)
        outcomes = {name: iter(replies[jid]) for name, jid in self.addresses.items() if jid in replies}
        return [{name: next(outcomes[name]) for name in task if name in outcomes} for task in tasks]


def _shares(tasks: Round) -> dict[str, list[Content]]:
    shares: dict[str, list[Content]] = {}
    for task in tasks:
        for name, item in task.items():
            shares.setdefault(name, []).append(item)
    return shares


class Latecomers(Listener):
    """Rejects a participant's proposal that no call is waiting for any more."""

    def __init__(self, bid: type[Content], takes_part: Callable[[str], bool], log: Logger) -> None:
        super().__init__(at_once=1)
        self.bid = bid
        self.takes_part = takes_part
        self.log = log

    def wants(self, acl: Acl) -> bool:
        return acl.performative == Performative.PROPOSE and self.takes_part(acl.sender)

    async def handle(self, acl: Acl) -> None:
        talk = Conversation(self.agent, acl.ontology, acl.conversation_id)
        bids = parse(acl.content, self.bid | Refusal)
        talk.note(acl, bids)
        talk.reply(acl, Performative.REJECT_PROPOSAL, [Refusal(refused="late")] * len(bids))
        await self.log(talk)
