"""`greet`: what a newcomer reads once `up`, or compose, has started the society."""

import time
from math import inf

import typer

from interfaces.cli.accounts import sign_in_link
from interfaces.cli.client import with_client
from interfaces.cli.status import wait_for
from interfaces.cli.terminal import say
from interfaces.cli.tracing import POLL_S
from ontology.accounts import OPERATOR, WEB
from ontology.recommendation import Request
from waymoot import demo as town

commands = typer.Typer()
QUIET_WAIT_S = 30
"""How long to wait for the society before saying why it is not ready yet."""


@commands.command(hidden=True)
def greet(program: str) -> None:
    """Say when the society is ready, and print a link to the page. In the demo, ask a first question to watch.

    `program` is what the reader types to run a command.
    """
    if (status := wait_for(None, QUIET_WAIT_S)).problem:
        tuning = any(agent.pid and not agent.ready for agent in status.agents)
        say("The first tuning is under way; you can ask meanwhile." if tuning else f"Still waiting: {status.problem}")
        status = wait_for(None, inf)
    if not status.web:  # under compose, "ready" does not include the web server
        status = wait_for(WEB, inf)
    assert status.server
    say(f"Ready, with Prosody at {status.server.host}:{status.server.port}. Ctrl-C stops the society.")
    if status.demo:
        answer = with_client(lambda client: client.ask(Request(user=town.REGULAR, k=5)))
        time.sleep(3 * POLL_S)  # for the log to print that negotiation first
        say(
            f"In another terminal, try:\n  {program} ask --user {town.REGULAR}\n  {program} trace {answer.conversation}"
        )
    elif status.version == 0:
        say(f'The store is empty. In another terminal: {program} import --town "Porto, Portugal", or a file or folder')
    say(f"Or in a browser: {sign_in_link(OPERATOR, status)}\n  It signs you in once; `{program} link` prints another.")
