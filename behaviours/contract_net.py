"""fipa-contract-net, for a batch of tasks at once.

initiator                     each participant
cfp                  ---->
                     <----    propose, or refuse
reject-proposal      ---->
or accept-proposal   ---->
                     <----    inform, or failure
"""

import asyncio
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from time import monotonic
from typing import Any, TypeVar

from spade.message import Message

from behaviours.conversation import Conversation
from behaviours.initiator import Initiator, is_awaited
from behaviours.listener import Listener
from behaviours.protocol import Step
from behaviours.request import RequestResponder
from ontology.acl import Acl, Performative
from ontology.content import Content, NotUnderstood, Problem, Refusal, parse
from xmpp.messages import Undelivered, is_cut_off, performative_of, read

T = TypeVar("T", bound=Content)
Tasks = Sequence[Mapping[str, Content]]
"""For each task of the batch, what each participant is told about it."""
Outcomes = list[dict[str, T | Refusal | Problem]]
"""For each task, what each participant said. One that was silent is left out."""


class ContractNetInitiator(Initiator[Outcomes[Any]]):
    """Calls for proposals, lets its owner judge them, and collects the winners' results.

        async with ContractNetInitiator(talk, {"ana": "ana@host"}, [{"ana": Job()}], Price, seconds=2) as net:
            (prices,) = await net.proposals()
            (reports,) = await net.award([{"ana": Order()}], Report, seconds=2)

    Participants go by name. Each gets one message a round, with its share of the tasks.
    """

    def __init__(
        self, talk: Conversation, participants: Mapping[str, str], calls: Tasks, proposal: type[Content], seconds: float
    ) -> None:
        super().__init__(talk)
        self.participants = participants
        self._proposed: asyncio.Future[Outcomes[Any]] = asyncio.get_running_loop().create_future()
        self._judged = asyncio.Event()
        self._round = Round(calls, proposal, seconds)
        self._proposals: dict[str, Message] = {}

    async def proposals(self) -> Outcomes[Any]:
        """Once all have answered or bounced, or at the deadline."""
        await asyncio.wait([self._proposed, self.result], return_when=asyncio.FIRST_COMPLETED)
        return (self._proposed if self._proposed.done() else self.result).result()

    async def award(self, verdicts: Tasks, result: type[T], seconds: float) -> Outcomes[T]:
        """Reject whoever gets nothing but Refusals, accept the rest, and give their results."""
        self._round = Round(verdicts, result, seconds)
        self._judged.set()
        return await self.result

    def setup(self) -> None:
        self.add_states(
            {
                self.send_cfps: [self.await_proposals],
                self.await_proposals: [self.await_proposals, self.evaluate],
                self.evaluate: [self.accept_and_reject],
                self.accept_and_reject: [self.await_results],
                self.await_results: [self.await_results],
            }
        )

    async def send_cfps(self) -> Step:
        calls = [self._question(name, Performative.CFP) for name in self._round.shares]
        await self.send_by(self._round.deadline, *calls)
        return self.await_proposals

    async def await_proposals(self) -> Step:
        return self.await_proposals if await self._take_reply() else self.evaluate

    async def evaluate(self) -> Step:
        self._proposals = self._round.replies
        self.talk.answered |= {self.participants[name] for name in self._proposals}
        self._proposed.set_result(self._close_round())
        await self._judged.wait()
        return self.accept_and_reject

    async def accept_and_reject(self) -> Step:
        messages = []
        for name, share in list(self._round.shares.items()):
            if all(isinstance(verdict, Refusal) for verdict in share):
                del self._round.shares[name]
                if name in self._proposals:
                    messages.append(self.talk.reply(self._proposals[name], Performative.REJECT_PROPOSAL, share))
        messages += [self._question(name, Performative.ACCEPT_PROPOSAL) for name in self._round.shares]
        await self.send_by(self._round.deadline, *messages)
        return self.await_results

    async def await_results(self) -> Step | None:
        if await self._take_reply():
            return self.await_results
        self.finish(self._close_round())
        return None

    def _question(self, name: str, performative: Performative) -> Message:
        share, seconds = self._round.shares[name], self._round.deadline - monotonic()
        question = self.question(self.participants[name], performative, share, seconds, self._proposals.get(name))
        self._round.asked[question.get_metadata("reply-with")] = name
        return question

    async def _take_reply(self) -> bool:
        """Take in one reply or bounce. False once there is none left to wait for, or no time."""
        reply = await self.receive_by(self._round.deadline) if self.replies.questions else None
        if reply is None or is_cut_off(reply):
            return False
        token = self.replies.token_of(reply)
        if isinstance(reply, Undelivered):
            del self.replies.questions[token]
        elif performative_of(reply) != Performative.AGREE:
            name = self._round.asked[token]
            count = len(self._round.shares[name])
            try:
                self._round.outcomes[name] = self.outcomes(reply, self._round.kind, count)
                self._round.replies[name] = reply
            except NotUnderstood as error:
                self._round.outcomes[name] = [Problem(error=str(error))] * count
        return True

    def _close_round(self) -> Outcomes[Any]:
        self.replies.questions.clear()
        self.talk.silent |= {
            self.participants[name] for name in self._round.shares.keys() - self._round.outcomes.keys()
        }
        return self._round.by_task()


