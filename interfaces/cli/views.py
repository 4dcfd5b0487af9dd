"""An answer as a table."""

from collections.abc import Container, Mapping
from datetime import timedelta
from itertools import zip_longest

from rich.table import Table
from rich.text import Text

from interfaces.cli.terminal import figures, out, plain, table
from ontology.accounts import CORAG
from ontology.recommendation import Answer, Place, Reason, Request, Situation
from waymoot import demo as town

MAX_NAMED = 3
MAX_ABSENT = 2
"""If more than this did not vote, as in a store without ratings, `trace` and `--ballots` tell why."""


def print_answer(request: Request, answer: Answer, demo: bool) -> None:
    from waymoot.world.geo import spoken

    situation = ", ".join(answer.situation.words())
    *others, last = [*filter(None, [request.user]), *(request.with_ or ())] or ["a visitor"]
    who = f"{', '.join(others)} and {last}" if others else last
    question = "Where else?" if request.follows else f"Where should {who} go?"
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
        out.print(side_by_side({voter: [(place, "") for place in ballot] for voter, ballot in answer.ballots.items()}))
    out.print()
    print_absent(answer.refused if len(answer.refused) <= MAX_ABSENT or request.ballots else {}, answer.missing)
    if answer.group and answer.places:
        how = answer.group.how
        out.print(plain(f"{how[0].upper()}{how[1:]}. Ratings, points and voters are the asker's own."))
    elif scores := [f"{place.score:g}" for place in answer.places if place.score is not None]:
        out.print(plain(f"Their scores by the rule: {', '.join(scores)}. The points settle ties."))
    elif (points := [place.points for place in answer.places]) != sorted(points, reverse=True):
        out.print(plain("Expected stars or variety moved some places after the count.", "dim"))
    for note in [*answer.notes, *([town.NOTICE] if demo else [])]:
        out.print(plain(f"Note: {note}.", "dim"))
    for credit in answer.credits:
        out.print(plain(f"Data: {credit}", "dim"))
    out.print(plain(f"See the negotiation: waymoot trace {answer.conversation}", "dim"))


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
    own = (reason for reason in place.reasons if reason.by == CORAG and reason.kind != "fair")
    votes += [("", plain(reason.text, "green" if reason.kind == "agreed" else "yellow")) for reason in own]
    votes += [("", plain(remark.text, "cyan")) for remark in remarks]
    if rest := by_points[MAX_NAMED:]:
        votes.append(("", plain(f"also {', '.join(f'{voter} #{place.ranks[voter]}' for voter in rest)}", "dim")))
    return votes


def _why(reason: Reason) -> str:
    names = ", ".join(reason.users[:MAX_NAMED]) + (", ..." if len(reason.users) > MAX_NAMED else "")
    return f"{reason.text} ({names})" if names else reason.text


def side_by_side(ballots: Mapping[str, list[tuple[str, str]]], ranks: Container[int] | None = None) -> Table:
    """A table with a column for each ballot, whose items are a place and a note on it. `ranks` selects rows."""
    rows = table(figures("Rank"), *ballots)
    for rank, cells in enumerate(zip_longest(*ballots.values(), fillvalue=("", "")), 1):
        if ranks is None or rank in ranks:
            rows.add_row(str(rank), *(plain(place) + plain(note and f" ({note})", "dim") for place, note in cells))
    return rows


def print_absent(refused: Mapping[str, str], missing: list[str]) -> None:
    for voter, why in refused.items():
        out.print(plain(f"{voter} did not vote: {why}.", "yellow"))
    for voter in missing:
        out.print(plain(f"{voter} is missing; see `waymoot status`.", "red"))
