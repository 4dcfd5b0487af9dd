"""The message log as `trace --json` and the API show it."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json

from ontology.negotiation import Poll
from waymoot.store.log import LINE, Entry, Line
from waymoot.vote.borda import borda


class Message(Line, frozen=True):
    """A logged message with its ACL parameters and its body."""

    acl: dict[str, str | None]
    content: list[Any]

    @classmethod
    def of(cls, entry: Entry) -> Self:
        assert entry.acl
        envelope = entry.acl.model_dump(mode="json", by_alias=True, exclude={"content"})
        return cls(**entry.model_dump(include=set(LINE)), acl=envelope, content=from_json(entry.acl.content))


class Count(BaseModel):
    """One place's row in the tally."""

    id: str
    points: int
    ranks: dict[str, int]
    points_by: dict[str, int]


class Vote(Poll):
    tally: list[Count]


class Trace(BaseModel):
    """One conversation in full: its messages in the order of their times, and a vote for each request."""

    conversation: str
    messages: list[Message]
    votes: list[Vote]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        votes = [Vote(**dict(poll), tally=_tally(poll)) for poll in polls_in(entries)]
        messages = sorted(map(Message.of, entries), key=lambda message: message.time)
        return cls(conversation=entries[0].conversation, messages=messages, votes=votes)


def polls_in(entries: Sequence[Entry]) -> list[Poll]:
    polls = TypeAdapter(list[Poll])
    return [poll for entry in entries if entry.decisions for poll in polls.validate_json(entry.decisions)]


def _tally(poll: Poll) -> list[Count]:
    return [
        Count(id=standing.place, points=standing.points, ranks=standing.ranks, points_by=standing.points_by)
        for standing in borda(poll.ballots, poll.scales)
    ]
