"""What every route works with: the society, the store, and who is calling."""

from functools import lru_cache
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPBearer

from agents.client import Client
from interfaces.web.metrics import Metrics
from ontology.accounts import Account, Role
from ontology.errors import NotReady
from waymoot.home import Home
from waymoot.proposer import Model
from waymoot.store import generations
from waymoot.store.database import Store
from waymoot.store.log import Log
from waymoot.store.mirror import Mirror

BEARER = HTTPBearer(description="An account's token from `waymoot account add`, or a session's.", auto_error=False)


class AppState:
    def __init__(self, home: Home, client: Client) -> None:
        self.home = home
        self.store = Store.open(home)
        self.log = Log.open(home)
        self.mirror = Mirror(self.store)
        self.metrics = Metrics()
        self.closing = False
        self._client = client
        self._model = lru_cache(2)(lambda agent, _generation: generations.load_model(self.store, agent))

    def model(self, agent: str) -> Model:
        """An agent's model in the generation in use."""
        return self._model(agent, generations.current(self.store).number)

    @property
    def society(self) -> Client:
        """The client agent. While it is disconnected this raises, so that a caller need not wait for a timeout."""
        if not self._client.online.is_set():
            raise NotReady("the XMPP server is away; try again shortly")
        return self._client


async def _app_state(request: Request) -> AppState:
    return request.app.state.waymoot


async def _caller(request: Request, _documented: Annotated[object, Security(BEARER)]) -> Account:
    """The account that the guard found for the token. `_documented` only puts the token into the OpenAPI schema."""
    return request.state.account


State = Annotated[AppState, Depends(_app_state)]
Caller = Annotated[Account, Depends(_caller)]


async def operators_only(caller: Caller) -> None:
    if caller.role != Role.OPERATOR:
        raise HTTPException(403, "this needs an operator's token")
