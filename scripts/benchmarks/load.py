"""Many clients at once on the city, with writes among their requests and a tuning under way."""

import asyncio
from collections import Counter
from pathlib import Path
from time import perf_counter

import numpy as np

from agents.client import Client
from benchmarks.society import the_city
from ontology.errors import WaymootError
from ontology.records import CheckIn

REQUESTS, CLIENTS, WRITE_EVERY, STAGES = 20_000, 32, 100, 10


async def measure(folder: Path) -> None:
    city = the_city(folder)
    waiting, outcomes = enumerate(city.requests(REQUESTS), 1), Counter[str]()
    times_ms, memory_mb = list[float](), list[float]()

    async def work(client: Client) -> None:
        for number, request in waiting:
            if number % WRITE_EVERY == 0:
                await client.record(CheckIn(user=request.user, place=f"p{number // WRITE_EVERY}"))
            if number % (REQUESTS // STAGES) == 0:
                memory_mb.append(await asyncio.to_thread(city.memory_mb))
            asked = perf_counter()
            try:
                outcomes[
                    "answered, but with a voter missing" if (await client.ask(request)).missing else "complete"
                ] += 1
            except WaymootError as error:
                outcomes[f"failed: {error}"] += 1
            times_ms.append(1000 * (perf_counter() - asked))

    async def tune(client: Client) -> str:
        tuned = await client.tune()
        return f"{tuned.gist()} after {len(times_ms):,} requests; failed or missing: {[*tuned.failed, *tuned.missing]}"

    with city.up():
        async with city.clients(CLIENTS) as clients:
            started, tuning = perf_counter(), asyncio.create_task(tune(clients[0]))
            await asyncio.gather(*map(work, clients))
            rate, (p50, p99) = REQUESTS / (perf_counter() - started), np.percentile(times_ms, (50, 99))
            print(f"\n{REQUESTS:,} requests from {CLIENTS} clients, a write for each {WRITE_EVERY}: {dict(outcomes)}")
            print(f"{rate:.0f} a second; p50 {p50:.0f} ms, p99 {p99:.0f} ms. Tuning: {await tuning}")
            print(f"Memory in MB, after each tenth: {', '.join(f'{mb:.0f}' for mb in memory_mb)}")
    if any(outcome.startswith("failed") for outcome in outcomes):
        raise RuntimeError("not every request was answered")
