"""The one agent that wraps any proposer: messages, catching up, eligibility and stored models."""

import asyncio
import os
from collections.abc import Callable
from itertools import repeat
from subprocess import PIPE
from typing import Any, ClassVar

from agents.common import learner
from agents.common.member import Member
from behaviours.conversation import Conversation
from behaviours.presence import Announce
from behaviours.responder import Service
from ontology.accounts import Account, Role
from ontology.acl import Acl, Ontology, Performative
from ontology.content import Content, Problem, Refusal
from ontology.errors import WaymootError
from ontology.negotiation import Award, Call, Explanation
from ontology.society import CatchUp, CaughtUp, Learn, Learned
from waymoot.evidence import Evidence
from waymoot.home import Home
from waymoot.proposer import Proposer, Query, cast_ballot, give_reasons
from waymoot.store import generations
from xmpp.behaviour import report

COORDINATOR = {Role.COORDINATOR}


class ProposerAgent(Member):
    skill: ClassVar[type[Proposer]]

    def __init__(self, home: Home) -> None:
        super().__init__(home, type(self).__name__)
        if self.account.role != Role.PROPOSER:
            raise WaymootError(f"the account {self.account.name} has the role {self.account.role}, not proposer")
        self.proposer = self.skill(home.settings)

    @staticmethod
    def around(skill: type[Proposer]) -> "type[ProposerAgent]":
        """The agent for an outside proposer. Its account has the name of the class."""
        return type(skill.__name__, (ProposerAgent,), {"skill": skill})

    async def setup(self) -> None:
        await super().setup()
        for ontology, performative, kind, decide in (
            (Ontology.RECOMMENDATION, Performative.CFP, Call, self.each(self._propose)),
            (Ontology.RECOMMENDATION, Performative.ACCEPT_PROPOSAL, Award | Refusal, self.each(self._explain)),
            (Ontology.SOCIETY, Performative.REQUEST, CatchUp, self._catch_up),
            (Ontology.TUNING, Performative.REQUEST, Learn, self._learn),
        ):
            self.offer(Service(ontology, performative, kind, COORDINATOR, decide))
        self.add_behaviour(Announce(self.corag))

    def read_store(self) -> Evidence:
        evidence = super().read_store()
        self.proposer.warm(evidence, self.model(generations.current(self.store).number))
        return evidence

    def _propose(self, call: Call) -> Content:
        return cast_ballot(self.proposer, self.query(call))

    def _explain(self, verdict: Award | Refusal) -> Content:
        if isinstance(verdict, Refusal):
            return Explanation()
        return give_reasons(self.proposer, self.query(verdict.call), verdict.places)

    async def _catch_up(self, _talk: Conversation, _sender: Account, requests: list[CatchUp]) -> list[CaughtUp]:
        return [CaughtUp(version=await self.catch_up())] * len(requests)

    def query(self, call: Call) -> Query:
        return Query(self.mirror.at(call.version), call.request, call.situation, self.model(call.generation))

    async def _learn(self, _talk: Conversation, _sender: Account, lessons: list[Learn]) -> list[Learned]:
        command = learner.command(self.proposer, self.account.name, lessons[-1].generation, self.home)
        status, learned = await _run(*command)
        if status < 0 or status == os.EX_TEMPFAIL:  # killed, or trouble with the store: it need not happen again
            status, learned = await _run(*command)
        if status == os.EX_TEMPFAIL:
            raise WaymootError(learned.decode())
        if status:
            raise WaymootError(f"learning ended with status {status}; the agent's output has the details")
        return [Learned.model_validate_json(learned)] * len(lessons)

    def each(self, decide: Callable[[Any], Content]) -> Callable[..., Any]:
        """Decide a batch item by item, so that one failure does not cost the others."""

        def safely(item: Content, acl: Acl) -> Content:
            if acl.is_overdue():  # work that nobody waits for would make the next call late too
                return Refusal(refused="late")
            try:
                return decide(item)
            except Exception as error:
                return Problem(error=report(error))

        async def decide_all(talk: Conversation, _sender: Account, items: list[Content]) -> list[Content]:
            outcomes = map(safely, items, repeat(talk.transcript[0].message))
            return await self.think(list, outcomes)

        return decide_all


async def _run(command: list[str], told: bytes) -> tuple[int, bytes]:
    """Its input stays open for as long as this agent lives, and the child ends when that closes."""
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    assert child.stdin and child.stdout
    try:
        child.stdin.write(told)
        output = await child.stdout.read()
        return await child.wait(), output
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
