"""CorAg records each answer before sending it, so that feedback and a second round can name it at once."""

import asyncio
from collections.abc import Sequence

from agents.common.member import Member
from behaviours.conversation import Conversation
from ontology.accounts import Account
from ontology.errors import WaymootError, report
from ontology.recommendation import Request
from waymoot.store import answers, memos
from waymoot.store.answers import Given
from waymoot.vote.election import Election

PATIENCE_S = 0.5
"""An answer waits no longer than this for its record, which is then written late."""


class AnswerRecorder:
    def __init__(self, agent: Member) -> None:
        self.agent = agent
        self._has_failed = False

    async def record(
        self, talk: Conversation, client: Account, asked: Sequence[Request], elections: Sequence[Election]
    ) -> None:
        """Record the requests and their winners. A failure is reported, and costs no answer."""
        writing = self.agent.run_write(self._write, talk, client, asked, elections)
        await asyncio.wait([self.agent.submit(writing)], timeout=PATIENCE_S)

    def _write(
        self, talk: Conversation, client: Account, asked: Sequence[Request], elections: Sequence[Election]
    ) -> None:
        """A second round comes alone. If it leaves no place it is not kept, or its conversation would be at an end."""
        try:
            if not self.agent.account_of(client.jid):  # forgotten meanwhile
                return
            if self._has_failed:
                answers.note_gap(self.agent.log)
            with self.agent.log.writing() as connection:
                answers.record(connection, [_given(talk.id, election) for election in elections])
                if not asked[0].follows:
                    memos.keep(connection, client.jid, talk.id, asked)
                elif elections[0].winners:
                    memos.replace(connection, client.jid, talk.id, asked[0])
            self._has_failed = False
        except WaymootError as error:
            self._has_failed = True
            report(error)


def _given(conversation: str, election: Election) -> Given:
    request, winners = election.request, ((winner.place, winner.ranks) for winner in election.winners)
    return Given(request.user, conversation, election.call.generation, answers.offers_of(winners, request.offset))
