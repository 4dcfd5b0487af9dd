"""Times requests on the city, and compares them with the floor (the messages alone) and with other libraries."""

import json
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx
import numpy as np

from agents.client import Client
from benchmarks import clustering, libraries
from benchmarks.floor import floor
from benchmarks.report import heading, row
from benchmarks.society import CITY, Society, asking, complete_answer, median_after_write_ms, milliseconds, seconds
from interfaces.traces import Trace
from ontology.recommendation import Answer, Request
from waymoot.store.database import Store
from waymoot.store.mirror import Mirror

TURNS, REQUESTS_PER_TURN = 10, 100
"""The society and what it is compared with take turns, so that a machine that slows down slows both."""


async def measure(folder: Path) -> None:
    city = Society(folder / "city")
    city.write_town(CITY)
    heading("The city")
    pandas_s = libraries.pandas_s(city.tables, folder / "pandas.db")
    row("`import`", seconds(lambda: city.run("import", city.tables)), "s", "pandas `read_csv`, `to_sql`", pandas_s)
    with city.up():
        async with city.clients(1) as (client,):
            single_ms = await _compare_with_floor(city, client, folder / "floor")
            await _compare_with_surprise(city, client)
            row("One top ten by XMPP", single_ms, "ms", "implicit's ALS", libraries.implicit_ms(city.tables))
            row("Users, in batches of 100", await _in_batches(city, client), "/s", "single requests", 1000 / single_ms)
            row("Memory of the society", city.memory_mb(), "MB")
            written_ms = await median_after_write_ms(client, city.requests(20, seed=22))
            row("One request, right after a write", written_ms, "ms", "p50", single_ms)
        row("`waymoot ask`, from start to end", seconds(lambda: city.run("ask", "--user", "ana")), "s")
    clustering.compare(Mirror(Store.open(city.home)).latest())


async def _compare_with_floor(city: Society, client: Client, folder: Path) -> float:
    ask = asking(client)
    everyone_votes = next(a for a in [await ask(request) for request in city.requests(50)] if not a.refused)
    trace = Trace.model_validate_json(city.run("trace", everyone_votes.conversation, "--json"))
    ours, theirs, before = [], [], city.processor_s()
    async with floor(folder, trace) as send_recording:
        for turn in range(TURNS):
            theirs += await milliseconds(send_recording, range(REQUESTS_PER_TURN))
            ours += await milliseconds(ask, city.requests(REQUESTS_PER_TURN, seed=1 + turn))
    beside = f"p50 of the floor's {len(trace.messages)} messages"
    for percentile in (50, 99):
        row(f"One request, p{percentile}", float(np.percentile(ours, percentile)), "ms", beside, median(theirs))
    used = city.processor_s() - before
    for process, total_s in [("all processes", used.total()), *used.most_common()]:
        row(f"Processor time for one request: {process}", 1000 * total_s / len(ours), "ms")
    return median(ours)


async def _compare_with_surprise(city: Society, client: Client) -> None:
    top_ten = libraries.surprise_top_ten(city.tables)
    web = json.loads(city.run("status", "--json"))["web"]
    headers = {"Authorization": f"Bearer {web['token']}"}
    async with httpx.AsyncClient(base_url=web["url"], headers=headers, trust_env=False) as http:

        async def by_http(request: Request) -> None:
            reply = await http.post("/api/recommendations", json={"user": request.user})
            complete_answer(Answer.model_validate_json(reply.content))

        theirs, ours = [], {"XMPP": list[float](), "HTTP": list[float]()}
        for turn in range(TURNS):
            requests = city.requests(30, seed=100 + turn)
            theirs += [1000 * seconds(partial(top_ten, request.user)) for request in requests[:5]]
            ours["XMPP"] += await milliseconds(asking(client), requests)
            ours["HTTP"] += await milliseconds(by_http, requests)
    for way, times in ours.items():
        row(f"One top ten by {way}", median(times), "ms", "Surprise's KNNWithMeans", median(theirs), faster=True)


async def _in_batches(city: Society, client: Client) -> float:
    requests, started = city.requests(2000, seed=21), perf_counter()
    return len(list(map(complete_answer, await client.ask_all(requests)))) / (perf_counter() - started)
