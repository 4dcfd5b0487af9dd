"""What CorAg does with a request before any vote: it takes up an earlier round, reads the text, and checks rights."""

from dataclasses import dataclass
from functools import partial

from agents.common.coordinator import Coordinator
from agents.common.rate_limiter import RateLimiter
from ontology.access import as_asked_by, vet_request
from ontology.accounts import BYTES_AS_ONE, PERSONS_BURST, PERSONS_BYTES, PERSONS_RATE, Account, Role
from ontology.content import MAX_ITEMS, Content, Problem
from ontology.recommendation import Request
from waymoot.store import accounts, memos
from waymoot.store.recording.consents import unwilling
from waymoot.text.understanding import understand
from waymoot.vote import rounds

MEMBER_COST = 4
"""Against a person's rate, each member of a group counts as this many requests."""


class Admitted(Content):
    asked: Request
    """With what it took over from an earlier round. The next round starts from this."""
    request: Request
    """The same, with what its text means."""


@dataclass
class Admission:
    agent: Coordinator

    def __post_init__(self) -> None:
        self._limiter = RateLimiter(PERSONS_RATE, PERSONS_BURST)

    async def admit(self, client: Account, requests: list[Request]) -> list[Admitted | Problem]:
        requests = [as_asked_by(client, request) for request in requests]
        if not any(request.text or request.understood or request.follows or request.with_ for request in requests):
            return [self._vet(client, request) or Admitted(asked=request, request=request) for request in requests]
        if any(request.follows for request in requests):
            await self.agent.run_write(lambda: None)  # the round before may still wait to be written
        await self.agent.evidence_at(self.agent.store.version())
        return await self.agent.for_each(partial(self._admit, client), requests)

    def _admit(self, client: Account, request: Request) -> Admitted | Problem:
        evidence, asked = self.agent.mirror.at(0), self._taken_up(client, request)
        if isinstance(asked, Problem):
            return asked
        problem = self._vet(client, asked) or self._vet_round(client, asked)
        if problem := problem or rounds.unknown_place(evidence, asked.user, request):
            return problem
        understood = understand(evidence, asked)
        problem = rounds.lacks_position(understood) or self._vet_group(client, understood)
        return problem or Admitted(asked=asked, request=understood)

    def _taken_up(self, client: Account, request: Request) -> Request | Problem:
        if not request.follows:
            return request
        earlier = memos.recall(self.agent.log, client.jid, request.follows, 2 * MAX_ITEMS)
        return rounds.next_round(request, [(time, Request.model_validate_json(text)) for time, text in earlier])

    def _vet(self, client: Account, request: Request) -> Problem | None:
        if problem := vet_request(client, request):
            return problem
        for field, voters in (("voters", request.voters), ("weights", request.weights)):
            names = [account.name for account in accounts.proposers(self.agent.store)] if voters else []
            if not {voter.lower() for voter in voters or ()} <= {name.lower() for name in names}:
                return Problem(error=f"{field}: each should be one of {', '.join(names)}", cause="invalid")
        return None

    def _vet_round(self, client: Account, asked: Request) -> Problem | None:
        """A person's limits hold for all that a round takes over, as that is stored and sent on again."""
        if client.role != Role.PERSON or not asked.follows:
            return None
        if (size := len(asked.model_dump_json())) > PERSONS_BYTES:
            why = f"with its earlier rounds, this is over {PERSONS_BYTES >> 20} MiB; ask afresh"
            return Problem(error=f"follows: {why}", cause="invalid")
        if not self._limiter.allows(client.jid, size / BYTES_AS_ONE):
            return Problem(error="this account asks too often; try again shortly", cause="too much")
        return None

    def _vet_group(self, client: Account, request: Request) -> Problem | None:
        """The refusal is the same for a stranger, a friend who has groups off, and a user who does not exist."""
        if not request.is_for_group:
            return None
        if request.user is None:
            return Problem(error="with: give the `user` who asks, too", cause="invalid")
        if client.role != Role.PERSON:
            return None
        if not self._limiter.allows(client.jid, MEMBER_COST * len(request.members)):
            return Problem(error="this account asks for groups too often; try again shortly", cause="too much")
        if others := unwilling(self.agent.store, request.user, sorted(set(request.members) - {request.user})):
            why = f"you can take along only friends who have turned groups on, so not {', '.join(others)}"
            return Problem(error=f"with: {why}", cause="forbidden")
        if request.names_by_text:
            return Problem(error="text: a group can ask for a kind of place, but not for a name", cause="forbidden")
        return None
