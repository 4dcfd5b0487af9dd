"""The message log. It is as private as the store, so it is for operators."""

import asyncio
from collections.abc import AsyncIterator
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from interfaces.traces import Trace
from interfaces.web.errors import documented
from interfaces.web.guard import token_of
from interfaces.web.paging import AfterNumber, Limit, Page, Search, page
from interfaces.web.state import State, operators_only
from waymoot.store import tickets
from waymoot.store.log import LINE, Line

routes = APIRouter(prefix="/api", tags=["conversations"], dependencies=[Depends(operators_only)])
POLL_S, KEEP_ALIVE_S = 0.15, 15
BATCH_SIZE = 500
EVENTS = "text/event-stream"
STREAM = {"description": "An event for each message, whose data is its `Line`.", "content": {EVENTS: {}}}


@routes.get("/conversations")
def search_conversations(state: State, q: Search = "", after: AfterNumber = None, limit: Limit = 50) -> Page[Line]:
    """List conversations by their first message, the latest first.

    `q` is a conversation's id, a user's id, or text in any of its lines.
    """
    return page(state.log.openings(after, limit + 1, q.strip()), limit, lambda line: line.id)


@routes.get("/conversations/{conversation:path}", responses=documented(404))
async def get_conversation(
    conversation: str,
    state: State,
    wait: Annotated[float, Query(ge=0, le=5, description="Seconds to wait: it is logged just after its answer.")] = 0,
) -> Trace:
    """A conversation's messages, ballots and tally."""
    end = monotonic() + wait
    while not (entries := await asyncio.to_thread(state.log.since, 0, conversation, whole=True)):
        if monotonic() >= end:
            raise HTTPException(404, f"the log has no conversation {conversation}; it keeps only the latest")
        await asyncio.sleep(POLL_S / 3)
    return await asyncio.to_thread(Trace.of, entries)


@routes.get("/log", response_class=Response, responses={200: STREAM})
async def follow_log(
    request: Request,
    state: State,
    last_event_id: Annotated[
        int | None, Header(ge=0, le=2**62, description="Start after this message, not now.")
    ] = None,
    seconds: Annotated[float, Query(ge=0, le=86400, description="When the stream ends.")] = 3600,
) -> Response:
    """Follow the message log as server-sent events. The stream also ends when its token stops being valid."""
    start = state.log.start_of_last(0) if last_event_id is None else last_event_id

    async def events(after: int) -> AsyncIterator[str]:
        end, last_sent = monotonic() + seconds, monotonic()
        yield f"id: {after}\n\n"
        while not state.closing and tickets.bearer(state.store, token_of(request.headers)):
            entries = await asyncio.to_thread(state.log.since, after, most=BATCH_SIZE)
            if entries or monotonic() - last_sent > KEEP_ALIVE_S:  # a proxy closes a silent stream
                lines = (f"id: {entry.id}\ndata: {entry.model_dump_json(include=set(LINE))}\n\n" for entry in entries)
                yield "".join(lines) or ":\n\n"
                after, last_sent = entries[-1].id if entries else after, monotonic()
            if monotonic() >= end:
                return
            await asyncio.sleep(POLL_S)

    return StreamingResponse(events(start), media_type=EVENTS, headers={"X-Accel-Buffering": "no"})
