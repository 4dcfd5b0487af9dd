"""Writes in bulk. They go to ContextAg in one message, with the rights of the caller's account."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import Field, SkipValidation

from agents.client import Refused
from interfaces.web.errors import STATUS_OF_CAUSE, Error, documented
from interfaces.web.state import Caller, State
from ontology.content import MAX_ITEMS, Content, Problem, decide_sound, parse_item
from ontology.records import Receipt, Record

routes = APIRouter(prefix="/api", tags=["writes"], responses=documented(400, 413))


class Failure(Error):
    status: int = Field(description="What this write would have got by itself.")


@routes.post("/writes")
async def write_many(
    writes: Annotated[list[SkipValidation[Record]], Body(min_length=1, max_length=MAX_ITEMS)],
    state: State,
    caller: Caller,
) -> list[Receipt | Failure]:
    """A receipt or an error for each write. They are made in order, and a bad one fails alone.

    Each has an `act`, and the fields of its own route. `"remove": true` takes a row back.
    """
    items = [_parsed(write) for write in writes]
    outcomes = await decide_sound(items, lambda sound: state.society.record_all(sound, caller.jid))
    for outcome in outcomes:
        if isinstance(outcome, Problem) and outcome.cause == "too much":  # the rate limit turns away a whole message
            raise Refused(outcome)
    return [outcome if isinstance(outcome, Receipt) else _failure(outcome) for outcome in outcomes]


def _parsed(write: object) -> Content:
    item: Content = parse_item(write, Record)
    return item.model_copy(update={"cause": "invalid"}) if isinstance(item, Problem) else item


def _failure(outcome: Content) -> Failure:
    cause = outcome.cause if isinstance(outcome, Problem) else None
    return Failure(error=outcome.gist(), status=STATUS_OF_CAUSE[cause])
