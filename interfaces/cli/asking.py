"""`ask`: one request as a table, or many as JSON Lines."""

import codecs
import csv
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic_core import from_json

from interfaces.cli.client import validated, with_client, without_none
from interfaces.cli.terminal import print_json, progress_bar
from interfaces.cli.views import print_answer
from ontology.content import MAX_ITEMS, Content, Problem, parse_item
from ontology.errors import WaymootError
from ontology.recommendation import Answer, Request, Rule
from waymoot.home import Home

if TYPE_CHECKING:
    from agents.client import Client

commands = typer.Typer()


@commands.command()
def ask(
    user: Annotated[str | None, typer.Option(help="Who is asking. Without it, someone unknown.")] = None,
    with_: Annotated[list[str] | None, typer.Option("--with", metavar="A,B", help="The others in a group.")] = None,
    text: Annotated[str | None, typer.Option(help='What a person would type: "vegan lunch", or a name.')] = None,
    k: Annotated[int | None, typer.Option("--k", "-k", help="How many places: 1 to 100, 10 by default.")] = None,
    offset: Annotated[int | None, typer.Option(help="Skip that many places, for the next page.")] = None,
    at: Annotated[str | None, typer.Option(metavar="LAT,LON", help="Where they are.")] = None,
    when: Annotated[str | None, typer.Option(metavar="TIME", help="ISO 8601; local time without an offset.")] = None,
    weather: Annotated[str | None, typer.Option(help="Such as sunny or rainy.")] = None,
    mood: Annotated[str | None, typer.Option(help="Such as happy or tired.")] = None,
    radius_km: Annotated[float | None, typer.Option(help="Only places this close to --at.")] = None,
    categories: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Only places in one of these.")] = None,
    not_categories: Annotated[list[str] | None, typer.Option(metavar="A,B", help="No place in any of these.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=A,B", help="Only places whose attribute has one of these values. It may be repeated."
        ),
    ] = None,
    open_now: Annotated[
        bool | None,
        typer.Option("--open-now/--no-open-now", help="Leave closed places out. The default with --at or --when."),
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="ID,ID", help="Leave these places out.")] = None,
    candidates: Annotated[list[str] | None, typer.Option(metavar="ID,ID", help="Rank just these places.")] = None,
    like: Annotated[list[str] | None, typer.Option(metavar="ID,ID", help="As for someone who liked these.")] = None,
    variety: Annotated[
        bool | None, typer.Option("--variety/--no-variety", help="Limit chains and kinds in each ten. The default.")
    ] = None,
    revisit: Annotated[bool, typer.Option("--revisit", help="Include places they have been to.")] = False,
    method: Annotated[
        str | None, typer.Option(help="tuned (the default), or paper for the published algorithms.")
    ] = None,
    voters: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Invite only these proposers.")] = None,
    ballots: Annotated[bool, typer.Option("--ballots", help="Show each proposer's list.")] = False,
    follows: Annotated[str | None, typer.Option(metavar="ID", help="Another round of that conversation.")] = None,
    objections: Annotated[
        list[str] | None,
        typer.Option("--objections", "--object", metavar="PLACE=WHY", help="With --follows: far, kind or this."),
    ] = None,
    rule: Annotated[str | None, typer.Option(help=f"{', '.join(Rule)}. The first is the default.")] = None,
    weights: Annotated[
        list[str] | None, typer.Option(metavar="A=2,B=1", help="What each voter counts for. The others do not vote.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    batch: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(metavar="FILE", help="A JSON request a line, or - for standard input. Options are the defaults."),
    ] = None,
) -> None:
    """Ask where to go."""
    options = without_none(
        user=user,
        text=text,
        k=k,
        offset=offset,
        at=None if at is None else _position(at),
        when=when,
        weather=weather,
        mood=mood,
        radius_km=radius_km,
        categories=_split(categories),
        not_categories=_split(not_categories),
        where=_where(where) if where else None,
        open_now=open_now,
        exclude=_split(exclude),
        candidates=_split(candidates),
        like=_split(like),
        variety=variety,
        revisit=revisit or None,
        method=method,
        voters=_split(voters),
        ballots=ballots or None,
        follows=follows,
        objections=objections and [{"place": p, "because": why} for p, why in _pairs(objections, "object", "p14=far")],
        rule=rule,
        weights=weights and dict(_pairs(weights, "weights", "RatAg=2,FrAg=1")),
        **{"with": _split(with_)},
    )
    if batch:
        lines = batch.read().removeprefix(codecs.BOM_UTF8).splitlines()
        items = [_read_line(line, number, options) for number, line in enumerate(lines, 1) if line.strip()]
        if failed := with_client(lambda client: _ask_batch(client, items)):
            raise WaymootError(f"{failed} of {len(items)} requests failed; each has its `error` in the output")
        return
    request = validated(Request, options)
    answer = with_client(lambda client: client.ask(request))
    if json:
        print_json(answer)
    else:
        print_answer(request, answer, Home.find().demo)


def _position(text: str) -> list[str]:
    degrees = re.split(r"[,;\s]+", text.strip("[]() "))
    if len(degrees) != 2:
        raise WaymootError("at: should be a latitude and a longitude, such as --at 35.93,0.12")
    return degrees


def _split(options: list[str] | None) -> list[str] | None:
    """The items of a list option, which may be repeated. It is read as CSV, so an id with a comma goes in quotes."""
    rows = csv.reader("\n".join(options or ()).splitlines(), skipinitialspace=True)
    return [item for row in rows for item in row] if options else None


def _pairs(options: list[str], option: str, example: str) -> list[tuple[str, str]]:
    pairs = [(key.strip(), value.strip()) for key, _, value in (item.rpartition("=") for item in _split(options) or ())]
    if not all(key and value for key, value in pairs):
        raise WaymootError(f"--{option} takes pairs, such as --{option} {example}")
    return pairs


def _where(options: list[str]) -> dict[str, list[str]]:
    """A key that is given twice may have the values of either."""
    where: dict[str, list[str]] = {}
    for key, _, values in (option.partition("=") for option in options):
        if not (key.strip() and values.strip()):
            raise WaymootError("where: should be a key and its values, such as --where wheelchair=yes,limited")
        where.setdefault(key.strip(), []).extend(_split([values]) or ())
    return where


def _read_line(line: bytes, number: int, options: dict[str, Any]) -> Request | Problem:
    try:
        fields = from_json(line)
    except ValueError as error:
        return Problem(error=f"line {number}: this is not JSON: {str(error).replace('line 1 ', '')}")
    item: Request | Problem = parse_item(options | fields if isinstance(fields, dict) else fields, Request)
    return Problem(error=f"line {number}: {item.error}") if isinstance(item, Problem) else item


async def _ask_batch(client: "Client", items: list[Request | Problem]) -> int:
    """Print an outcome for each item, in order. Returns how many failed."""
    failed = 0
    with progress_bar("Asking") as progress:
        for start in range(0, len(items), MAX_ITEMS):
            batch = items[start : start + MAX_ITEMS]
            requests = [item for item in batch if isinstance(item, Request)]
            outcomes: list[Content]
            try:
                outcomes = list(await client.ask_all(requests))
            except WaymootError as error:
                outcomes = [Problem(error=str(error))] * len(requests)
            for item in batch:
                outcome = outcomes.pop(0) if isinstance(item, Request) else item
                failed += not isinstance(outcome, Answer)
                print_json(outcome if isinstance(outcome, Answer) else {"error": outcome.gist(), "places": []})
            progress((start + len(batch)) / len(items))
    return failed
