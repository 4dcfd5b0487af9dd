"""The commands that make one write each, from `rate` to `forget`. And `rows`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from interfaces.cli.client import validated, with_client, without_none
from interfaces.cli.terminal import out, plain, print_json, say, table
from ontology.errors import WaymootError
from ontology.records import Befriend, CheckIn, Consent, Feedback, Forget, Merge, Rate, Record, Taste, Trust
from ontology.rows import MAX_LIMIT, Rows, RowsWanted

if TYPE_CHECKING:
    from agents.client import Client

commands = typer.Typer()
Remove = Annotated[bool, typer.Option("--remove", help="Remove it instead.")]
When = Annotated[str | None, typer.Option(metavar="TIME", help="ISO 8601; local time without an offset. Default: now.")]
Weather = Annotated[str | None, typer.Option(help="Such as sunny or rainy.")]
Mood = Annotated[str | None, typer.Option(help="Such as happy or tired.")]
Traffic = Annotated[str | None, typer.Option(help="light, moderate or heavy.")]
Temperature = Annotated[float | None, typer.Option(help="In Celsius.")]
Season = Annotated[str | None, typer.Option(help="Such as summer.")]
Daytime = Annotated[str | None, typer.Option(help="Such as morning.")]


class Verdict(StrEnum):
    LIKE = "like"
    DISLIKE = "dislike"


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


@commands.command()
def rate(
    user: str,
    place: str,
    stars: Annotated[str | None, typer.Argument(help="1 to 5; fractions are allowed.")] = None,
    time: When = None,
    weather: Weather = None,
    mood: Mood = None,
    traffic: Traffic = None,
    temperature: Temperature = None,
    season: Season = None,
    daytime: Daytime = None,
    remove: Remove = False,
) -> None:
    """Record a rating. It replaces the user's earlier rating of that place.

    Context that is not given is copied from their visit.
    """
    context = without_none(time=time, weather=weather, mood=mood, traffic=traffic, temperature=temperature)
    context |= without_none(season=season, daytime=daytime)
    _record(Rate, user=user, place=place, rating=stars and stars.replace(",", "."), remove=remove, **context)


@commands.command()
def checkin(
    user: str,
    place: str,
    time: When = None,
    weather: Weather = None,
    mood: Mood = None,
    traffic: Traffic = None,
    temperature: Temperature = None,
    season: Season = None,
    daytime: Daytime = None,
    remove: Remove = False,
) -> None:
    """Record a visit. Unless they are given, its season and time of day follow from its time.

    --remove deletes the one at --time, or else the latest.
    """
    context = without_none(time=time, weather=weather, mood=mood, traffic=traffic, temperature=temperature)
    context |= without_none(season=season, daytime=daytime)
    _record(CheckIn, user=user, place=place, remove=remove, **context)


@commands.command()
def befriend(user: str, friend: str, remove: Remove = False) -> None:
    """Record a friendship. An operator agrees to it for both users. Removing it also ends their trust in each other."""
    _record(Befriend, user=user, friend=friend, remove=remove)


@commands.command()
def trust(
    user: str,
    trusts: str,
    degree: Annotated[float, typer.Argument(help="1 to 5.")] = 5,
    remove: Remove = False,
) -> None:
    """Record how far one user trusts another."""
    _record(Trust, user=user, trusts=trusts, degree=degree, remove=remove)


@commands.command()
def taste(
    user: str,
    category: Annotated[str, typer.Argument(help="Such as sushi or museum.")],
    verdict: Annotated[Verdict | None, typer.Argument(metavar="like|dislike", case_sensitive=False)] = None,
    remove: Remove = False,
) -> None:
    """Record that a user likes or dislikes a kind of place. It counts at once, before any visit."""
    if not (verdict or remove):
        raise WaymootError("add like or dislike after the category, or --remove")
    _record(Taste, user=user, category=category, likes=verdict and verdict == Verdict.LIKE, remove=remove)


@commands.command()
def feedback(
    user: str,
    place: str,
    kind: Annotated[str | None, typer.Argument(metavar="dismiss|save|open")] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="That of the answer which offered it.")] = None,
    time: When = None,
    remove: Remove = False,
) -> None:
    """Record that a user dismissed, saved or opened a place. It is no visit. Of a save and a dismissal the later holds.

    --remove deletes that kind of feedback, or else all on the place.
    """
    _record(Feedback, user=user, place=place, kind=kind, conversation=conversation, time=time, remove=remove)


@commands.command()
def groups(user: str, switch: Annotated[Switch, typer.Argument(metavar="on|off", case_sensitive=False)]) -> None:
    """Record whether a user's friends may take them along, by `ask --with`. At first they may not."""
    _record(Consent, user=user, groups=switch == Switch.ON)


@commands.command()
def merge(from_: Annotated[str, typer.Argument(metavar="FROM")], into: str) -> None:
    """Give all of one user's rows, private places and accounts to another. Where both have a row, the later wins."""
    _record(Merge, into=into, **{"from": from_})


@commands.command()
def forget(user: str) -> None:
    """Erase a user's rows, private places, account and conversations."""
    _record(Forget, user=user)


@commands.command()
def rows(
    name: Annotated[
        str, typer.Argument(metavar="TABLE", help="ratings, checkins, friends, trust, tastes, feedback or consents.")
    ],
    user: Annotated[str | None, typer.Option(help="Whose rows.")] = None,
    place: Annotated[str | None, typer.Option(help="Only the rows of this place.")] = None,
    trusts: Annotated[str | None, typer.Option(metavar="USER", help="Those who trust this user.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List a user's rows, the latest written first, or who trusts them."""
    wanted = validated(RowsWanted, without_none(table=name, user=user, place=place, trusts=trusts, limit=MAX_LIMIT))
    found = with_client(lambda client: _all_pages(client, wanted))
    if json:
        print_json(found)
    elif items := found.model_dump(mode="json", exclude={"items": {"__all__": {"seq"}}})["items"]:
        columns = [column for column in items[0] if any(item[column] is not None for item in items)]
        listed = table(*columns)
        for item in items:
            listed.add_row(*(plain("" if item[column] is None else str(item[column])) for column in columns))
        out.print(listed)
    else:
        say("There are no such rows.")


async def _all_pages(client: "Client", wanted: RowsWanted) -> Rows:
    pages = [await client.rows(wanted)]
    while after := pages[-1].next:
        pages.append(await client.rows(wanted.model_copy(update={"after": int(after)})))
    return Rows(items=[item for page in pages for item in page.items], next=None)


def _record(act: type[Record], **fields: Any) -> None:
    record = validated(act, without_none(**fields))
    receipt = with_client(lambda client: client.record(record))
    filled = ", ".join(f"{value:g} °C" if isinstance(value, float) else value for value in receipt.filled.values())
    out.print(plain(f"{record.gist()}{filled and f' ({filled})'}: {receipt.note or 'done'}"), soft_wrap=True)
