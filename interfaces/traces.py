"""The message log as `trace --json` and the API show it."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json

from ontology.groups import Minutes
from ontology.negotiation import Poll
from ontology.recommendation import Rule
from waymoot.store.log import LINE, Entry, Line
from waymoot.vote import rules
from waymoot.vote.borda import borda
from waymoot.vote.scales import weights_in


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
    weights: dict[str, float]
    by_rule: dict[Rule, list[str]]
    """What each rule would have elected from these ballots, before enjoyment and variety."""
    condorcet_winner: str | None

    @classmethod
    def of(cls, poll: Poll) -> Self:
        tally = [
            Count(id=standing.place, points=standing.points, ranks=standing.ranks, points_by=standing.points_by)
            for standing in borda(poll.ballots, poll.scales)
        ]
        weights = weights_in(poll.request, poll.scales)
        orders = rules.by_every_rule([row.id for row in tally], poll.ballots, weights)
        by_rule = {rule: places[: poll.request.end] for rule, places in orders.items()}
        winner = rules.condorcet_winner(poll.ballots, weights)
        return cls(**dict(poll), tally=tally, weights=weights, by_rule=by_rule, condorcet_winner=winner)


class Trace(BaseModel):
    """One conversation in full: its messages in the order of their times, its votes, and its groups' negotiations."""

    conversation: str
    messages: list[Message]
    votes: list[Vote]
    groups: list[Minutes]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        decisions = decisions_in(entries)
        return cls(
            conversation=entries[0].conversation,
            messages=sorted(map(Message.of, entries), key=lambda message: message.time),
            votes=[Vote.of(each) for each in decisions if isinstance(each, Poll)],
            groups=[each for each in decisions if isinstance(each, Minutes)],
        )


def decisions_in(entries: Sequence[Entry]) -> list[Poll | Minutes]:
    decisions = TypeAdapter(list[Poll | Minutes])
    return [each for entry in entries if entry.decisions for each in decisions.validate_json(entry.decisions)]
