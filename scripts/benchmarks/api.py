"""Calls a society's HTTP API as an app does."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from secrets import token_hex

import httpx
from pydantic import TypeAdapter

from benchmarks.society import Society, Spot, complete_answer
from ontology.recommendation import Answer, Request

ANSWERS = TypeAdapter(list[Answer])


class Api:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self.http = http

    async def answer(self, request: Request) -> Answer:
        """The answer as it comes, perhaps with voters missing."""
        return Answer.model_validate_json(await self._call("POST", "/api/recommendations", _body(request)))

    async def ask(self, request: Request) -> Answer:
        return complete_answer(await self.answer(request))

    async def ask_all(self, requests: list[Request]) -> list[Answer]:
        reply = await self._call("POST", "/api/recommendations/batch", list(map(_body, requests)))
        return list(map(complete_answer, ANSWERS.validate_json(reply)))

    async def rate(self, spot: Spot) -> None:
        await self._call("POST", "/api/ratings", {"user": spot.user, "place": spot.place, "rating": 4})

    async def rate_as_new_user(self, spot: Spot) -> None:
        await self.rate(spot._replace(user=token_hex(8)))

    async def rename(self, spot: Spot) -> None:
        await self._call("PATCH", f"/api/places/{spot.place}", {"name": f"Café {token_hex(4)}"})

    async def forget(self, user: str) -> None:
        await self._call("DELETE", f"/api/users/{user}")

    async def _call(self, method: str, path: str, body: object = None) -> bytes:
        return (await self.http.request(method, path, json=body)).raise_for_status().content


@asynccontextmanager
async def api_of(society: Society) -> AsyncIterator[Api]:
    web = json.loads(society.run("status", "web", "--wait", 60, "--json"))["web"]
    headers = {"Authorization": f"Bearer {web['token']}"}
    limits = httpx.Limits(keepalive_expiry=2)  # sooner than the server closes an idle connection
    async with httpx.AsyncClient(
        base_url=web["url"], headers=headers, limits=limits, timeout=300, trust_env=False
    ) as http:
        yield Api(http)


def _body(request: Request) -> object:
    return request.model_dump(mode="json", exclude_unset=True)
