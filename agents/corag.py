"""CorAg knows who is present. It takes requests, calls for proposals and counts the vote."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any, TypeVar

from agents.common.attendance import Attendance
from agents.common.member import Member
from agents.common.tuner import Tuner
from behaviours.contract_net import ContractNet, Latecomers
from behaviours.conversation import Conversation
from behaviours.responder import Service
from ontology.access import vet_request
from ontology.accounts import CLIENTS, CONTEXTAG, CORAG, RATAG, WEB, Account, Role, jid_of
from ontology.acl import Ontology, Performative
from ontology.content import Content, Problem
from ontology.errors import NoReply
from ontology.negotiation import Ballot, Briefing, Call, Explanation, Prediction
from ontology.recommendation import Answer, Request
from ontology.society import CATCH_UP_S, AgentStatus, CatchUp, CaughtUp, Roll, RollCall, Site, Tune
from waymoot.evidence import Evidence
from waymoot.home import Home
from waymoot.store import accounts, generations
from waymoot.vote.election import Election
from waymoot.world.situation import stated
from xmpp.behaviour import Routine

T = TypeVar("T")


def ballots_due(requests: int) -> float:
    """Seconds. The situation before them, and the reasons after, each get half as long."""
    return 2 + 0.1 * requests


def catching_up(rows: int) -> float:
    """Seconds more, since after a write a proposer must first work through a store of that size."""
    return min(rows / 1e6, 5)


class CorAg(Member):
    def __init__(self, home: Home) -> None:
        super().__init__(home, CORAG)

    async def setup(self) -> None:
        await super().setup()
        self.attendance = Attendance(self)
        self.tuner = Tuner(self, self.attendance)
        request, log, operator = Performative.REQUEST, self.write_log, Role.OPERATOR
        self.recommending = self.offer(
            Service(Ontology.RECOMMENDATION, request, Request, CLIENTS, self.recommend, self.vet, log, at_once=8)
        )
        self.offer(Service(Ontology.TUNING, request, Tune, {operator}, self.tuner.on_request, log=log, lengthy=True))
        readers = {operator, Role.PROPOSER, Role.COORDINATOR}
        self.offer(Service(Ontology.SOCIETY, request, CatchUp, readers, self.bring_up_to_date, log=log, lengthy=True))
        self.offer(
            Service(Ontology.SOCIETY, Performative.QUERY_REF, RollCall, {operator, Role.GATEWAY}, self.call_roll)
        )
        self.add_behaviour(Latecomers(Ballot, self.is_proposer, log))
        self.add_behaviour(Routine(0.5, self.tuner.when_due))

    async def recommend(self, talk: Conversation, _client: Account, requests: list[Request]) -> list[Answer]:
        proposers = await self.attendance.proposers()
        present = self.attendance.callable(proposers)
        net, seconds = ContractNet(talk, present), ballots_due(len(requests)) + catching_up(self.mirror.size)

        calls = await self.situate(talk, requests, present.get(CONTEXTAG), seconds / 2)
        invitations = [{name: call for name in present if call.request.invites(name)} for call in calls]
        bids, evidence = await asyncio.gather(
            net.call(invitations, Ballot, seconds), self.evidence_at(calls[-1].version)
        )
        model = self.model(calls[-1].generation)
        elections = await self.for_each(
            lambda call, cast: Election(evidence, call, proposers, cast, model), calls, bids
        )
        reasons, stars = await asyncio.gather(
            net.award([election.verdicts() for election in elections], Explanation, seconds / 2),
            self.rate(talk, elections, present.get(RATAG), seconds / 2),
        )

        self.attendance.note_lateness(talk)
        talk.minutes = [election.poll() for election in elections]
        return await self.for_each(Election.answer, elections, repeat(talk.id), reasons, stars)

    async def evidence_at(self, version: int) -> Evidence:
        is_current = (self.mirror.version or 0) >= version
        return self.mirror.at(version) if is_current else await self.think(self.mirror.at, version)

    async def for_each(self, work: Callable[..., T], items: Sequence[Any], *more: Iterable[Any]) -> list[T]:
        """A lone request is quicker done here than handed to a thread."""
        done = map(work, items, *more)
        return list(done) if len(items) == 1 else await self.think(list, done)

    async def rate(
        self, talk: Conversation, elections: list[Election], ratag: str | None, seconds: float
    ) -> list[Content | None]:
        """RatAg's stars for each answer that needs them, if it gives them in time."""
        wanted = [election.stars_wanted() for election in elections]
        if ratag and any(wanted):
            with suppress(NoReply):
                stars = iter(
                    await talk.ask(ratag, Performative.QUERY_REF, list(filter(None, wanted)), Prediction, seconds)
                )
                return [next(stars) if item else None for item in wanted]
        return [None] * len(wanted)

    async def situate(
        self, talk: Conversation, requests: list[Request], contextag: str | None, seconds: float
    ) -> list[Call]:
        """Without ContextAg, the requests' own fields and the store's own counter serve."""
        told: list[object] = [None] * len(requests)
        if contextag:
            with suppress(NoReply):
                told = list(await talk.ask(contextag, Performative.QUERY_REF, requests, Briefing, seconds))
        generation = generations.current(self.store).number
        calls = []
        for request, briefing in zip(requests, told, strict=True):
            if not isinstance(briefing, Briefing):
                briefing = Briefing(situation=stated(request), version=self.store.version())
            request = request.model_copy(update={"method": request.method or self.home.settings.method})
            calls.append(Call(request=request, generation=generation, **dict(briefing)))
        return calls

    def vet(self, client: Account, request: Request) -> Problem | None:
        if (problem := vet_request(client, request)) or not request.voters:
            return problem
        names = [account.name for account in accounts.proposers(self.store)]
        if {voter.lower() for voter in request.voters} <= {name.lower() for name in names}:
            return None
        return Problem(error=f"voters: each should be one of {', '.join(names)}", cause="invalid")

    def is_proposer(self, jid: str) -> bool:
        account = self.account_of(jid)
        return account is not None and account.role == Role.PROPOSER

    async def bring_up_to_date(self, talk: Conversation, sender: Account, requests: list[CatchUp]) -> list[CaughtUp]:
        """Return once every replica present has read the store, and the conversations in hand are in the log."""
        now = CatchUp(version=self.store.version())
        present = chain(self.roster.siblings(), *(await self.attendance.proposers()).values())
        others = () if sender.role == Role.COORDINATOR else present
        await asyncio.gather(
            self.catch_up(),
            self.recommending.drain(),
            *(self.attendance.request(talk, replica, now, CaughtUp, CATCH_UP_S) for replica in others),
        )
        return [CaughtUp(version=now.version)] * len(requests)

    async def call_roll(self, _talk: Conversation, _sender: Account, requests: list[RollCall]) -> list[Roll]:
        ready, own = not self.tuner.first_tuning, 1 + len(self.roster.siblings())
        agents = [AgentStatus(name=CORAG, ready=ready, pid=os.getpid(), replicas=own)]
        for name, seen in (await self.attendance.proposers()).items():
            agents.append(
                AgentStatus(name=name, ready=bool(seen), pid=seen[-1].pid if seen else None, replicas=len(seen))
            )
        sites = self.roster.present().get(jid_of(WEB, self.jid.domain), [])
        web = next((Site(url=seen.url, pid=seen.pid, replicas=len(sites)) for seen in sites[::-1] if seen.url), None)
        generation = generations.current(self.store).number
        roll = Roll(agents=agents, web=web, version=self.store.version(), generation=generation)
        return [roll] * len(requests)
