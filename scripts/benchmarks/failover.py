"""Requests and writes that go on, by XMPP and by HTTP, while one part of a cluster after another is killed."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count, cycle
from typing import Self

import httpx

from agents.client import Client
from ontology.errors import WaymootError
from ontology.recommendation import Request
from ontology.records import CheckIn
from waymoot.home import Home
from waymoot.store.database import Store
from waymoot.store.mirror import whole_store

TICKS, TICK_S = 12, 0.5


class FailoverTest:
    """Two requests and a write start on each tick, whether or not the last have ended, as independent users' would."""

    def __init__(self, client: Client, sites: list[str], requests: list[Request]) -> None:
        self.client, self.sites, self.requests = client, sites, cycle(requests)
        headers = {"Authorization": f"Bearer {Home.find().token_file.read_text()}"}
        self.http = httpx.AsyncClient(headers=headers, timeout=90, trust_env=False)
        self.numbers, self.acknowledged = count(), set[str]()

    async def __aenter__(self) -> Self:
        print("\n| Killed | Complete | A voter missing | Failed | Writes | Writes failed |\n|---|--:|--:|--:|--:|--:|")
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.http.aclose()
        stored = whole_store(Store.open(Home.find()))["checkins"].groupby("user")["count"].sum()
        wrong = [user for user in self.acknowledged if stored.get(user) != 1]
        print(f"\nAcknowledged writes: {len(self.acknowledged)}; lost or doubled: {len(wrong)}")
        if wrong:
            raise RuntimeError(f"lost or doubled: {wrong}")

    async def kill_under_load(self, victim: str, kill: Callable[[], None]) -> None:
        """Kill one part while it is working, keep asking and writing without it, and print the outcomes."""
        asyncio.get_running_loop().call_later(0.01, kill)
        work = []
        for _ in range(TICKS):
            work += [asyncio.create_task(_outcome(step())) for step in (self._ask, self._ask_by_http, self._write)]
            await asyncio.sleep(TICK_S)
        outcomes = await asyncio.gather(*work)
        reads, writes = Counter(outcomes[0::3] + outcomes[1::3]), Counter(outcomes[2::3])
        counts = reads["complete"], reads["missing"], reads["failed"], writes["complete"], writes["failed"]
        print(f"| {victim} | {' | '.join(map(str, counts))} |")
        if set(outcomes[-3:]) != {"complete"}:
            raise RuntimeError(f"answers do not go on without {victim}")

    async def _ask(self) -> bool:
        return not (await self.client.ask(next(self.requests))).missing

    async def _ask_by_http(self) -> bool:
        """Ask by HTTP. Like a proxy, it tries the other web server if the first is down."""
        for site in self.sites:
            with suppress(httpx.TransportError):
                reply = await self.http.post(f"{site}/api/recommendations", json={"user": next(self.requests).user})
                return not reply.raise_for_status().json()["missing"]
        raise WaymootError("no web server answers")

    async def _write(self) -> bool:
        user = f"write-{next(self.numbers)}"
        await self.client.record(CheckIn(user=user, place="p1"))
        self.acknowledged.add(user)
        return True


async def _outcome(step: Awaitable[bool]) -> str:
    try:
        return "complete" if await step else "missing"
    except (WaymootError, httpx.HTTPError):
        return "failed"
