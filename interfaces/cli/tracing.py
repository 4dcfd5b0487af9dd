"""`trace`: the message log, and one negotiation in full."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment, Segments
from rich.style import Style

from interfaces.cli.terminal import escaped, out, print_json
from ontology.errors import WaymootError
from ontology.groups import Minutes
from waymoot.home import Home

if TYPE_CHECKING:
    from waymoot.store.log import Entry

commands = typer.Typer()
DEFAULT_LAST = 100
POLL_S = 0.1
COLOURS = {
    "cfp": "cyan",
    "propose": "blue",
    "accept-proposal": "green",
    "reject-proposal": "yellow",
    "refuse": "yellow",
    "failure": "red",
    "not-understood": "red",
}


@commands.command()
def trace(
    conversation: Annotated[str | None, typer.Argument(help="Show this one with its ballots and tally.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing messages as they come.")] = False,
    last: Annotated[int, typer.Option(min=0, metavar="N", help="How many past messages to show.")] = DEFAULT_LAST,
    everything: Annotated[bool, typer.Option("--all", help="Show ballots and tallies in full, a group's too.")] = False,
    json: Annotated[bool, typer.Option("--json", help="JSON Lines; for a conversation, one object.")] = False,
) -> None:
    """Show the message log, or one negotiation."""
    from interfaces.traces import Message
    from waymoot.store.log import Log

    log = Log.open(Home.find())
    if conversation and not follow:
        _print_conversation(conversation, log.since(0, conversation, whole=True), json, everything)
        return
    after = 0 if conversation else log.start_of_last(last)
    while True:
        if entries := log.since(after, conversation, whole=json):
            after = entries[-1].id
            if json:
                for entry in entries:
                    print_json(Message.of(entry))
            else:
                _print_lines(entries)
        if not follow:
            return
        time.sleep(POLL_S)


def _print_conversation(conversation: str, entries: "Sequence[Entry]", json: bool, everything: bool) -> None:
    from interfaces.cli.group_views import print_minutes
    from interfaces.cli.vote_views import print_poll
    from interfaces.traces import Trace, decisions_in

    if not entries:
        raise WaymootError(f"the log has no conversation {conversation}; `waymoot trace` lists the latest")
    if json:
        print_json(Trace.of(entries))
        return
    _print_lines(entries)
    for decision in decisions_in(entries):
        if isinstance(decision, Minutes):
            print_minutes(decision)
        elif everything or not decision.is_for_member:
            print_poll(decision, everything)


def _print_lines(entries: "Sequence[Entry]") -> None:
    """Print a line for each message, cut to the terminal's width.

    The cutting is done here, because Rich's own layout would cost a tenth as much as the negotiation that it shows.
    """
    segments, width = list[Segment](), out.width
    for entry in entries:
        start = escaped(f"{entry.time.astimezone():%H:%M:%S.%f}"[:-3] + f" {entry.conversation:<10} ")
        parties, performative = f"{entry.sender:>9} > {entry.receiver:<9} ", f"{entry.performative:<15} "
        gist, room = escaped(entry.gist), max(width - len(start + parties + performative), 1)
        gist = gist if cell_len(gist) <= room else set_cell_size(gist, room - 1) + "\N{HORIZONTAL ELLIPSIS}"
        styles = Style.parse("dim"), None, Style.parse(COLOURS.get(entry.performative, "none")), None
        segments += map(Segment, (start, parties, performative, f"{gist}\n"), styles)
    out.print(Segments(segments), crop=False)
