"""Reads, writes, imports and tunings on an invented town, while processes of the society are killed and frozen.

Usage: .venv/bin/python scripts/chaos.py [--seconds 600] [--faults 50] [--seed 0]

It goes on until both the seconds and the faults are reached, and fails if an acknowledged write is lost or doubled, an
import is half made, a request outlasts its deadline, or the society is not ready within 15 s of a fault's end. The seed
fixes the faults and their order; what each one interrupts is up to the machine.
"""

import argparse
import asyncio
import json
import os
import signal
import socket
import sys
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import monotonic

import httpx
import psutil

from agents.client import Client, connect
from agents.common.built_in import BUILT_IN_AGENTS
from ontology.errors import WaymootError
from ontology.recommendation import Request
from ontology.records import CheckIn
from waymoot.demo.town import generate
from waymoot.home import Home
from waymoot.store.database import Store
from waymoot.store.mirror import whole_store

WAYMOOT = str(Path(sys.executable).with_name("waymoot"))
SIGNS = {"Prosody": "--config", "web": "web", "up": "up", "learning": "agents.common.learner", "import": "import"}
SIGNS |= {name: name for name in BUILT_IN_AGENTS}
"""The word by which each victim is known in a command line."""
READY_S, FREEZE_S = 15, (0.5, 8)
DEADLINES_S = {"ask": 16, "write": 61, "http": 61, "tune": 300, "import": 180}
"""The longest that a client may be kept waiting: its own deadlines and retries; for a tuning, ample on this town."""
IMPORTED = 2000
ANA = Request(user="ana")


class Trial:
    up: asyncio.subprocess.Process

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.output = (folder / "output").open("w")
        self.outcomes: Counter[str] = Counter()
        self.longest_s: dict[str, float] = {}
        self.violations: list[str] = []
        self.acknowledged: set[str] = set()
        self.recoveries_s: list[float] = []
        self.over = False
        self.numbers = count()

    async def run(self, *words: object) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(WAYMOOT, *map(str, words), stdout=self.output, stderr=self.output)

    async def repeat(self, kind: str, pause: float, step: Callable[[], Awaitable[object]]) -> None:
        """An error is an outcome like any other. Only silence past the deadline is a violation."""
        while not self.over:
            started = monotonic()
            try:
                await asyncio.wait_for(step(), DEADLINES_S[kind])
                self.outcomes[f"{kind} done"] += 1
            except (WaymootError, httpx.HTTPError):
                self.outcomes[f"{kind} failed"] += 1
            except TimeoutError:
                self.violations.append(f"a request hung: {kind}")
            self.longest_s[kind] = max(self.longest_s.get(kind, 0), round(monotonic() - started, 1))
            while not self.over and monotonic() - started < pause:
                await asyncio.sleep(0.05)

    async def write(self, client: Client) -> None:
        """A check-in without a time, which would be stored twice if its retry were not known."""
        user = f"write-{next(self.numbers)}"
        await client.record(CheckIn(user=user, place="p1"))
        self.acknowledged.add(user)

    async def write_by_http(self, http: httpx.AsyncClient) -> None:
        """As an app would: it sends the same key again after any failure."""
        user = f"write-{next(self.numbers)}"
        with suppress(httpx.HTTPError):
            (await http.post("/api/checkins", json={"user": user, "place": "p2", "key": user})).raise_for_status()
            self.acknowledged.add(user)
        (await http.post("/api/checkins", json={"user": user, "place": "p2", "key": user})).raise_for_status()
        self.acknowledged.add(user)

    async def import_(self) -> None:
        user, file = f"import-{next(self.numbers)}", self.folder / "checkins.csv"
        file.write_text("user,place,time\n" + "".join(f"{user},p3,{1_700_000_000 + n}\n" for n in range(IMPORTED)))
        if await (await self.run("import", file)).wait():
            raise WaymootError("the import failed")
        self.acknowledged.add(user)

    async def inflict(self, victim: str, frozen_s: float | None, client: Client) -> None:
        """A victim that comes and goes is waited for."""
        while not (found := [p for p in psutil.Process().children(recursive=True) if SIGNS[victim] in _words(p)]):
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.8 if victim in ("import", "learning") else 0)  # into its work
        with suppress(psutil.NoSuchProcess):
            found[0].send_signal(signal.SIGSTOP if frozen_s else signal.SIGKILL)
            await asyncio.sleep(frozen_s or 0.1)
            found[0].send_signal(signal.SIGCONT)
        ended = monotonic()
        if victim == "up" and not frozen_s:
            self.up = await self.run("up")
        await self.ready(client)
        self.recoveries_s.append(round(monotonic() - ended, 1))
        print(
            f"{victim} {f'frozen {frozen_s:.1f} s' if frozen_s else 'killed'}: ready in {self.recoveries_s[-1]} s",
            file=sys.stderr,
        )
        if self.recoveries_s[-1] > READY_S:
            self.violations.append(f"{victim}: ready only after {self.recoveries_s[-1]} s")

    async def ready(self, client: Client) -> None:
        """Everyone is there, and votes."""
        async with asyncio.timeout(120):
            while True:
                with suppress(WaymootError):
                    roll = await client.roll()
                    if roll.web and all(agent.ready for agent in roll.agents) and not (await client.ask(ANA)).missing:
                        return
                await asyncio.sleep(0.2)

    def audit(self) -> None:
        store = Store.open(Home.find())
        store.backend.check()
        stored = whole_store(store)["checkins"].groupby("user")["count"].sum().to_dict()
        for user in self.acknowledged | {str(user) for user in stored if str(user).startswith(("write-", "import-"))}:
            if stored.get(user) != (IMPORTED if user.startswith("import-") else 1):
                self.violations.append(f"{user} is stored {stored.get(user, 0)} times")