class Round:
    """One message to each participant, and what comes back."""

    def __init__(self, tasks: Tasks, kind: type[Content], seconds: float) -> None:
        self.tasks, self.kind, self.deadline = tasks, kind, monotonic() + seconds
        self.shares: dict[str, list[Content]] = {}
        for task in tasks:
            for name, item in task.items():
                self.shares.setdefault(name, []).append(item)
        self.asked: dict[str | None, str] = {}
        """Who got each message, by its `reply-with`."""
        self.replies: dict[str, Message] = {}
        self.outcomes: dict[str, list[Content]] = {}

    def by_task(self) -> Outcomes[Any]:
        outcomes = {name: iter(items) for name, items in self.outcomes.items()}
        return [{name: next(outcomes[name]) for name in task if name in outcomes} for task in self.tasks]


class ContractNetResponder(RequestResponder):
    """A participant. Its template takes `cfp`, `accept-proposal` and `reject-proposal`.

    It keeps nothing between messages, so an award must say all that its work needs.
    """

    call: Any
    award: Any
    """The content classes of a cfp's items, and of an accept-proposal's."""

    @abstractmethod
    async def propose(self, talk: Conversation, calls: list[Any]) -> Sequence[Content]:
        """A proposal or a Refusal for each call."""

    @abstractmethod
    async def perform(self, talk: Conversation, verdicts: list[Any]) -> Sequence[Content]:
        """A result for each verdict. One is a Refusal where this participant lost that task, and won another."""

    async def on_rejected(self, message: Message) -> None:
        """Called when it has lost every task."""

    def kind_of(self, acl: Acl) -> Any:
        return self.call if acl.performative == Performative.CFP else self.award | Refusal

    async def decide(self, talk: Conversation, items: list[Any]) -> Sequence[Content]:
        return await (self.propose if talk.opening.performative == Performative.CFP else self.perform)(talk, items)

    async def handle(self, message: Message) -> None:
        is_rejection = performative_of(message) == Performative.REJECT_PROPOSAL
        await (self.on_rejected if is_rejection else super().handle)(message)


class RejectLate(Listener):
    """Rejects each proposal that no initiator is waiting for any more. Its template takes `propose`."""

    at_once = 1
    proposal: Any
    """The content class of a proposal's items."""

    async def on_answered(self, talk: Conversation) -> None:
        """Called once the rejection has gone, with the transcript."""

    def match(self, message: Message) -> bool:
        return super().match(message) and not is_awaited(self.agent, message)

    async def handle(self, message: Message) -> None:
        acl = read(message)
        talk, proposals = Conversation.opened_by(self.agent, acl), parse(acl.content, self.proposal | Refusal)
        talk.note(acl, proposals)
        await self.send(talk.reply(message, Performative.REJECT_PROPOSAL, [Refusal(refused="late")] * len(proposals)))
        await self.on_answered(talk)
