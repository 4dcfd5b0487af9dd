"""What the proposing agents share: a skill, and the behaviours that put it to work."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from cachetools import LRUCache

from agents.common import learner
from agents.common.member import Member
from agents.common.service import Service, forbidden
from behaviours.contract_net import ContractNetResponder
from behaviours.conversation import Conversation
from ontology.accounts import Account, Role
from ontology.content import Content, Problem, Refusal
from ontology.errors import WaymootError, report
from ontology.negotiation import Award, Call, Explanation
from ontology.society import CatchUp, CaughtUp, Learn, Learned
from waymoot.evidence import Evidence
from waymoot.home import Home
from waymoot.proposer import Model, Proposer, Query, cast_ballot, give_reasons
from waymoot.store import generations

COORDINATOR = {Role.COORDINATOR}
log = logging.getLogger(__name__)


class ProposerAgent(Member):
    """An agent whose account has the name of its class, and whose `skill` ranks places."""

    skill: ClassVar[type[Proposer]]

    def __init__(self, home: Home) -> None:
        super().__init__(home, type(self).__name__)
        if self.account.role != Role.PROPOSER:
            raise WaymootError(f"the account {self.account.name} has the role {self.account.role}, not proposer")
        self.proposer = self.skill(home.settings)
        self._queries: LRUCache[str, Query] = LRUCache(8)
        self._checked: Model | None = None

    async def setup(self) -> None:
        await super().setup()
        if not self.proposer.fits(self.model(generations.current(self.store).number)):  # its code has changed
            await self.run_write(self._ask_for_tuning)

    def model(self, generation: int) -> Model:
        model = super().model(generation)
        if model is not self._checked:
            self._checked = model
            if self.is_alive() and not self.proposer.fits(model):  # the child that learned it read newer code
                log.warning(
                    "%s cannot use its new model, as its code has changed; restart the society", self.account.name
                )
        return model

    def _ask_for_tuning(self) -> None:
        with self.store.writing() as connection:
            generations.mark_untuned(connection, self.account.name)

    def read_store(self) -> Evidence:
        evidence = super().read_store()
        self._queries.clear()  # they would keep an old evidence in memory
        self.proposer.warm(evidence, self.model(generations.current(self.store).number))
        return evidence

    def query(self, call: Call) -> Query:
        """The latest few are kept, so that explaining a ballot can use what ranking worked out."""
        evidence, model = self.mirror.at(call.version), self.model(call.generation)
        query = self._queries.get(key := call.model_dump_json())
        if query is None or query.evidence is not evidence or query.model is not model:
            query = self._queries[key] = Query.for_call(call, evidence, model)
        return query

    async def decide_each(
        self, talk: Conversation, decide: Callable[[Any], Content], items: list[Any]
    ) -> list[Content]:
        """Decide a batch item by item, off the event loop. One item's failure does not cost the others."""

        def safely(item: Content) -> Content:
            if talk.opening.is_overdue():  # work that nobody waits for would make the next call late too
                return Refusal(refused="late")
            try:
                return decide(item)
            except Exception as error:
                return Problem(error=report(error))

        return await self.run_in_thread(list, map(safely, items))


class ProposePlaces(ContractNetResponder):
    """Answers CorAg's call with a ballot, and gives reasons for those of its places that win."""

    agent: ProposerAgent
    call, award = Call, Award

    async def decide(self, talk: Conversation, items: list[Any]) -> Sequence[Content]:
        sender = self.agent.speaker(talk.opening.sender, talk.opening.x_on_behalf_of)
        if sender is None or sender.role not in COORDINATOR:
            return [forbidden(COORDINATOR)] * len(items)
        return await super().decide(talk, items)

    async def propose(self, talk: Conversation, calls: list[Call]) -> list[Content]:
        return await self.agent.decide_each(talk, self._ballot, calls)

    async def perform(self, talk: Conversation, verdicts: list[Award | Refusal]) -> list[Content]:
        return await self.agent.decide_each(talk, self._reasons, verdicts)

    def _ballot(self, call: Call) -> Content:
        return cast_ballot(self.agent.proposer, self.agent.query(call))

    def _reasons(self, verdict: Award | Refusal) -> Explanation:
        if isinstance(verdict, Refusal):
            return Explanation()
        return give_reasons(self.agent.proposer, self.agent.query(verdict.call), verdict.places)


class LearnModel(Service):
    """Learns and saves a model for a new generation, in a child process, and reports its ballots on the replay."""

    agent: ProposerAgent
    kind, roles, lengthy = Learn, COORDINATOR, True

    async def serve(self, talk: Conversation, sender: Account, requests: list[Learn]) -> list[Learned]:
        agent = self.agent
        return [await learner.learn(agent.proposer, agent.account.name, requests[-1].generation, agent.home)] * len(
            requests
        )


class ReadStore(Service):
    """Catches up with the store at once, when CorAg asks."""

    kind, roles, lengthy = CatchUp, COORDINATOR, True

    async def serve(self, talk: Conversation, sender: Account, requests: list[CatchUp]) -> list[CaughtUp]:
        return [CaughtUp(version=await self.agent.catch_up())] * len(requests)
