"""`waymoot web`: a client agent that also serves HTTP, and speaks for whoever's token comes with a request."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn

from agents.client import Client
from agents.common.announcing import own_announcement
from agents.common.upkeep import Compact, ReleaseMemory
from agents.login import login_as
from behaviours.presence import Announce
from interfaces.web.app import build
from interfaces.web.state import AppState
from ontology.accounts import CORAG, WEB, jid_of, pointer_to_guide
from waymoot.home import Home


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are the agent's, which stops the server."""
        yield


class Gateway(Client):
    def __init__(self, home: Home, listener: socket.socket) -> None:
        self.state = AppState(home, self)
        super().__init__(login_as(WEB, home))
        self.reply_to_chat = pointer_to_guide(self.jid.domain)
        self.listener = listener
        self.url = home.settings.web_url or _url_of(listener)
        # No access log: a URL names users, and `forget` could not reach it.
        config = uvicorn.Config(
            build(self.state), log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=1
        )
        self._server = Server(config)
        self._serving: asyncio.Task[None] | None = None

    async def setup(self) -> None:
        self._serving = asyncio.create_task(self._server.serve([self.listener.dup()]))
        status = own_announcement(self.url).model_dump_json()
        self.add_behaviour(Announce(jid_of(CORAG, self.jid.domain), status))
        self.add_behaviour(Compact(self.state.mirror))
        self.add_behaviour(ReleaseMemory())

    async def stop(self) -> None:
        self.state.closing = self._server.should_exit = True
        if self._serving:
            await self._serving
        await super().stop()


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
