"""The message log as `trace --json` and the API show it."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic_core import from_json

from ontology.negotiation import Poll
from waymoot.vote.borda import borda

if TYPE_CHECKING:
    from waymoot.store.log import Entry


class Line(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    time: datetime
    conversation: str
    sender: str
    receiver: str
    performative: str
    gist: str


class Message(Line):
    acl: dict[str, str | None]
    content: list[Any]

    @classmethod
    def of(cls, entry: "Entry") -> Self:
        assert entry.acl
        envelope = entry.acl.model_dump(mode="json", by_alias=True, exclude={"content"})
        return cls(**dict(Line.model_validate(entry)), acl=envelope, content=from_json(entry.acl.content))


class Count(BaseModel):
    id: str
    points: int
    ranks: dict[str, int]
    points_by: dict[str, int]


class Vote(Poll):
    tally: list[Count]


class Trace(BaseModel):
    conversation: str
    messages: list[Message]
    votes: list[Vote]

    @classmethod
    def of(cls, entries: "Sequence[Entry]") -> Self:
        votes = [Vote(**dict(poll), tally=_tally(poll)) for poll in polls_in(entries)]
        messages = sorted(map(Message.of, entries), key=lambda message: message.time)
        return cls(conversation=entries[0].conversation, messages=messages, votes=votes)


def polls_in(entries: "Sequence[Entry]") -> list[Poll]:
    minutes = TypeAdapter(list[Poll])
    return [poll for entry in entries if entry.minutes for poll in minutes.validate_json(entry.minutes)]


def _tally(poll: Poll) -> list[Count]:
    return [
        Count(id=standing.place, points=standing.points, ranks=standing.ranks, points_by=standing.points_by)
        for standing in borda(poll.ballots, poll.scales)
    ]
