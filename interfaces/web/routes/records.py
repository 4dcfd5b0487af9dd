"""The routes for ratings, check-ins, friendship, trust, tastes, feedback, consents and users.

Pairs of ids go in the body or the query, not the path, because an id may hold a slash.
"""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query

from interfaces.web.errors import documented
from interfaces.web.paging import After, AfterNumber, Limit, Page, Search, page
from interfaces.web.state import Caller, State, operators_only
from ontology.access import vet_list
from ontology.content import Problem, parse_item
from ontology.fields import Id, TasteCategory, Time
from ontology.records import Befriend, CheckIn, Consent, Feedback, Forget, Key, Merge, Rate, Receipt, Taste, Trust
from ontology.rows import (
    CheckInRow,
    ConsentRow,
    FeedbackRow,
    FriendshipRow,
    RatingRow,
    Rows,
    RowsWanted,
    TasteRow,
    TrustRow,
)
from ontology.vocabulary import FeedbackKind
from waymoot.evidence import browsing
from waymoot.store.listing import all_rows_of, rows_of

routes = APIRouter(prefix="/api", responses=documented(400, 404, 413))
Named = Annotated[Id, Query()]


def _checked(kind: Any, fields: dict[str, object]) -> Any:
    item = parse_item(fields, kind)
    if isinstance(item, Problem):
        raise HTTPException(422, item.error)
    return item


async def _remove(state: State, caller: Caller, act: Any, **fields: object) -> Receipt:
    return await state.society.record(_checked(act, fields | {"remove": True}), caller.jid)


def _list_rows(state: State, caller: Caller, **fields: object) -> Rows:
    wanted = _checked(RowsWanted, fields)
    if problem := vet_list(caller, wanted):
        raise HTTPException(403, problem.error)
    return rows_of(state.store, wanted)


@routes.post("/ratings", tags=["ratings"])
async def rate(rating: Rate, state: State, caller: Caller) -> Receipt:
    """It replaces the user's earlier rating of the place, and shows in the very next answer."""
    return await state.society.record(rating, caller.jid)


@routes.delete("/ratings", tags=["ratings"])
async def remove_rating(user: Named, place: Named, state: State, caller: Caller) -> Receipt:
    return await _remove(state, caller, Rate, user=user, place=place)


@routes.post("/checkins", tags=["checkins"])
async def check_in(checkin: CheckIn, state: State, caller: Caller) -> Receipt:
    """Give its `time` or a `key`, so that a retry is stored once."""
    return await state.society.record(checkin, caller.jid)


@routes.delete("/checkins", tags=["checkins"])
async def remove_check_in(
    user: Named, place: Named, state: State, caller: Caller, time: Time | None = None, key: Key | None = None
) -> Receipt:
    """The one at `time`, or else the latest."""
    return await _remove(state, caller, CheckIn, user=user, place=place, time=time, key=key)


@routes.post("/friends", tags=["friends"])
async def befriend(wish: Befriend, state: State, caller: Caller) -> Receipt:
    """An operator speaks for both sides. A person's is pending until the other side sends its own."""
    return await state.society.record(wish, caller.jid)


@routes.delete("/friends", tags=["friends"])
async def remove_friendship(user: Named, friend: Named, state: State, caller: Caller) -> Receipt:
    """Trust between the two ends with it."""
    return await _remove(state, caller, Befriend, user=user, friend=friend)


@routes.post("/trust", tags=["trust"])
async def declare_trust(trust: Trust, state: State, caller: Caller) -> Receipt:
    """A person can trust only a friend."""
    return await state.society.record(trust, caller.jid)


@routes.delete("/trust", tags=["trust"])
async def remove_trust(user: Named, trusts: Named, state: State, caller: Caller) -> Receipt:
    """Either of the two may end it."""
    return await _remove(state, caller, Trust, user=user, trusts=trusts)


@routes.post("/tastes", tags=["tastes"])
async def state_taste(taste: Taste, state: State, caller: Caller) -> Receipt:
    """It shows in the very next answer. The receipt's `note` says if the category is no known kind of place."""
    return await state.society.record(taste, caller.jid)


@routes.delete("/tastes", tags=["tastes"])
async def remove_taste(
    user: Named, category: Annotated[TasteCategory, Query()], state: State, caller: Caller
) -> Receipt:
    return await _remove(state, caller, Taste, user=user, category=category)


@routes.post("/feedback", tags=["feedback"])
async def give_feedback(feedback: Feedback, state: State, caller: Caller) -> Receipt:
    """A save replaces a dismissal of the place, and the other way round. With its `conversation`, it is counted."""
    return await state.society.record(feedback, caller.jid)


