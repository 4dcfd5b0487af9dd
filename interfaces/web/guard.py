"""What is checked of every request before a route sees it, and so before its body is read: origin, token and size."""

from time import perf_counter
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interfaces.web.desk import Desk
from interfaces.web.errors import error
from ontology.accounts import CLIENTS
from ontology.errors import WaymootError
from waymoot.settings import Settings
from waymoot.store import tickets

MAX_BODY = 4 * 2**20
PAGE = "/page/"
OPEN = {("GET", "/"), ("GET", "/api/health"), ("GET", "/api/ready"), ("POST", "/api/session")}
TOO_LARGE = f"the body is over the limit of {MAX_BODY >> 20} MiB; send smaller batches"


def token_of(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Guard:
    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self.app = app
        self.desk = desk
        self.settings = desk.home.settings
        self.headers = _safety_headers(self.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, size = perf_counter(), 0

        async def bounded() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BODY:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def dressed(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-cache" if scope["path"].startswith(PAGE) else "no-store"
                MutableHeaders(scope=message).update(self.headers | {"Cache-Control": caching})
                self.desk.metrics.served(scope, message["status"], perf_counter() - started)
            await send(message)

        try:
            refusal = self._refusal(scope)
        except WaymootError as failure:
            refusal = error(503, str(failure))
        return await (refusal or self.app)(scope, bounded, dressed)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, method = Headers(scope=scope), "GET" if scope["method"] == "HEAD" else scope["method"]
        if not self._is_welcome(headers):
            return error(403, "this origin is not allowed; add it to WAYMOOT_WEB_ORIGINS")
        if (method, scope["path"]) not in OPEN and not scope["path"].startswith(PAGE):
            account = tickets.bearer(self.desk.store, token_of(headers))
            if account is None:
                return error(401, "send a valid token as `Authorization: Bearer TOKEN`; see `waymoot account add`")
            if account.role not in CLIENTS:
                return error(403, "this needs an operator's or a person's token")
            scope.setdefault("state", {})["account"] = account
        return error(413, TOO_LARGE) if int(headers.get("content-length", 0)) > MAX_BODY else None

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
