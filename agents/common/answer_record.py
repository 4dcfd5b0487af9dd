"""CorAg's part in feedback: it records each answer before sending it, so that feedback can name it at once."""

import asyncio
from collections.abc import Sequence

from agents.common.member import Member
from behaviours.conversation import Conversation
from ontology.errors import WaymootError, report
from waymoot.store import answers
from waymoot.store.answers import Given
from waymoot.vote.election import Election

PATIENCE_S = 0.5
"""An answer waits no longer than this for its record, which is then written late."""


class AnswerRecorder:
    def __init__(self, agent: Member) -> None:
        self.agent = agent
        self._has_failed = False

    async def record(self, talk: Conversation, elections: Sequence[Election]) -> None:
        """Record the winners. A failure is reported, and costs no answer."""
        await asyncio.wait([self.agent.submit(self.agent.run_write(self._write, talk, elections))], timeout=PATIENCE_S)

    def _write(self, talk: Conversation, elections: Sequence[Election]) -> None:
        try:
            if not self.agent.speaker(talk.opening.sender, talk.opening.x_on_behalf_of):  # forgotten meanwhile
                return
            if self._has_failed:
                answers.note_gap(self.agent.log)
            answers.record(self.agent.log, [_given(talk.id, election) for election in elections])
            self._has_failed = False
        except WaymootError as error:
            self._has_failed = True
            report(error)


def _given(conversation: str, election: Election) -> Given:
    request, winners = election.request, ((winner.place, winner.ranks) for winner in election.winners)
    return Given(request.user, conversation, election.call.generation, answers.offers_of(winners, request.offset))
