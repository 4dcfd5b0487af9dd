"""Answers and votes as tables."""

from collections.abc import Mapping
from itertools import zip_longest

from rich.table import Table
from rich.text import Text

from interfaces.cli.terminal import figures, out, plain, table
from ontology.negotiation import Poll
from ontology.recommendation import Answer, Place, Reason, Request
from waymoot import demo as town
from waymoot.voting import borda, in_precedence

NAMED = 3


def print_answer(request: Request, answer: Answer, demo: bool) -> None:
    from waymoot.geo import spoken

    situation = ", ".join(answer.situation.words())
    out.print(plain(f"Where should {request.user} go?" + (f" ({situation})" if situation else ""), "bold"))
    rows = table(
        figures("#"), "Place", figures("Distance"), figures("Rating"), figures("Points"), "Voted for by", "Why"
    )
    for number, place in enumerate(answer.places, 1):
        facts: list[str | Text] = [
            str(number),
            _title(place),
            "-" if place.distance_km is None else spoken(place.distance_km),
            "-" if place.rating is None else f"{place.rating:.1f}",
            str(place.points),
        ]
        for vote in _votes(place) or [("", Text())]:
            rows.add_row(*facts, *vote)
            facts = [""] * len(facts)
    if answer.places:
        out.print(rows)
    if answer.ballots:
        out.print()
        out.print(_side_by_side(answer.ballots, request.k))
    out.print()
    _print_absent(answer.refused, answer.missing)
    for note in [*answer.notes, *([town.NOTICE] if demo else [])]:
        out.print(plain(f"Note: {note}.", "dim"))
    out.print(plain(f"See the negotiation: waymoot trace {answer.conversation}", "dim"))


def print_poll(poll: Poll) -> None:
    """The ballots and the whole tally, so that a reader can check the vote by hand."""
    k = poll.request.k
    out.print()
    out.print(plain(f"Ballots: {poll.request.gist()}. Rank r earns {k} - r points.", "bold"))
    if poll.ballots:
        out.print(_side_by_side(poll.ballots, k))
    _print_absent(poll.refused, poll.missing)
    if not poll.ballots:
        return
    voters = in_precedence(poll.ballots)
    out.print()
    out.print(plain("Tally. A tie goes to the better best rank, then to the voter further left.", "bold"))
    rows = table(figures("#"), "Place", *map(figures, voters), figures("Total"))
    for number, standing in enumerate(borda(poll.ballots, k), 1):
        points = (str(standing.points_by.get(voter, "")) for voter in voters)
        won = number <= k
        rows.add_row(
            str(number) if won else "", plain(standing.place), *points, str(standing.points), style="" if won else "dim"
        )
    out.print(rows)


def _title(place: Place) -> Text:
    return plain(place.name) + plain(f" ({place.id})", "dim") if place.name else plain(place.id)


def _votes(place: Place) -> list[tuple[str, Text]]:
    """Each voter's rank and reason, the keenest first."""
    whys = {reason.by: _why(reason) for reason in place.reasons}
    keenest_first = sorted(place.ranks, key=place.ranks.__getitem__)
    return [(f"{voter} #{place.ranks[voter]}", plain(whys.get(voter, ""))) for voter in keenest_first]


def _why(reason: Reason) -> str:
    names = ", ".join(reason.users[:NAMED]) + (", ..." if len(reason.users) > NAMED else "")
    return f"{reason.text} ({names})" if names else reason.text


def _side_by_side(ballots: Mapping[str, list[str]], k: int) -> Table:
    voters = in_precedence(ballots)
    rows = table(figures("Rank"), figures("Points"), *voters)
    for rank, places in enumerate(zip_longest(*(ballots[voter] for voter in voters), fillvalue=""), 1):
        rows.add_row(str(rank), str(k - rank), *map(plain, places))
    return rows


def _print_absent(refused: Mapping[str, str], missing: list[str]) -> None:
    for voter, why in refused.items():
        out.print(plain(f"{voter} did not vote: {why}.", "yellow"))
    for voter in missing:
        out.print(plain(f"{voter} is missing; see `waymoot status`.", "red"))
