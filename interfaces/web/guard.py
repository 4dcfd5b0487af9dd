"""What is checked of every request before its body is read: origin, token, size and load."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import perf_counter
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interfaces.web.errors import error
from interfaces.web.state import AppState
from ontology.accounts import CLIENTS, PERSONS_BYTES, Account, Role
from ontology.errors import WaymootError
from waymoot.settings import Settings
from waymoot.store import tickets
from xmpp.behaviour import report

MAX_BODY, MAX_OPEN_BODY = 4 * 2**20, 4096
AT_ONCE, AT_ONCE_FOR_A_PERSON, AT_ONCE_WITHOUT_A_TOKEN = 256, 16, 64
BYTES_AT_ONCE = 64 * 2**20
BODY_S = 20
PAGE = "/page/"
OPEN = {("GET", "/"), ("GET", "/api/health"), ("GET", "/api/ready"), ("POST", "/api/session")}
BUSY = "the web server is busy; try again shortly"


def token_of(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Guard:
    def __init__(self, app: ASGIApp, state: AppState) -> None:
        self.app = app
        self.state = state
        self.settings = state.home.settings
        self.headers = _safety_headers(self.settings)
        self._busy: Counter[Account | None] = Counter()
        self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started = perf_counter()

        async def dressed(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if scope["path"].startswith(PAGE) else "no-store"
                MutableHeaders(scope=message).update(self.headers | {"Cache-Control": caching})
                self.state.metrics.served(scope, message["status"], perf_counter() - started)
            await send(message)

        try:
            account = scope.setdefault("state", {})["account"] = self._caller(scope)
            with self._turn(account), self._body(Headers(scope=scope), receive, account) as bounded:
                await self.app(scope, bounded, dressed)
        except HTTPException as refusal:
            await error(refusal.status_code, refusal.detail)(scope, receive, dressed)
        return None

    def _caller(self, scope: Scope) -> Account | None:
        """None on the routes that need no token."""
        headers, method = Headers(scope=scope), "GET" if scope["method"] == "HEAD" else scope["method"]
        if not self._is_welcome(headers):
            raise HTTPException(403, "this origin is not allowed; add it to WAYMOOT_WEB_ORIGINS")
        if (method, scope["path"]) in OPEN or scope["path"].startswith(PAGE):
            return None
        try:
            account = tickets.bearer(self.state.store, token_of(headers))
        except WaymootError as failure:
            report(failure)
            raise HTTPException(503, "the store cannot be read; see the server's output") from None
        if account is None:
            raise HTTPException(401, "send a valid token as `Authorization: Bearer TOKEN`; see `waymoot account add`")
        if account.role not in CLIENTS:
            raise HTTPException(403, "this needs an operator's or a person's token")
        return account

    @contextmanager
    def _turn(self, account: Account | None) -> Iterator[None]:
        """Neither one person nor all callers without a token can take every turn."""
        is_person = account and account.role == Role.PERSON
        if is_person and self._busy[account] >= AT_ONCE_FOR_A_PERSON:
            raise HTTPException(429, f"this account has {AT_ONCE_FOR_A_PERSON} calls under way already")
        if self._busy.total() >= AT_ONCE or (account is None and self._busy[None] >= AT_ONCE_WITHOUT_A_TOKEN):
            raise HTTPException(503, BUSY)
        self._busy[account] += 1
        try:
            yield
        finally:
            self._busy -= Counter([account])

    @contextmanager
    def _body(self, headers: Headers, receive: Receive, account: Account | None) -> Iterator[Receive]:
        """A body is held to its limits as it comes, whatever its header said."""
        most = MAX_OPEN_BODY if account is None else PERSONS_BYTES if account.role == Role.PERSON else MAX_BODY
        too_large = HTTPException(413, f"the body is over the limit of {most // 1024:,} KiB; send smaller batches")
        if int(headers.get("content-length", 0)) > most:
            raise too_large
        size, due = 0, asyncio.get_running_loop().time() + BODY_S

        async def bounded() -> Message:
            nonlocal size, due
            try:
                async with asyncio.timeout_at(due):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(400, f"the body did not arrive within {BODY_S} s") from None
            due = due if message.get("more_body") else inf
            size += len(message.get("body", b""))
            self._bytes += len(message.get("body", b""))
            if size > most or self._bytes > BYTES_AT_ONCE:
                raise too_large if size > most else HTTPException(503, BUSY)
            return message

        try:
            yield bounded
        finally:
            self._bytes -= size

    def _is_welcome(self, headers: Headers) -> bool:
        """A browser names the origin of a page that calls another. A proxy in front may change the scheme or host."""
        origin = headers.get("origin")
        own = headers.get("host"), urlsplit(self.settings.web_url or "").netloc or None
        return origin is None or origin in self.settings.origins or origin.partition("://")[2] in own


def _safety_headers(settings: Settings) -> dict[str, str]:
    """The browser itself holds the page to its own host, and to the tiles under `--online`."""
    tiles = urlsplit(settings.tile_url.replace("{s}", "*"))
    images = f"'self' data: {tiles.scheme}://{tiles.netloc}" if settings.online else "'self' data:"
    return {
        "Content-Security-Policy": f"default-src 'self'; img-src {images}; base-uri 'none'; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "strict-origin",
    }
