"""Middleware that checks every request before its body is read: origin, token, size and the server's load."""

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
from ontology.errors import WaymootError, report
from waymoot.settings import Settings
from waymoot.store import tickets
from waymoot.store.caching import ttl_cached

MAX_BODY, MAX_ANONYMOUS_BODY = 4 * 2**20, 4096
MAX_CALLS, MAX_CALLS_PER_PERSON, MAX_ANONYMOUS_CALLS = 256, 16, 64
MAX_TOTAL_BYTES = 64 * 2**20
"""These four limit what is under way at one time."""
BODY_TIMEOUT_S = 20
PAGE = "/page/"
PUBLIC_ROUTES = {("GET", "/"), ("GET", "/api/health"), ("GET", "/api/ready"), ("POST", "/api/session")}
BUSY = "the web server is busy; try again shortly"
_bearer = ttl_cached(tickets.bearer)


def token_of(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Guard:
    def __init__(self, app: ASGIApp, state: AppState) -> None:
        self.app = app
        self.state = state
        self.settings = state.home.settings
        self.headers = _security_headers(self.settings)
        self._calls: Counter[Account | None] = Counter()
        self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started = perf_counter()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if scope["path"].startswith(PAGE) else "no-store"
                MutableHeaders(scope=message).update(self.headers | {"Cache-Control": caching})
                self.state.metrics.record_response(scope, message["status"], perf_counter() - started)
            await send(message)

        try:
            account = scope.setdefault("state", {})["account"] = self._caller(scope)
            with (
                self._limit_calls(account),
                self._limit_body(Headers(scope=scope), receive, account) as limited_receive,
            ):
                await self.app(scope, limited_receive, send_with_headers)
        except HTTPException as refusal:
            await error(refusal.status_code, refusal.detail)(scope, receive, send_with_headers)
        return None

    def _caller(self, scope: Scope) -> Account | None:
        """Check the origin and the token, and return the token's account; None on the routes that need no token."""
        headers, method = Headers(scope=scope), "GET" if scope["method"] == "HEAD" else scope["method"]
        if not self._origin_is_allowed(headers):
            raise HTTPException(403, "this origin is not allowed; add it to WAYMOOT_WEB_ORIGINS")
        if (method, scope["path"]) in PUBLIC_ROUTES or scope["path"].startswith(PAGE):
            return None
        try:
            account = _bearer(self.state.store, token_of(headers))
        except WaymootError as failure:
            report(failure)
            raise HTTPException(503, "the store cannot be read; see the server's output") from None
        if account is None:
            raise HTTPException(401, "send a valid token as `Authorization: Bearer TOKEN`; see `waymoot account add`")
        if account.role not in CLIENTS:
            raise HTTPException(403, "this needs an operator's or a person's token")
        return account

    @contextmanager
    def _limit_calls(self, account: Account | None) -> Iterator[None]:
        """Count a call while it runs, or refuse it. One person, or anonymous callers, cannot use up the whole limit."""
        is_person = account and account.role == Role.PERSON
        if is_person and self._calls[account] >= MAX_CALLS_PER_PERSON:
            raise HTTPException(429, f"this account has {MAX_CALLS_PER_PERSON} calls under way already")
        if self._calls.total() >= MAX_CALLS or (account is None and self._calls[None] >= MAX_ANONYMOUS_CALLS):
            raise HTTPException(503, BUSY)
        self._calls[account] += 1
        try:
            yield
        finally:
            self._calls -= Counter([account])

    @contextmanager
    def _limit_body(self, headers: Headers, receive: Receive, account: Account | None) -> Iterator[Receive]:
        """Wrap `receive` to enforce the limits on size and time as the body arrives, whatever Content-Length said."""
        limit = MAX_ANONYMOUS_BODY if account is None else PERSONS_BYTES if account.role == Role.PERSON else MAX_BODY
        too_large = HTTPException(413, f"the body is over the limit of {limit // 1024:,} KiB; send smaller batches")
        if int(headers.get("content-length", 0)) > limit:
            raise too_large
        size, deadline = 0, asyncio.get_running_loop().time() + BODY_TIMEOUT_S

        async def limited_receive() -> Message:
            nonlocal size, deadline
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(400, f"the body did not arrive within {BODY_TIMEOUT_S} s") from None
            deadline = deadline if message.get("more_body") else inf
            size += len(message.get("body", b""))
            self._bytes += len(message.get("body", b""))
            if size > limit or self._bytes > MAX_TOTAL_BYTES:
                raise too_large if size > limit else HTTPException(503, BUSY)
            return message

        try:
            yield limited_receive
        finally:
            self._bytes -= size

    def _origin_is_allowed(self, headers: Headers) -> bool:
        """Allow a call without an Origin, from a listed origin, or from our own page.

        A proxy in front may change the scheme or the host, so the scheme is ignored and WAYMOOT_WEB_URL's host counts.
        """
        origin = headers.get("origin")
        own = headers.get("host"), urlsplit(self.settings.web_url or "").netloc or None
        return origin is None or origin in self.settings.origins or origin.partition("://")[2] in own


def _security_headers(settings: Settings) -> dict[str, str]:
    """Headers by which the browser lets the page load only from its own host, and map tiles under `--online`."""
    tiles = urlsplit(settings.tile_url.replace("{s}", "*"))
    images = f"'self' data: {tiles.scheme}://{tiles.netloc}" if settings.online else "'self' data:"
    return {
        "Content-Security-Policy": f"default-src 'self'; img-src {images}; base-uri 'none'; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "strict-origin",
    }