@routes.delete("/feedback", tags=["feedback"])
async def remove_feedback(
    user: Named, place: Named, state: State, caller: Caller, kind: FeedbackKind | None = None, key: Key | None = None
) -> Receipt:
    """That of one `kind`, or else all on the place."""
    return await _remove(state, caller, Feedback, user=user, place=place, kind=kind, key=key)


@routes.post("/consents", tags=["consents"])
async def give_consent(consent: Consent, state: State, caller: Caller) -> Receipt:
    """Turn groups on or off: whether the user's friends may name them in `with`."""
    return await state.society.record(consent, caller.jid)


@routes.delete("/consents", tags=["consents"])
async def remove_consent(user: Named, state: State, caller: Caller) -> Receipt:
    """Without a row, groups are off."""
    return await _remove(state, caller, Consent, user=user)


@routes.get("/ratings", tags=["ratings"], response_model=Page[RatingRow])
def list_ratings(
    user: Named, state: State, caller: Caller, place: Id | None = None, after: AfterNumber = None, limit: Limit = 50
) -> Rows:
    """One user's, the latest written first."""
    return _list_rows(state, caller, table="ratings", user=user, place=place, after=after, limit=limit)


@routes.get("/checkins", tags=["checkins"], response_model=Page[CheckInRow])
def list_checkins(
    user: Named, state: State, caller: Caller, place: Id | None = None, after: AfterNumber = None, limit: Limit = 50
) -> Rows:
    """One user's, the latest written first."""
    return _list_rows(state, caller, table="checkins", user=user, place=place, after=after, limit=limit)


@routes.get("/friends", tags=["friends"], response_model=Page[FriendshipRow])
def list_friends(user: Named, state: State, caller: Caller, after: AfterNumber = None, limit: Limit = 50) -> Rows:
    """One user's, whichever side asked, the latest written first."""
    return _list_rows(state, caller, table="friends", user=user, after=after, limit=limit)


@routes.get("/trust", tags=["trust"], response_model=Page[TrustRow])
def list_trust(
    state: State,
    caller: Caller,
    user: Id | None = None,
    trusts: Id | None = None,
    after: AfterNumber = None,
    limit: Limit = 50,
) -> Rows:
    """Whom `user` trusts, or who trusts the user `trusts`. The latest written come first."""
    return _list_rows(state, caller, table="trust", user=user, trusts=trusts, after=after, limit=limit)


@routes.get("/tastes", tags=["tastes"], response_model=Page[TasteRow])
def list_tastes(user: Named, state: State, caller: Caller, after: AfterNumber = None, limit: Limit = 50) -> Rows:
    """One user's, the latest written first."""
    return _list_rows(state, caller, table="tastes", user=user, after=after, limit=limit)


@routes.get("/feedback", tags=["feedback"], response_model=Page[FeedbackRow])
def list_feedback(
    user: Named, state: State, caller: Caller, place: Id | None = None, after: AfterNumber = None, limit: Limit = 50
) -> Rows:
    """One user's, the latest written first."""
    return _list_rows(state, caller, table="feedback", user=user, place=place, after=after, limit=limit)


@routes.get("/consents", tags=["consents"], response_model=Page[ConsentRow])
def list_consents(user: Named, state: State, caller: Caller) -> Rows:
    """The user's one row, if they have any."""
    return _list_rows(state, caller, table="consents", user=user)


@routes.get("/export", tags=["users"])
def export_user(user: Named, state: State, caller: Caller) -> dict[str, list[dict[str, Any]]]:
    """By table, all the rows that the user wrote or may list, and their private places."""
    if problem := vet_list(caller, RowsWanted(table="ratings", user=user)):
        raise HTTPException(403, problem.error)
    return all_rows_of(state.store, user)


@routes.post("/merge", tags=["users"], dependencies=[Depends(operators_only)])
async def merge_users(merge: Merge, state: State, caller: Caller) -> Receipt:
    """Give one user's rows, private places and accounts to another. Where both have a row, the later wins."""
    return await state.society.record(merge, caller.jid)


@routes.get("/users", tags=["users"], dependencies=[Depends(operators_only)])
def search_users(state: State, q: Search = "", after: After = None, limit: Limit = 50) -> Page[str]:
    """The ids of those whom a row names, in order."""
    return page(browsing.users(state.mirror.latest(), q, after, limit + 1), limit, str)


@routes.delete("/users/{user:path}", tags=["users"])
async def forget(user: Id, state: State, caller: Caller) -> Receipt:
    """Erase the user's rows, private places, accounts and conversations."""
    return await state.society.record(Forget(user=user), caller.jid)
