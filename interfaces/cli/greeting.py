"""`greet`: what a newcomer reads once `up`, or compose, has started the society."""

import asyncio
from math import inf
from typing import TYPE_CHECKING

import typer

from interfaces.cli.accounts import sign_in_link
from interfaces.cli.client import with_client
from interfaces.cli.status import wait_for
from interfaces.cli.terminal import say
from interfaces.cli.tracing import POLL_S
from ontology.accounts import OPERATOR, WEB
from ontology.recommendation import Answer, Because, Objection, Request
from waymoot import demo as town

if TYPE_CHECKING:
    from agents.client import Client

commands = typer.Typer()
QUIET_WAIT_S = 30
"""How long to wait for the society before saying why it is not ready yet."""


@commands.command(hidden=True)
def greet(program: str) -> None:
    """Say when the society is ready, and print a link to the page. In the demo, ask some questions to watch.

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
        lone, group = with_client(_show_off)
        tips = [
            f"ask --user {town.REGULAR}",
            f"trace {lone.conversation}      # the vote",
            f"ask --user {town.REGULAR} --with {','.join(town.FRIENDS_OF_REGULAR)}",
            f"trace {group.conversation}      # who offered what, who gave way, and why",
        ]
        say("In another terminal, try:" + "".join(f"\n  {program} {tip}" for tip in tips))
    elif status.version == 0:
        say(f'The store is empty. In another terminal: {program} import --town "Porto, Portugal", or a file or folder')
    say(f"Or in a browser: {sign_in_link(OPERATOR, status)}\n  It signs you in once; `{program} link` prints another.")


async def _show_off(client: "Client") -> tuple[Answer, Answer]:
    """A vote, a second round of it, and a group's negotiation. The log prints each after its heading."""

    async def shown(heading: str, request: Request) -> Answer:
        say(f"\n{heading}")
        answer = await client.ask(request)
        await asyncio.sleep(4 * POLL_S)
        return answer

    user, friends = town.REGULAR, town.FRIENDS_OF_REGULAR
    lone = await shown(f"{user} asks, and five agents vote:", Request(user=user, k=3))
    if lone.places:
        objection = Objection(place=lone.places[0].id, because=Because.KIND)
        heading = f"{user} wants nothing like {lone.places[0].name}, so they propose again:"
        await shown(heading, Request(follows=lone.conversation, objections=[objection]))
    heading = f"{user} asks with {' and '.join(friends)}, and their delegates negotiate:"
    group = await shown(heading, Request(user=user, with_=friends, k=3))
    if group.group and group.places:
        say(f"They go to {group.places[0].name}: {group.group.how}.\n")
    return lone, group
