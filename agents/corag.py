"""CorAg knows who is present. It takes requests, calls for proposals and counts the vote."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any, TypeVar

from agents.common.answer_record import AnswerRecorder
from agents.common.coordinator import (
    BringUpToDate,
    CallRoll,
    Coordinator,
    RejectLateBallots,
    TuneOnRequest,
    TuneWhenDue,
)
from agents.common.service import Service
from behaviours.contract_net import ContractNetInitiator
from behaviours.conversation import Conversation
from behaviours.request import ask
from ontology.access import as_asked_by, vet_request
from ontology.accounts import CLIENTS, CONTEXTAG, RATAG, Account
from ontology.acl import Ontology, Performative
from ontology.content import Content, Problem
from ontology.errors import NoReply
from ontology.negotiation import Ballot, Briefing, Explanation, Prediction
from ontology.recommendation import Answer, Request
from waymoot.evidence import Evidence
from waymoot.store import accounts, generations
from waymoot.text.understanding import understand
from waymoot.vote.details import DETAILS_BYTES
from waymoot.vote.election import Election
from waymoot.vote.negotiation import Negotiation
from waymoot.world.situation import stated
from xmpp.messages import AclTemplate

T = TypeVar("T")


class CorAg(Coordinator):
    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(recommend := Recommend(), AclTemplate(Ontology.RECOMMENDATION, "request"))
        self.add_behaviour(RejectLateBallots(), AclTemplate(Ontology.RECOMMENDATION, "propose"))
        self.add_behaviour(TuneOnRequest(), AclTemplate(Ontology.TUNING, "request"))
        self.add_behaviour(TuneWhenDue(period=0.5))
        self.add_behaviour(BringUpToDate(recommend), AclTemplate(Ontology.SOCIETY, "request"))
        self.add_behaviour(CallRoll(), AclTemplate(Ontology.SOCIETY, "query-ref"))


def ballots_due(requests: int, rows: int) -> float:
    """Seconds for the ballots. A large store adds some, as an outside proposer may read all of it after a write."""
    return 2 + 0.1 * requests + min(rows / 1e6, 5)


class Recommend(Service):
    """Answers a batch of requests, each by a vote among the proposers."""

    agent: CorAg
    kind, roles, at_once, is_logged = Request, CLIENTS, 8, True

    async def on_start(self) -> None:
        self.recorder = AnswerRecorder(self.agent)

    async def serve(self, talk: Conversation, client: Account, requests: list[Request]) -> list[Answer]:
        agent, requests = self.agent, await self.understood([as_asked_by(client, request) for request in requests])
        proposers = await agent.attendance.proposers()
        present, seconds = agent.attendance.addresses(proposers), ballots_due(len(requests), agent.mirror.size)

        briefings = await self.ask_situation(talk, requests, present.get(CONTEXTAG), seconds / 2)
        generation, method = generations.current(agent.store).number, agent.home.settings.method
        negotiations = [
            Negotiation(request, briefing, generation, method, proposers)
            for request, briefing in zip(requests, briefings, strict=True)
        ]
        calls = [negotiation.invitations(present) for negotiation in negotiations]
        async with ContractNetInitiator(talk, present, calls, Ballot, seconds) as net:
            bids, evidence = await asyncio.gather(net.proposals(), self.evidence_at(briefings[-1].version))
            model = agent.model(generation)
            elections = await self.for_each(Negotiation.count, negotiations, repeat(evidence), bids, repeat(model))
            await self.ask_stars(talk, elections, present.get(RATAG), seconds / 2)
            reasons, *_ = await asyncio.gather(
                net.award(await self.for_each(Election.verdicts, elections), Explanation, seconds / 2),
                self.ask_stars(talk, elections, present.get(RATAG), seconds / 2),
                self.recorder.record(talk, elections),
            )

        agent.attendance.note_lateness(talk)
        talk.decisions = [election.poll() for election in elections]
        room = DETAILS_BYTES // len(elections)
        return await self.for_each(Election.answer, elections, repeat(talk.id), reasons, repeat(room))

    async def understood(self, requests: list[Request]) -> list[Request]:
        """The requests, with what their `text` means."""
        if not any(request.text or request.understood for request in requests):
            return requests
        evidence = await self.evidence_at(self.agent.store.version())
        return await self.for_each(partial(understand, evidence), requests)

    async def ask_situation(
        self, talk: Conversation, requests: list[Request], contextag: str | None, seconds: float
    ) -> list[Briefing]:
        """ContextAg's briefing on each request. Without it, the request's own fields serve."""
        told: list[object] = [None] * len(requests)
        if contextag:
            with suppress(NoReply):
                told = list(await ask(talk, contextag, Performative.QUERY_REF, requests, Briefing, seconds))
        return [
            said if isinstance(said, Briefing) else self.plain_briefing(request)
            for request, said in zip(requests, told, strict=True)
        ]

    def plain_briefing(self, request: Request) -> Briefing:
        return Briefing(situation=stated(request), version=self.agent.store.version())

    async def ask_stars(self, talk: Conversation, elections: list[Election], ratag: str | None, seconds: float) -> None:
        """Let each election that wants stars hear RatAg's, if it gives them in time."""
        if not (ratag and (wanted := {each: query for each in elections if (query := each.stars_wanted())})):
            return
        replies: Sequence[Content | None] = [None] * len(wanted)
        with suppress(NoReply):
            replies = await ask(talk, ratag, Performative.QUERY_REF, list(wanted.values()), Prediction, seconds)
        for (election, query), reply in zip(wanted.items(), replies, strict=True):
            election.hear(query, reply)

    def vet(self, client: Account, request: Request) -> Problem | None:
        if (problem := vet_request(client, request)) or not request.voters:
            return problem
        names = [account.name for account in accounts.proposers(self.agent.store)]
        if {voter.lower() for voter in request.voters} <= {name.lower() for name in names}:
            return None
        return Problem(error=f"voters: each should be one of {', '.join(names)}", cause="invalid")

    async def evidence_at(self, version: int) -> Evidence:
        mirror = self.agent.mirror
        return (
            mirror.at(version)
            if (mirror.version or 0) >= version
            else await self.agent.run_in_thread(mirror.at, version)
        )

    async def for_each(self, work: Callable[..., T], items: Sequence[Any], *more: Iterable[Any]) -> list[T]:
        """`map`, off the event loop."""
        return await self.agent.run_in_thread(list, map(work, items, *more))
