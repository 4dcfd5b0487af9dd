"""Signing in to the page. A session is a bearer token, because a cookie would also go to the host's other ports."""

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from interfaces.web.errors import documented
from interfaces.web.guard import token_of
from interfaces.web.state import Caller, State
from ontology.accounts import CLIENTS, Role
from ontology.content import Strict
from ontology.recommendation import Method
from ontology.vocabulary import Mood, Weather
from waymoot import demo as town
from waymoot.store import tickets
from waymoot.store.caching import wait_for_caches

routes = APIRouter(prefix="/api/session", tags=["sessions"])


class SignIn(Strict):
    code: str = Field(max_length=200, description="A one-time code from `waymoot link`, or an account's token.")


class Session(BaseModel):
    token: str = Field(description="It lasts a week.")


class Tiles(BaseModel):
    url: str
    credit: str


class SignedIn(BaseModel):
    """Who is signed in, and what the page needs to know of the society."""

    name: str
    role: Role
    user: str | None
    method: Method
    weathers: list[Weather]
    moods: list[Mood]
    tiles: Tiles | None
    notice: str | None
    example: str | None = Field(description="A user to begin with.")


@routes.post("", responses=documented(400, 413))
def sign_in(given: SignIn, state: State) -> Session:
    """Exchange a one-time code, or an account's token, for a session. This route needs no Authorization header."""
    account = tickets.redeem(state.store, given.code.strip())
    if account is None or account.role not in CLIENTS:
        raise HTTPException(401, "this code is wrong, used or expired; `waymoot link` prints a new one")
    return Session(token=tickets.issue(state.store, account.jid, tickets.Ticket.SESSION))


@routes.get("")
async def who_am_i(state: State, caller: Caller) -> SignedIn:
    settings = state.home.settings
    return SignedIn(
        **caller.model_dump(include={"name", "role", "user"}),
        method=settings.method,
        weathers=list(Weather),
        moods=list(Mood),
        tiles=Tiles(url=settings.tile_url, credit=settings.tile_credit) if settings.online else None,
        notice=town.NOTICE if state.home.demo else None,
        example=town.REGULAR if state.home.demo else None,
    )


@routes.delete("", status_code=204)
def sign_out(request: Request, state: State, _caller: Caller) -> None:
    """End this session. An account's own token stays valid until `waymoot account remove`."""
    if tickets.revoke(state.store, token_of(request.headers)):
        wait_for_caches()