def _words(process: psutil.Process) -> list[str]:
    with suppress(psutil.Error):
        return " ".join(process.cmdline()).split()
    return []


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


async def main(folder: Path, seconds: float, faults: int, seed: int) -> list[str]:
    for name in [name for name in os.environ if name.startswith("WAYMOOT_")]:
        del os.environ[name]
    os.environ.update(WAYMOOT_HOME=str(folder / "home"), WAYMOOT_XMPP_PORT=_free_port(), WAYMOOT_WEB_PORT=_free_port())
    trial, random = Trial(folder), Random(seed)
    (folder / "town").mkdir()
    for name, table in generate().items():
        table.to_csv(folder / "town" / f"{name}.csv", index=False)
    await (await trial.run("import", folder / "town")).wait()
    trial.up = await trial.run("up")
    try:
        await (await trial.run("status", "--wait", 120)).wait()
        site, token = f"http://127.0.0.1:{os.environ['WAYMOOT_WEB_PORT']}", Home.find().token_file.read_text()
        http = httpx.AsyncClient(
            base_url=site, headers={"Authorization": f"Bearer {token}"}, timeout=None, trust_env=False
        )
        async with connect() as client, http, asyncio.TaskGroup() as work:
            work.create_task(trial.repeat("ask", 0.5, lambda: client.ask(ANA)))
            work.create_task(trial.repeat("write", 0.5, lambda: trial.write(client)))
            work.create_task(trial.repeat("http", 1, lambda: trial.write_by_http(http)))
            work.create_task(trial.repeat("tune", 40, client.tune))
            work.create_task(trial.repeat("import", 20, trial.import_))
            started, deck = monotonic(), list[tuple[str, bool]]()
            while len(trial.recoveries_s) < faults or monotonic() - started < seconds:
                deck = deck or random.sample([(v, f) for v in SIGNS for f in (True, False)], 2 * len(SIGNS))
                victim, frozen = deck.pop()
                await asyncio.sleep(random.uniform(0, 2))
                await trial.inflict(victim, random.uniform(*FREEZE_S) if frozen else None, client)
            trial.over = True
    finally:
        with suppress(ProcessLookupError):
            trial.up.terminate()
        await trial.up.wait()
    trial.audit()
    report = {"seconds": round(monotonic() - started), "faults": len(trial.recoveries_s)}
    report |= {"acknowledged": len(trial.acknowledged)}
    timings = {"slowest recovery s": max(trial.recoveries_s), "longest waits s": trial.longest_s}
    print(
        json.dumps(
            {**report, **timings, **dict(sorted(trial.outcomes.items())), "violations": trial.violations}, indent=1
        )
    )
    return trial.violations


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option, default in {"seconds": 600, "faults": 50, "seed": 0}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    with TemporaryDirectory() as scratch:
        sys.exit(bool(asyncio.run(main(Path(scratch), **vars(parser.parse_args())))))
