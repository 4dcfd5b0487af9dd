"""Runs two of every agent, PostgreSQL and two ejabberd nodes on separate hosts.

It checks that they answer as one machine does, and that they go on when any one replica or node is killed.
"""

import asyncio
import os
import secrets
import shutil
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import Popen

from agents.client import Client, connect
from agents.common.built_in import BUILT_IN_AGENTS
from benchmarks import network
from benchmarks.ejabberd import DEPLOY, Node
from benchmarks.failover import FailoverTest
from benchmarks.postgres import postgres
from benchmarks.society import WAYMOOT, Society, complete_answer
from ontology.accounts import OPERATOR, WEB
from ontology.acl import Ontology
from ontology.errors import WaymootError
from ontology.recommendation import Answer, Request
from waymoot.demo.town import Size, generate
from waymoot.home import Home
from waymoot.store.log import Log

TOWN = Size(users=700, places=1600, ratings=30_000, checkins=10_000)
NODES, MACHINES = ("node1", "node2"), ("agents1", "agents2")
REQUESTS = 400


class Cluster:
    """Set up as `docs/deployment.md` says."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self.stack, self.society = folder, stack, Society(folder / "cluster")
        folder.chmod(0o711)  # the nodes run as ejabberd
        self.hosts = stack.enter_context(network.hosts(["client", "database", *NODES, *MACHINES]))
        stack.enter_context(self.hosts["client"].entered())
        database = stack.enter_context(postgres(self.hosts["database"].address, self.hosts["database"].enter))
        self.society.env |= {
            "WAYMOOT_STORE_URL": database.new_database("waymoot"),
            "WAYMOOT_XMPP_HOST": ",".join(self.hosts[name].address for name in NODES),
            "WAYMOOT_XMPP_PORT": "5222",
            "WAYMOOT_WEB_LISTEN": "0.0.0.0",
            "WAYMOOT_WEB_PORT": "8800",
        }
        self.society.run("server", "--prepare-only")
        home, password, cookie = self.society.home, secrets.token_hex(12), secrets.token_hex(12)
        database.sql(f"CREATE ROLE ejabberd LOGIN PASSWORD '{password}'")
        database.sql((DEPLOY / "logins.sql").read_text(), "waymoot")
        macros = {"DATABASE_HOST": database.address, "DATABASE_PASSWORD": password}
        self.nodes = [Node(folder / name, self.hosts[name], home.certificates, cookie, **macros) for name in NODES]
        for node in self.nodes:
            stack.callback(node.kill)
            node.start()
        self.nodes[1].control("join_cluster", self.nodes[0].name)
        for machine in MACHINES:
            shutil.copytree(
                home.folder, folder / machine, ignore=shutil.ignore_patterns("*.key", "operator*", "prosody")
            )
        self.replicas: dict[tuple[str, str], Popen[bytes]] = {}

    def start(self, machine: str, name: str) -> None:
        words = [WEB] if name == WEB else ["agent", name]
        env = self.society.env | {"WAYMOOT_HOME": str(self.folder / machine)}
        running = self.society.running(*self.hosts[machine].enter, WAYMOOT, *words, env=env)
        self.replicas[machine, name] = self.stack.enter_context(running)


async def measure(folder: Path) -> None:
    if os.geteuid() or not shutil.which("ejabberdctl"):
        raise SystemExit("the cluster needs root, and: apt-get install ejabberd erlang-p1-pgsql postgresql iproute2")
    single = Society(folder / "single")
    single.load(generate(TOWN))
    requests = single.requests(REQUESTS)
    with single.up():
        async with single.clients(1) as (client,):
            expected = [_comparable(await client.ask(request)) for request in requests]

    with ExitStack() as stack:
        cluster = Cluster(folder, stack)
        cluster.society.run("import", single.tables)
        for machine in MACHINES:
            for name in (*BUILT_IN_AGENTS, WEB):
                cluster.start(machine, name)
        os.environ.update(cluster.society.env)
        cluster.society.run("status", "--wait", 300)
        async with connect() as client:
            await _wait_for_two_of_each(client)
            await _compare(client, requests, expected)
            await _kill_each(cluster, client, requests)


async def _kill_each(cluster: Cluster, client: Client, requests: list[Request]) -> None:
    sites = [f"http://{cluster.hosts[machine].address}:8800" for machine in MACHINES]
    async with FailoverTest(client, sites, requests) as test:
        for (machine, name), process in list(cluster.replicas.items()):
            await test.kill_under_load(f"{name} on {machine}", process.kill)
            cluster.start(machine, name)
            await _wait_for_two_of_each(client)
        for node in cluster.nodes:
            await test.kill_under_load(node.name, node.kill)
            await asyncio.to_thread(node.start)
            await _wait_for_two_of_each(client)


async def _wait_for_two_of_each(client: Client) -> None:
    """Wait until all replicas are present. Either CorAg may answer, so it asks eight times to reach both."""
    async with asyncio.timeout(120):
        while True:
            with suppress(WaymootError):
                rolls = [await client.roll() for _ in range(8)]
                counts = {agent.replicas * agent.ready for roll in rolls for agent in roll.agents}
                if counts | {roll.web.replicas if roll.web else 0 for roll in rolls} == {2}:
                    return
            await asyncio.sleep(0.5)


async def _compare(client: Client, requests: list[Request], expected: list[str]) -> None:
    log = Log.open(Home.find())
    before, generation = log.start_of_last(0), (await client.roll()).generation
    same = sum([_comparable(await client.ask(each)) == text for each, text in zip(requests, expected, strict=True)])
    print(f"\nAnswers equal to one machine's: {same} of {len(requests)}. Tunings that were held: {generation}")
    await client.catch_up(0)  # returns once all of it is in the log
    shares: dict[str, Counter[str]] = {name: Counter() for name in BUILT_IN_AGENTS}
    for entry in log.since(before, whole=True):
        answering = entry.performative in ("propose", "refuse") or entry.receiver == OPERATOR
        if answering and entry.acl and entry.acl.ontology == Ontology.RECOMMENDATION:
            shares[entry.sender][entry.acl.sender] += 1
    print("Requests for each replica:", {name: list(share.values()) for name, share in shares.items()})
    if same < len(requests):
        raise RuntimeError("the cluster answers differently from one machine")


def _comparable(answer: Answer) -> str:
    return complete_answer(answer).model_dump_json(exclude={"conversation"})
