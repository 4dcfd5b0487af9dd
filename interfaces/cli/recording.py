"""`rate`, `checkin`, `befriend`, `trust` and `forget`: one write each, through ContextAg."""

from typing import Annotated, Any

import typer

from interfaces.cli.session import checked, converse, given
from interfaces.cli.terminal import out, plain
from ontology.records import Befriend, CheckIn, Forget, Rate, Trust

commands = typer.Typer()
Remove = Annotated[bool, typer.Option("--remove", help="Take it back.")]
When = Annotated[str | None, typer.Option(metavar="TIME", help="ISO 8601; local time without an offset. Default: now.")]
Weather = Annotated[str | None, typer.Option(help="Such as sunny or rainy.")]
Mood = Annotated[str | None, typer.Option(help="Such as happy or tired.")]
Traffic = Annotated[str | None, typer.Option(help="light, moderate or heavy.")]
Temperature = Annotated[float | None, typer.Option(help="In Celsius.")]
Season = Annotated[str | None, typer.Option(help="Default: from the time and the place.")]
Daytime = Annotated[str | None, typer.Option(help="Such as morning. Default: from the time and the place.")]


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
    """Record a rating. It replaces the user's earlier one of that place."""
    context = given(time=time, weather=weather, mood=mood, traffic=traffic, temperature=temperature)
    context |= given(season=season, daytime=daytime)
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
    """Record a visit. --remove takes back the one at --time, or else the latest."""
    context = given(time=time, weather=weather, mood=mood, traffic=traffic, temperature=temperature)
    context |= given(season=season, daytime=daytime)
    _record(CheckIn, user=user, place=place, remove=remove, **context)


@commands.command()
def befriend(user: str, friend: str, remove: Remove = False) -> None:
    """Record a friendship. The operator speaks for both sides."""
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
def forget(user: str) -> None:
    """Erase a user's rows, private places, account and conversations."""
    _record(Forget, user=user)


def _record(kind: type[Rate | CheckIn | Befriend | Trust | Forget], **fields: Any) -> None:
    record = checked(kind, given(**fields))
    receipt = converse(lambda client: client.record(record))
    filled = ", ".join(f"{value:g} °C" if isinstance(value, float) else value for value in receipt.filled.values())
    out.print(plain(f"{record.gist()}{filled and f' ({filled})'}: {receipt.note or 'done'}"), soft_wrap=True)
