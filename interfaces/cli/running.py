"""`up`, and the children that it starts: `server`, `agent` and `web`."""

import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Annotated

import typer

from agents.common import memory
from agents.common.built_in import BUILT_IN_AGENTS, PROCESSES, agent_class
from interfaces.cli.accounts import show_to_phone, sign_in_link
from interfaces.cli.status import wait_for
from interfaces.cli.terminal import say
from interfaces.ports import reserve_for_web
from ontology.accounts import OPERATOR, WEB
from ontology.errors import WaymootError
from waymoot.home import Home
from waymoot.settings import Settings
from xmpp import prosody
from xmpp.repeats import is_news

commands = typer.Typer()
Demo = Annotated[bool, typer.Option("--demo", help="Use an invented town, kept apart from your own data.")]
Online = Annotated[bool, typer.Option("--online", help="Ask Open-Meteo for the weather, and show map tiles.")]
TICK_S = 0.1


def _preload_for_children() -> None:
    """Load the slow modules once, before forking, so that all children share them."""
    from waymoot.kinds.wishes import wishes
    from waymoot.world.clock import zone_at

    for name in BUILT_IN_AGENTS:
        agent_class(name)
    for module in ("agents.delegateag", "agents.guideag", "interfaces.server", "xmpp.runner"):
        import_module(module)
    for module in ("jinja2_time", "slixmpp.features.feature_mechanisms", "slixmpp.plugins.xep_0030"):
        with suppress(ImportError):  # what SPADE now imports as an agent starts
            import_module(module)
    zone_at(0, 0)  # loads the map of time zones
    wishes()  # and so a fault in the user's own kinds.csv stops the start, with its message


def _idle_home(demo: bool, started_by_up: bool = False) -> Home:
    """The home to start a society in. Raises if one is running there, since the demo and your own cannot run together.

    `started_by_up` checks only the other society, since this one's own `up` may be running already.
    """
    settings = Settings.load()
    home = Home(settings, demo or settings.demo)
    for society in (Home(settings, not home.demo), *([] if started_by_up else [home])):
        if society.is_running():
            raise society.taken()
    return home


@contextmanager
def _report_error_once() -> Iterator[None]:
    """Exit silently on an error that was printed recently, so that a child that `up` keeps restarting says it once."""
    try:
        yield
    except (WaymootError, OSError) as error:
        if is_news(getattr(error, "strerror", None) or str(error)):  # a temporary file's name differs each time
            raise
        raise typer.Exit(1) from None


@commands.command()
def up(
    demo: Demo = False,
    online: Online = False,
) -> None:
    """Start the society and print its message log, until Ctrl-C."""
    home = _idle_home(demo)
    prosody.executable()
    home.hold("up")
    stopping: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: stopping.append(number))
    for name in ("WAYMOOT_JID", "WAYMOOT_PASSWORD_FILE"):
        os.environ.pop(name, None)
    with reserve_for_web(home.settings) as listener:
        web_port = str(listener.getsockname()[1])
    os.environ.update(WAYMOOT_DEMO=str(home.demo), WAYMOOT_ONLINE=str(online or home.settings.online))

    say(f"Starting {home.title} in {home.folder}")
    from interfaces.cli import main
    from interfaces.supervisor import FORKS, Supervisor

    if FORKS:
        _preload_for_children()
    home.server_file.unlink(missing_ok=True)
    with Supervisor(main) as supervisor:
        supervisor.start("Prosody", "server")
        while not (stopping or home.server_file.exists()):
            if supervisor.children["Prosody"].process.exitcode not in (None, -signal.SIGKILL):
                raise WaymootError("the server could not start, for the reason above")
            supervisor.check_children()
            time.sleep(TICK_S)
        if stopping:
            return
        os.environ.update(WAYMOOT_XMPP_PORT=str(home.server().port), WAYMOOT_WEB_PORT=web_port)  # for restarts too
        # A process of its own prints the log, so that a blocked standard output blocks nothing else.
        supervisor.start("the log", "trace", "--follow", "--last", "0", keep_alive=False)
        for name in PROCESSES:
            supervisor.start(name, "agent", name)
        supervisor.start("the web server", "web")
        program = "waymoot" if shutil.which("waymoot") else os.path.relpath(sys.argv[0])
        supervisor.start("the greeting", "greet", program, keep_alive=False)
        while not stopping:
            supervisor.check_children()
            time.sleep(TICK_S)


@commands.command()
@_report_error_once()
def server(
    demo: Demo = False,
    prepare_only: Annotated[
        bool, typer.Option("--prepare-only", help="Run no Prosody, to use another server.")
    ] = False,
) -> None:
    """Prepare the store, certificates and passwords, and run Prosody."""
    from interfaces.server import prepare_alone, serve

    home = _idle_home(demo, started_by_up=True)
    if not prepare_only:
        serve(home)
    say(f"Prepared {prepare_alone(home).name}, and the certificates and passwords in {home.folder}.")


@commands.command()
@_report_error_once()
def agent(
    name: Annotated[str, typer.Argument(help=f"{', '.join(PROCESSES)}, or FILE.py:Class for your own.")],
) -> None:
    """Run one agent, or the pool of delegates."""
    known = next((known for known in PROCESSES if known.lower() == name.lower()), None)
    if not known and ":" not in name:
        raise WaymootError(f"there is no agent {name}; name one of {', '.join(PROCESSES)}, or FILE.py:Class")
    from interfaces import makers
    from xmpp.runner import run

    agents = makers.built_in(known) if known else [makers.own(name)]
    memory.share_one_arena()
    run(*agents)


@commands.command()
@_report_error_once()
def web(online: Online = False) -> None:
    """Serve the HTTP API and the page, as a client agent of the society."""
    from interfaces.web.gateway import Gateway
    from xmpp.runner import run

    if online:
        os.environ["WAYMOOT_ONLINE"] = "1"
    memory.share_one_arena()
    with reserve_for_web(Settings.load()) as listener:
        run(lambda: Gateway(Home.find(), listener))


@commands.command()
def link(account: Annotated[str, typer.Argument(help="An operator's or a person's.")] = OPERATOR) -> None:
    """Print a link that signs an account in to the page: once, and within 15 minutes. For a person, a QR code too."""
    address = sign_in_link(account, wait_for(WEB, seconds=0))
    print(address, flush=True)
    show_to_phone(account, address)
