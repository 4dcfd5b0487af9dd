"""Recommendations. A request goes to CorAg over XMPP, with the rights of the caller's account."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import SkipValidation

from interfaces.web.errors import Error, documented
from interfaces.web.state import Caller, State
from ontology.content import MAX_ITEMS, Problem, parse_item
from ontology.recommendation import Answer, Request

routes = APIRouter(prefix="/api/recommendations", tags=["recommendations"], responses=documented(400, 413))


@routes.post("")
async def recommend(request: Request, state: State, caller: Caller) -> Answer:
    """Where should this user go?"""
    answer = await state.society.ask(request, caller.jid)
    state.metrics.record_answers([answer])
    return answer


@routes.post("/batch")
async def recommend_for_many(
    requests: Annotated[list[SkipValidation[Request]], Body(min_length=1, max_length=MAX_ITEMS)],
    state: State,
    caller: Caller,
) -> list[Answer | Error]:
    """An answer or an error for each request, in order, from one negotiation. A bad request fails alone."""
    items = [parse_item(request, Request) for request in requests]
    asked = iter(await state.society.ask_all([item for item in items if not isinstance(item, Problem)], caller.jid))
    outcomes = [item if isinstance(item, Problem) else next(asked) for item in items]
    state.metrics.record_answers(outcome for outcome in outcomes if isinstance(outcome, Answer))
    return [outcome if isinstance(outcome, Answer) else Error(error=outcome.gist()) for outcome in outcomes]
