"""Builds the ASGI app from the routes, the page's files and the guard."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from xstatic.pkg import leaflet

from interfaces.web.errors import documented, handle_errors
from interfaces.web.guard import Guard
from interfaces.web.routes import conversations, maps, places, recommendations, records, sessions, society, writes
from interfaces.web.state import AppState

PAGE_FILES = Path(__file__).with_name("page")


class AllowedOriginsCors(CORSMiddleware):
    """CORS for the allowed origins. Others pass on to the guard, which refuses them with the usual JSON error."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["type"] == "http" and Headers(scope=scope).get("origin") in self.allow_origins
        await (super().__call__ if allowed else self.app)(scope, receive, send)


def build(state: AppState) -> ASGIApp:
    app = FastAPI(
        title="Waymoot",
        summary="Where should I go? A society of agents negotiates the answer.",
        version=version("waymoot"),
        docs_url=None,  # both would load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.waymoot = state
    handle_errors(app)
    for module in (recommendations, records, writes, places, maps, conversations, society, sessions):
        app.include_router(module.routes, responses=documented(401, 403, 422, 429, 503))
    app.mount("/page/leaflet", StaticFiles(directory=leaflet.BASE_DIR))
    app.mount("/page", StaticFiles(directory=PAGE_FILES))
    app.add_route("/", lambda _: FileResponse(PAGE_FILES / "index.html"), include_in_schema=False)
    return AllowedOriginsCors(Guard(app, state), state.home.settings.origins, ["*"], ["Authorization", "Content-Type"])
