"""Runs a society on a generated town by the `waymoot` command, as its users do, and times it."""

import os
import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import cache
from pathlib import Path
from random import Random
from subprocess import DEVNULL, Popen, TimeoutExpired, run
from time import perf_counter
from typing import NamedTuple, TypeVar

import psutil

from agents.client import Client, connect
from agents.login import login_as
from ontology.accounts import OPERATOR
from ontology.recommendation import Answer, Request
from waymoot.demo.town import DISTRICT, Size, generate
from waymoot.home import Home
from waymoot.settings import Settings
from waymoot.tables import Tables

T = TypeVar("T")
WAYMOOT = str(Path(sys.executable).with_name("waymoot"))
CITY = Size(users=7000, places=16_000, ratings=300_000, checkins=100_000)
AFTERNOON = "2026-07-04T15:00"
"""The time of every request with a position, so that the same places are open whenever the benchmark runs."""


class Spot(NamedTuple):
    """A user at a place in their own part of town, and what they ask there."""

    user: str
    place: str
    request: Request


class Society:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder, self.tables = folder, folder / "tables"
        self.home = Home(Settings(home=folder / "home"), demo=False)
        ports = {"WAYMOOT_XMPP_PORT": "0", "WAYMOOT_WEB_PORT": "0"}
        self.env = {**os.environ, "WAYMOOT_HOME": str(self.home.folder), **ports}
        self.users: list[str] = []
        self.import_s = self.first_up_s = 0.0
        self._random = Random(0)

    def load(self, tables: Tables) -> None:
        """Write the tables as files, and import them."""
        self.tables.mkdir()
        for name, table in tables.items():
            table.to_csv(self.tables / f"{name}.csv", index=False)
        self.import_s = seconds(lambda: self.run("import", self.tables))
        self.users = sorted(set(tables["ratings"]["user"]))
        self._places = tables["places"][["id", "lat", "lon"]].to_numpy()
        rows = {place: row for row, place in enumerate(self._places[:, 0])}
        self._rated = tables["ratings"].groupby("user")["place"].first().map(rows).to_dict()

    def spot(self) -> Spot:
        """A random user, near a place that they rated. A town lists its places district by district."""
        user = self._random.choice(self.users)
        row = self._rated[user] + self._random.randint(-DISTRICT // 2, DISTRICT // 2)
        place, lat, lon = self._places[min(max(row, 0), len(self._places) - 1)]
        return Spot(user, place, Request.model_validate({"user": user, "at": [lat, lon], "when": AFTERNOON}))

    def requests(self, count: int, seed: int = 0) -> list[Request]:
        return [Request(user=user) for user in Random(seed).choices(self.users, k=count)]

    def run(self, *words: object) -> str:
        done = run([WAYMOOT, *map(str, words)], env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    @contextmanager
    def running(self, *command: object, env: dict[str, str] | None = None) -> Iterator[Popen[bytes]]:
        """Run a command in the background until the block ends. Only its standard error is shown."""
        process = Popen(list(map(str, command)), env=env or self.env, stdout=DEVNULL)
        try:
            yield process
        finally:
            process.terminate()
            with suppress(TimeoutExpired):
                process.wait(10)
            process.kill()
            process.wait()

    @contextmanager
    def up(self) -> Iterator[None]:
        """Run `waymoot up`. The block starts once the society is ready, which is after its first tuning."""
        with self.running(WAYMOOT, "up") as self.process:
            waited_s = seconds(lambda: self.run("status", "--wait", 3600))
            self.first_up_s = self.first_up_s or waited_s
            yield

    async def settle(self) -> None:
        """Return once every agent has caught up with the writes and the models."""
        async with self.clients(1) as (client,):
            await client.catch_up(0)

    @asynccontextmanager
    async def clients(self, count: int) -> AsyncIterator[list[Client]]:
        async with AsyncExitStack() as stack:
            yield [await stack.enter_async_context(connect(login_as(OPERATOR, self.home))) for _ in range(count)]

    def processor_s(self) -> Counter[str]:
        """The processor time used so far by Prosody, by each agent, and by the rest."""
        used = Counter[str]()
        for process in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):  # the greeting ends just after the society is ready
                words = " ".join(process.cmdline()).split()
                name = "Prosody" if "--config" in words else words[-1] if "agent" in words else "the rest"
                used[name] += sum(process.cpu_times()[:2])
        return used

    def memory_mb(self) -> float:
        """The society's PSS, which splits a shared page among its processes. Learning processes are not counted."""
        top = psutil.Process(self.process.pid)
        return sum(process.memory_full_info().pss for process in (top, *top.children())) / 1e6


@cache
def the_city(folder: Path) -> Society:
    """The city, imported. The parts of a run share it, so it is tuned only once."""
    city = Society(folder / "city")
    city.load(generate(CITY))
    return city


def seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


async def milliseconds(ask: Callable[[T], Awaitable[object]], items: Iterable[T]) -> list[float]:
    """Time `ask` on each item, one after the other."""
    times = []
    for item in items:
        started = perf_counter()
        await ask(item)
        times.append(1000 * (perf_counter() - started))
    return times


def complete_answer(outcome: object) -> Answer:
    """Raise unless the answer has ten places and no proposer was missing, since a partial answer would be faster."""
    if not isinstance(outcome, Answer) or outcome.missing or len(outcome.places) < 10:
        raise RuntimeError(f"not a complete answer: {str(outcome)[-600:]}")
    return outcome


def asking(client: Client) -> Callable[[Request], Awaitable[Answer]]:
    async def ask(request: Request) -> Answer:
        return complete_answer(await client.ask(request))

    return ask
