"""Times requests on the city, and compares them with the floor (the messages alone) and with other libraries."""

from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from agents.client import Client
from benchmarks import clustering, libraries
from benchmarks.api import api_of
from benchmarks.floor import floor
from benchmarks.report import heading, row
from benchmarks.society import Society, asking, milliseconds, seconds, the_city
from interfaces.traces import Trace
from ontology.content import MAX_ITEMS
from waymoot.store.database import Store
from waymoot.store.mirror import Mirror

TURNS, REQUESTS_PER_TURN = 10, 100
"""The society and what it is compared with take turns, so that a machine that slows down slows both."""


async def measure(folder: Path) -> None:
    city = the_city(folder)
    heading("The city")
    pandas_s = libraries.pandas_s(city.tables, folder / "pandas.db")
    row("`import`", city.import_s, "s", "pandas `read_csv`, `to_sql`", pandas_s)
    with city.up():
        async with city.clients(1) as (client,):
            single_ms = await _compare_with_floor(city, client, folder / "floor")
            await _compare_with_surprise(city, client)
            row("One top ten by XMPP", single_ms, "ms", "implicit's ALS", libraries.implicit_ms(city.tables))
            row("Memory of the society", city.memory_mb(), "MB")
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
    theirs, batched, ours = [], [], {"XMPP": list[float](), "HTTP": list[float]()}
    async with api_of(city) as api:
        for turn in range(TURNS):
            requests = city.requests(30, seed=100 + turn)
            batches = [city.requests(MAX_ITEMS, seed=first + turn) for first in (200, 300)]
            theirs += [1000 * seconds(partial(top_ten, str(request.user))) for request in requests[:5]]
            ours["XMPP"] += await milliseconds(asking(client), requests)
            ours["HTTP"] += await milliseconds(api.ask, requests)
            batched += [ms / MAX_ITEMS for ms in await milliseconds(api.ask_all, batches)]
    surprise = "Surprise's KNNWithMeans", median(theirs)
    for way, times in ours.items():
        row(f"One top ten by {way}", median(times), "ms", *surprise, faster=True)
    for other in (surprise, ("one top ten by HTTP", median(ours["HTTP"]))):
        row(f"A user in a batch of {MAX_ITEMS}, by HTTP", median(batched), "ms", *other, faster=True)
