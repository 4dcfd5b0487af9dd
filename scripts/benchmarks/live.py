"""The city behind a live app: requests have a position, and come by HTTP among writes."""

import asyncio
from collections import Counter
from itertools import cycle
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import writes
from benchmarks.api import Api, api_of
from benchmarks.report import count, heading, row
from benchmarks.society import Society, milliseconds, the_city

CLIENTS, WRITE_EVERY = 8, 10
STILL_S, LIVE_S, COMPACTED_S = 30, 100, 55
"""The turn with writes is long enough to hold two compactions. The last one is over so long after it."""
FORGETS, FORGET_EVERY_S = 12, 5


class Traffic:
    """Clients that call without a pause, and a count of what they got."""

    def __init__(self, city: Society, api: Api, with_writes: bool) -> None:
        self.city, self.api = city, api
        self.is_write = cycle([False] * (WRITE_EVERY - 1) + [with_writes])
        self.counts, self.seconds = Counter[str](), 0.0

    async def run_until(self, end: asyncio.Future[object]) -> None:
        started = perf_counter()
        await asyncio.gather(end, *(self._call_until(end) for _ in range(CLIENTS)))
        self.seconds += perf_counter() - started

    def per_second(self, what: str) -> float:
        return self.counts[what] / self.seconds

    async def _call_until(self, end: asyncio.Future[object]) -> None:
        while not end.done():
            spot = self.city.spot()
            if next(self.is_write):
                await self.api.rate(spot)
                self.counts.update(calls=1)
            else:
                answer = await self.api.answer(spot.request)
                self.counts.update(calls=1, answers=1, lacking=bool(answer.missing))


async def measure(folder: Path) -> None:
    city = the_city(folder)
    with city.up():
        heading("A live city, by HTTP and with positions")
        async with api_of(city) as api:
            await _compare_throughput(city, api)
            row("Memory of the society, after that", city.memory_mb(), "MB")
            await writes.compare_with_usual(city)
            await _forget_under_load(city, api)


async def _compare_throughput(city: Society, api: Api) -> None:
    still, live = Traffic(city, api, with_writes=False), Traffic(city, api, with_writes=True)
    await city.settle()
    for traffic, seconds, pause in ((still, STILL_S, 0), (live, LIVE_S, COMPACTED_S), (still, STILL_S, 0)):
        await traffic.run_until(asyncio.create_task(asyncio.sleep(seconds)))
        await asyncio.sleep(pause)
    figure = f"Calls from {CLIENTS} clients, one in {WRITE_EVERY} a rating"
    row(figure, live.per_second("calls"), "/s", "no writes", still.per_second("calls"))
    row("Of those, requests", live.per_second("answers"), "/s", "no writes", still.per_second("answers"))
    count("Answers in that mix that lack a voter", live.counts["lacking"], live.counts["answers"])


async def _forget_under_load(city: Society, api: Api) -> None:
    traffic, forget_ms = Traffic(city, api, with_writes=True), list[float]()

    async def forget_and_edit() -> None:
        for _ in range(FORGETS):
            started = perf_counter()
            forget_ms.extend(await milliseconds(api.forget, [city.users.pop()]))
            await api.rename(city.spot())
            await asyncio.sleep(started + FORGET_EVERY_S - perf_counter())

    await traffic.run_until(asyncio.create_task(forget_and_edit()))
    row(f"Calls, with a `forget` and a place's edit every {FORGET_EVERY_S} s", traffic.per_second("calls"), "/s")
    count("Answers in that mix that lack a voter", traffic.counts["lacking"], traffic.counts["answers"])
    row("A `forget` in that mix, p50", median(forget_ms), "ms")
    row("A `forget` in that mix, the slowest", max(forget_ms), "ms")
