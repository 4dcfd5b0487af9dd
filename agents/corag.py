"""CorAg knows who is present. It takes requests, calls for proposals, counts the vote and chairs a group's talks."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat

from agents.common.admission import Admission, Admitted
from agents.common.answer_record import AnswerRecorder
from agents.common.chair import Chair
from agents.common.coordinator import (
    BringUpToDate,
    CallRoll,
    Coordinator,
    RejectLateBallots,
    TuneOnRequest,
    TuneWhenDue,
)
from agents.common.seats import Seats
from agents.common.service import Service
from behaviours.contract_net import ContractNetInitiator
from behaviours.conversation import Conversation
from behaviours.request import ask
from ontology.accounts import CLIENTS, CONTEXTAG, RATAG, Account
from ontology.acl import Ontology, Performative
from ontology.content import Content, decide_sound
from ontology.errors import NoReply
from ontology.negotiation import Ballot, Briefing, Explanation, Prediction
from ontology.recommendation import Answer, Request
from waymoot.groups.agenda import Agenda, members_requests
from waymoot.groups.decision import GroupDecision
from waymoot.store import generations
from waymoot.vote.details import DETAILS_BYTES
from waymoot.vote.election import Election
from waymoot.vote.negotiation import Negotiation
from waymoot.world.situation import stated
from xmpp.messages import AclTemplate


class CorAg(Coordinator):
    async def setup(self) -> None:
        await super().setup()
        self.add_behaviour(seats := Seats(), AclTemplate(Ontology.GROUP, "query-ref"))
        self.add_behaviour(recommend := Recommend(seats), AclTemplate(Ontology.RECOMMENDATION, "request"))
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

    def __init__(self, seats: Seats) -> None:
        super().__init__()
        self.seats = seats

    async def on_start(self) -> None:
        self.admission, self.recorder = Admission(self.agent), AnswerRecorder(self.agent)

    async def serve(self, talk: Conversation, client: Account, requests: list[Request]) -> list[Content]:
        admitted = await self.admission.admit(client, requests)
        # So that the log shows whose a second round is, and `forget` finds it.
        if any(request.follows for request in requests):
            talk.restate([a.asked if isinstance(a, Admitted) else r for a, r in zip(admitted, requests, strict=True)])
        return await decide_sound(admitted, partial(self.answer_all, talk, client))

    async def answer_all(self, talk: Conversation, client: Account, batch: list[Admitted]) -> list[Answer]:
        """Lone requests share one contract net. A group has its own, and so has a round of another conversation."""
        room, answers = DETAILS_BYTES // len(batch), dict[int, Answer]()
        lone = {n: each for n, each in enumerate(batch) if not (each.request.is_for_group or each.request.follows)}
        if lone:
            answers |= zip(lone, await self.recommend(talk, client, list(lone.values()), room), strict=True)
        for number, each in enumerate(batch):
            if number not in lone:
                follows = each.request.follows or talk.id
                own = talk if follows == talk.id else talk.continuing(follows, each.asked)
                (answers[number],) = await self.recommend(own, client, [each], room)
                if own is not talk:
                    await self.agent.write_log(own)
        return [answers[number] for number in range(len(batch))]

    async def recommend(self, talk: Conversation, client: Account, batch: list[Admitted], room: int) -> list[Answer]:
        """One contract net: for some lone requests, or for the members of one group."""
        agent, requests = self.agent, [each.request for each in batch]
        group = requests[0] if requests[0].is_for_group else None
        proposers = await agent.attendance.proposers()
        present = agent.attendance.addresses(proposers)
        seconds = ballots_due(len(group.members if group else requests), agent.mirror.size)

        briefings = await self.ask_situation(talk, requests, present.get(CONTEXTAG), seconds / 2)
        if group:
            requests = members_requests(await agent.evidence_at(briefings[0].version), group)
            briefings *= len(requests)
        generation, method = generations.current(agent.store).number, agent.home.settings.method
        negotiations = [
            Negotiation(request, briefing, generation, method, proposers)
            for request, briefing in zip(requests, briefings, strict=True)
        ]
        calls = [negotiation.invitations(present) for negotiation in negotiations]
        async with ContractNetInitiator(talk, present, calls, Ballot, seconds) as net:
            bids, evidence = await asyncio.gather(net.proposals(), agent.evidence_at(briefings[-1].version))
            model = agent.model(generation)
            votes = await agent.for_each(Negotiation.count, negotiations, repeat(evidence), bids, repeat(model))
            await self.ask_stars(talk, votes, present.get(RATAG), seconds / 2)
            elections = [await self.negotiate(talk, group, votes)] if group else votes
            reasons, *_ = await asyncio.gather(
                net.award(await agent.for_each(lambda each: each.verdicts(), elections), Explanation, seconds / 2),
                self.ask_stars(talk, elections, present.get(RATAG), seconds / 2),
                self.recorder.record(talk, client, [each.asked for each in batch], elections),
            )

        agent.attendance.note_lateness(talk)
        talk.decisions += [election.poll(is_for_member=bool(group)) for election in votes]
        return await agent.for_each(lambda each, told: each.answer(talk.id, told, room), elections, reasons)

    async def negotiate(self, talk: Conversation, group: Request, votes: list[Election]) -> Election:
        """Seat a delegate for each member, and chair their talks."""
        agenda = await self.agent.run_in_thread(Agenda, group, votes)
        await self.agent.attendance.wait_for_pool()
        with self.seats.taken(talk, agenda.rankings) as seats:
            async with self.making_room(), Chair(talk, agenda, seats) as chair:
                bargaining = await chair.result
        decision = await self.agent.run_in_thread(GroupDecision, agenda, bargaining)
        talk.decisions.append(decision.minutes({member: seat.account.name for member, seat in seats.items()}))
        return decision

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
