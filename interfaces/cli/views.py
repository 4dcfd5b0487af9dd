"""Answers and votes as tables."""

from collections.abc import Container, Mapping
from datetime import timedelta
from itertools import zip_longest

from rich.table import Table
from rich.text import Text

from interfaces.cli.terminal import figures, out, plain, table
from ontology.accounts import CORAG
from ontology.fields import DISLIKED, LIKED
from ontology.negotiation import Poll
from ontology.recommendation import Answer, Place, Reason, Request, Situation
from waymoot import demo as town
from waymoot.vote.borda import borda, in_precedence
from waymoot.vote.enjoyment import GLAD, LEADING

MAX_NAMED = 3
MAX_ABSENT = 2
"""If more than this did not vote, as in a store without ratings, `trace` and `--ballots` tell why."""


def print_answer(request: Request, answer: Answer, demo: bool) -> None:
    from waymoot.world.geo import spoken

    situation = ", ".join(answer.situation.words())
    question = f"Where should {request.user or 'a visitor'} go?"
    out.print(plain(question + (f" ({situation})" if situation else ""), "bold"))
    if (said := answer.understood) and said.terms:
        typos = (f'"{typed}" as "{meant}"' for typed, meant in said.corrected.items())
        out.print(plain(f"Understood: {'; '.join([*(term.means for term in said.terms), *typos])}."))
    rows = table(
        figures("#"), "Place", figures("Distance"), figures("Rating"), figures("Points"), "Voted for by", "Why"
    )
    for number, place in enumerate(answer.places, request.offset + 1):
        facts: list[str | Text] = [
            str(number),
            _title(place) + _until(place, answer),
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
        out.print(_side_by_side({voter: [(place, "") for place in ballot] for voter, ballot in answer.ballots.items()}))
    out.print()
    _print_absent(answer.refused if len(answer.refused) <= MAX_ABSENT or request.ballots else {}, answer.missing)
    if (points := [place.points for place in answer.places]) != sorted(points, reverse=True):
        out.print(plain("Expected stars or variety moved some places after the count.", "dim"))
    for note in [*answer.notes, *([town.NOTICE] if demo else [])]:
        out.print(plain(f"Note: {note}.", "dim"))
    for credit in answer.credits:
        out.print(plain(f"Data: {credit}", "dim"))
    out.print(plain(f"See the negotiation: waymoot trace {answer.conversation}", "dim"))


def print_poll(poll: Poll, everything: bool) -> None:
    """Print the ballots and the tally, so that a reader can check the vote by hand.

    Unless `everything` is set, long ballots show only their top k and the ranks at which they name a winner.
    """
    k, voters = poll.request.end, in_precedence(poll.ballots)
    tally = borda(poll.ballots, poll.scales)
    shorten = not everything and poll.request.depth > k
    won = set(poll.order or (standing.place for standing in tally[:k]))
    out.print()
    out.print(plain(f"Ballots: {poll.request.gist()}. Beside each place, the points that its rank earns.", "bold"))
    if poll.ballots:
        ranks = {
            *range(1, k + 1),
            *(rank for standing in tally if standing.place in won for rank in standing.ranks.values()),
        }
        with_points = {
            voter: list(zip(poll.ballots[voter], map(str, poll.scales[voter]), strict=True)) for voter in voters
        }
        out.print(_side_by_side(with_points, ranks if shorten else None))
    _print_absent(poll.refused, poll.missing)
    if not poll.ballots:
        return
    out.print()
    out.print(plain("Tally. A tie goes to the better best rank, then to the voter further left.", "bold"))
    rows = table(figures("#"), "Place", *map(figures, [*voters, "Total", *["Stars"] * bool(poll.stars)]))
    for number, standing in enumerate(tally, 1):
        points = [*(str(standing.points_by.get(voter, "")) for voter in voters), str(standing.points)]
        points += [f"{poll.stars[standing.place]:.3f}"] if standing.place in poll.stars else []
        if standing.place in won or number <= 2 * k or not shorten:
            rows.add_row(str(number), plain(standing.place), *points, style="" if standing.place in won else "dim")
    out.print(rows)
    _print_steps(poll, everything)
    if shorten:
        out.print(plain("--all shows every rank and the whole tally.", "dim"))


def _print_steps(poll: Poll, everything: bool) -> None:
    """Print what moved places after the count, and the list that came of it."""
    if poll.stars:
        out.print()
        formula = f"{poll.steepness} ln(rank + 2) + max({GLAD} - stars, 0)"
        out.print(plain(f"Enjoyment. The first {LEADING} are sorted by {formula}, lowest first.", "bold"))
        out.print(plain(f"Beside a place with {LIKED} stars or more, those with {DISLIKED} or less go to the end."))
    if poll.variety:
        out.print()
        out.print(plain("Variety. These places gave way to later ones.", "bold"))
        rows, shown = table("Place", "Why"), list(poll.variety.items())[: None if everything else poll.request.end]
        for place, why in shown:
            rows.add_row(plain(place), plain(why))
        if rest := len(poll.variety) - len(shown):
            rows.add_row(f"and {rest} more", style="dim")
        out.print(rows)
    if poll.stars or poll.variety:
        out.print()
        out.print(plain(f"The list: {', '.join(poll.order)}.", "bold"))


def _title(place: Place) -> Text:
    kind = f"{', '.join(place.categories[:MAX_NAMED]).replace('_', ' ')[:60]}; " if place.categories else ""
    return plain(place.name) + plain(f" ({kind}{place.id})", "dim") if place.name else plain(place.id)


def _until(place: Place, answer: Answer) -> Text:
    if not (place.open_until and (time := answer.situation.local_time)):
        return plain({"yes": " open", "no": " closed"}.get(place.open, ""), "dim")
    soon = place.open_until - time.replace(tzinfo=time.tzinfo or place.open_until.tzinfo) < timedelta(days=1)
    return plain(f" until {place.open_until:{'%H:%M' if soon else '%d %b %H:%M'}}", "dim")


def _votes(place: Place) -> list[tuple[str, Text]]:
    """A place's cells under "Voted for by" and "Why".

    Voters with a reason come first, by the points that they gave it. Then any warning, and any remark on the situation.
    """
    remarks = [reason for reason in place.reasons if reason.kind in (*Situation.model_fields, "hours")]
    reasons = {reason.by: _why(reason) for reason in place.reasons if reason not in remarks}
    by_points = sorted(place.ranks, key=lambda voter: (voter not in reasons, -place.points_by[voter]))
    votes = [(f"{voter} #{place.ranks[voter]}", plain(reasons.get(voter, ""))) for voter in by_points[:MAX_NAMED]]
    votes += [("", plain(reason.text, "yellow")) for reason in place.reasons if reason.by == CORAG]
    votes += [("", plain(remark.text, "cyan")) for remark in remarks]
    if rest := by_points[MAX_NAMED:]:
        votes.append(("", plain(f"also {', '.join(f'{voter} #{place.ranks[voter]}' for voter in rest)}", "dim")))
    return votes


def _why(reason: Reason) -> str:
    names = ", ".join(reason.users[:MAX_NAMED]) + (", ..." if len(reason.users) > MAX_NAMED else "")
    return f"{reason.text} ({names})" if names else reason.text


def _side_by_side(ballots: Mapping[str, list[tuple[str, str]]], ranks: Container[int] | None = None) -> Table:
    """A table with a column for each ballot, whose items are a place and a note on it. `ranks` selects rows."""
    rows = table(figures("Rank"), *ballots)
    for rank, cells in enumerate(zip_longest(*ballots.values(), fillvalue=("", "")), 1):
        if ranks is None or rank in ranks:
            rows.add_row(str(rank), *(plain(place) + plain(note and f" ({note})", "dim") for place, note in cells))
    return rows


def _print_absent(refused: Mapping[str, str], missing: list[str]) -> None:
    for voter, why in refused.items():
        out.print(plain(f"{voter} did not vote: {why}.", "yellow"))
    for voter in missing:
        out.print(plain(f"{voter} is missing; see `waymoot status`.", "red"))
