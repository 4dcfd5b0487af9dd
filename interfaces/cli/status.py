"""`status` and `tune`."""

import time
from contextlib import closing
from typing import Annotated

import typer
from pydantic import BaseModel

from agents.common.built_in import BUILT_IN_AGENTS, GUIDEAG, POOL
from interfaces.cli.client import with_client
from interfaces.cli.engagement import print_engagement
from interfaces.cli.terminal import figures, out, plain, print_json, progress_bar, say, table
from ontology.accounts import CORAG, DELEGATES, WEB
from ontology.engagement import Engagement
from ontology.errors import NoReply, NotReady, WaymootError
from ontology.society import AgentStatus, Site
from waymoot.home import Home, Server

commands = typer.Typer()
SERVER = "server"


class Web(Site):
    token: str | None
    """The operator's token. It is shown only to someone who can read the home."""


class Status(BaseModel):
    ready: bool = False
    demo: bool
    server: Server | None = None
    agents: list[AgentStatus] = [AgentStatus(name=name, ready=False, pid=None) for name in BUILT_IN_AGENTS]
    delegates: list[AgentStatus] = []
    guide: AgentStatus | None = None
    web: Web | None = None
    version: int | None = None
    generation: int | None = None
    engagement: Engagement | None = None
    problem: str | None = None


@commands.command()
def status(
    part: Annotated[str | None, typer.Argument(help="Check only this agent, `server` or `web`.")] = None,
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Wait this long for it to be ready.")] = 0,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say which society is running, who is present, and how many answers were acted on.

    Exits 0 once all are ready and writes succeed.
    """
    found = wait_for(part, wait)
    if json:
        print_json(found)
    elif found.server:
        home = Home.find()
        out.print(plain(f"Running: {home.title} in {home.folder}"), soft_wrap=True)
        if found.version is not None:
            out.print(f"Store version {found.version}, tuning generation {found.generation}")
        rows = table("Process", "State", figures("pid"))
        server = found.server
        rows.add_row("Prosody" if server.pid else "XMPP", plain(f"{server.host}:{server.port}"), str(server.pid or ""))
        for agent in [*found.agents, *_others(found)]:
            state = (
                "ready" if agent.ready else "starting" if agent.pid else "missing" if found.version is not None else "?"
            )
            rows.add_row(
                agent.name, plain(state + _replica_note(agent), "green" if agent.ready else "red"), str(agent.pid or "")
            )
        if found.web:
            rows.add_row("Web", plain(found.web.url + _replica_note(found.web)), str(found.web.pid or ""))
        out.print(rows)
        if found.engagement and found.engagement.answers and not part:
            print_engagement(found.engagement)
    if found.problem:
        raise WaymootError(found.problem)


def _others(found: Status) -> list[AgentStatus]:
    """The pool of delegates as one, then each that is seated for a user, and the guide."""
    pool = [each for each in found.delegates if each.name in DELEGATES]
    whole = [pool[0].model_copy(update={"name": POOL, "ready": all(each.ready for each in pool)})] if pool else []
    guide = [found.guide.model_copy(update={"name": GUIDEAG})] if found.guide else []
    return [*whole, *(each for each in found.delegates if each not in pool), *guide]


def _replica_note(part: AgentStatus | Site) -> str:
    return f", {part.replicas} replicas" if part.replicas > 1 else ""


def wait_for(part: str | None, seconds: float) -> Status:
    """Check the society, or one part of it, until it has no problem or the time is up."""
    started = time.monotonic()
    while (found := _check(part)).problem and (waited := time.monotonic() - started) < seconds:
        time.sleep(0.5 if waited < 30 else 2)  # a long wait is for a tuning, which needs the processor
    return found


def _check(part: str | None) -> Status:
    """The status now. When the whole society is checked, a store error takes precedence: it may explain the rest."""
    home = Home.find()
    found = _ask_corag(home, part)
    if not part and (found.server or home.is_running()) and (error := _store_error(home)):
        found.ready, found.problem = False, str(error)
    return found


def _store_error(home: Home) -> WaymootError | None:
    from waymoot.store import health
    from waymoot.store.database import Store
    from waymoot.store.log import Log

    with closing(Store(home)) as store, closing(Log(home)) as log:
        is_being_made = log.file and not log.file.exists()
        return None if is_being_made else health.probe(store, log)


def _ask_corag(home: Home, part: str | None) -> Status:
    """Ask CorAg who is present, so that `ready` also means that messages get through.

    Agents of your own need not be present. The delegates, the guide and the web server must only if `up` started them.
    """
    found = Status(demo=home.demo)
    try:
        elsewhere = home.postgres_url and not home.is_running() and home.settings.xmpp_port
        found.server = Server(host=home.settings.xmpp_host, port=elsewhere, pid=None) if elsewhere else home.server()
        roll = with_client(lambda client: client.roll(engagement=True))
    except NoReply:
        found.problem = None if part == SERVER else f"{CORAG} does not answer; wait, or see the output of `waymoot up`"
        return found
    except WaymootError as error:
        found.server = found.server if home.is_running() else None
        starting = isinstance(error, NotReady) and home.is_running()
        found.problem = (
            "the server does not answer; wait, or see the output of `waymoot up`" if starting else str(error)
        )
        return found
    found.agents, found.version, found.generation = roll.agents, roll.version, roll.generation
    found.delegates, found.guide, found.engagement = roll.delegates, roll.guide, roll.engagement
    ready = {SERVER, *(agent.name.lower() for agent in (*roll.agents, *_others(found)) if agent.ready)}
    if roll.web:
        token = home.token_file.read_text(encoding="utf-8") if home.token_file.exists() else None
        found.web = Web(**dict(roll.web), token=token)
        ready.add(WEB)
    others = [each.name for each in _others(found) if each.name in (POOL, GUIDEAG)]
    everyone = [*BUILT_IN_AGENTS, *others, WEB] if home.is_held_by("up") else BUILT_IN_AGENTS
    found.ready = all(name.lower() in ready for name in everyone)
    if not_ready := [name for name in ([part] if part else everyone) if name.lower() not in ready]:
        found.problem = f"not ready: {', '.join(not_ready)}; wait, or see the output of `waymoot up`"
    return found


@commands.command()
def tune() -> None:
    """Have the proposers learn from the current data, and return once that generation is in use."""
    with progress_bar("Tuning"):
        tuned = with_client(lambda client: client.tune())
    if tuned.missing:
        say(f"Missing, and to be tuned on their return: {', '.join(tuned.missing)}")
    if tuned.failed:
        raise WaymootError("\n".join(f"{name} could not learn: {why}" for name, why in tuned.failed.items()))
    out.print(f"Generation {tuned.generation} is in use, built on store version {tuned.version}.")
