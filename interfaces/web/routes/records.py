"""Ratings, check-ins, friendship, trust and users. Pairs of ids go in the body or query, as an id may hold a slash."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import BaseModel

from interfaces.web.desk import Caller, Here, check_own, operators_only
from interfaces.web.errors import documented
from interfaces.web.paging import After, AfterNumber, Limit, Page, Search, page
from ontology.content import Problem, parse_item
from ontology.fields import Id, Time
from ontology.records import Befriend, CheckIn, Forget, Key, Rate, Receipt, Trust
from waymoot import browsing
from waymoot.store.listing import rows_of

routes = APIRouter(prefix="/api", responses=documented(400, 404, 413))
Named = Annotated[Id, Query()]


class Row(BaseModel):
    seq: int
    user: str


class VisitRow(Row):
    place: str
    time: datetime | None
    weather: str | None
    mood: str | None
    traffic: str | None
    temperature: float | None
    season: str | None
    daytime: str | None
    model_labelled: str | None


class RatingRow(VisitRow):
    rating: float


class CheckInRow(VisitRow):
    count: int


class FriendshipRow(Row):
    """While it is pending, `user` has asked and `friend` has not agreed."""

    friend: str
    pending: bool


class TrustRow(Row):
    trusts: str
    degree: float


async def _removing(desk: Here, caller: Caller, kind: Any, **fields: object) -> Receipt:
    removal = parse_item(fields | {"remove": True}, kind)
    if isinstance(removal, Problem):
        raise HTTPException(422, removal.error)
    return await desk.society.record(removal, caller.jid)


@routes.post("/ratings", tags=["ratings"])
async def rate(rating: Rate, desk: Here, caller: Caller) -> Receipt:
    """It replaces the user's earlier rating of the place, and shows in the very next answer."""
    return await desk.society.record(rating, caller.jid)


@routes.delete("/ratings", tags=["ratings"])
async def remove_rating(user: Named, place: Named, desk: Here, caller: Caller) -> Receipt:
    return await _removing(desk, caller, Rate, user=user, place=place)


@routes.post("/checkins", tags=["checkins"])
async def check_in(checkin: CheckIn, desk: Here, caller: Caller) -> Receipt:
    """Give its `time` or a `key`, so that a retry is stored once."""
    return await desk.society.record(checkin, caller.jid)


@routes.delete("/checkins", tags=["checkins"])
async def remove_check_in(
    user: Named, place: Named, desk: Here, caller: Caller, time: Time | None = None, key: Key | None = None
) -> Receipt:
    """The one at `time`, or else the latest."""
    return await _removing(desk, caller, CheckIn, user=user, place=place, time=time, key=key)


@routes.post("/friends", tags=["friends"])
async def befriend(wish: Befriend, desk: Here, caller: Caller) -> Receipt:
    """An operator speaks for both sides. A person's is pending until the other side sends its own."""
    return await desk.society.record(wish, caller.jid)


@routes.delete("/friends", tags=["friends"])
async def remove_friendship(user: Named, friend: Named, desk: Here, caller: Caller) -> Receipt:
    return await _removing(desk, caller, Befriend, user=user, friend=friend)


@routes.post("/trust", tags=["trust"])
async def declare_trust(trust: Trust, desk: Here, caller: Caller) -> Receipt:
    return await desk.society.record(trust, caller.jid)


@routes.delete("/trust", tags=["trust"])
async def remove_trust(user: Named, trusts: Named, desk: Here, caller: Caller) -> Receipt:
    return await _removing(desk, caller, Trust, user=user, trusts=trusts)


def _add_list(table: str, row: type[Row]) -> None:
    @routes.get(f"/{table}", tags=[table], name=f"list_{table}", response_model=Page[row])  # type: ignore[valid-type]
    def listed(user: Named, desk: Here, caller: Caller, after: AfterNumber = None, limit: Limit = 50) -> Page[Row]:
        """One user's rows, the latest written first."""
        check_own(caller, user)
        rows = [row.model_validate(found) for found in rows_of(desk.store, table, user, after, limit + 1)]
        return page(rows, limit, lambda found: found.seq)


_add_list("ratings", RatingRow)
_add_list("checkins", CheckInRow)
_add_list("friends", FriendshipRow)
_add_list("trust", TrustRow)


@routes.get("/users", tags=["users"], dependencies=[Depends(operators_only)])
def search_users(desk: Here, q: Search = "", after: After = None, limit: Limit = 50) -> Page[str]:
    """The ids of those whom a row names, in order."""
    return page(browsing.users(desk.mirror.latest(), q, after, limit + 1), limit, str)


@routes.delete("/users/{user:path}", tags=["users"])
async def forget(user: Id, desk: Here, caller: Caller) -> Receipt:
    """Erase the user's rows, private places, accounts and conversations."""
    return await desk.society.record(Forget(user=user), caller.jid)
