"""A vote as tables: its ballots, its tally, and what other rules would have elected."""

from interfaces.cli.terminal import figures, out, plain, table
from interfaces.cli.views import print_absent, side_by_side
from ontology.fields import DISLIKED, LIKED
from ontology.negotiation import Poll
from ontology.recommendation import Rule
from waymoot.vote import rules
from waymoot.vote.borda import borda, in_precedence
from waymoot.vote.enjoyment import GLAD, LEADING
from waymoot.vote.scales import weights_in

SHOWN_BY_RULE = 5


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
        out.print(side_by_side(with_points, ranks if shorten else None))
    print_absent(poll.refused, poll.missing)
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
    _print_rules(poll, [standing.place for standing in tally])
    _print_steps(poll, everything)
    if shorten:
        out.print(plain("--all shows every rank and the whole tally.", "dim"))


def _print_rules(poll: Poll, by_points: list[str]) -> None:
    weights = weights_in(poll.request, poll.scales)
    out.print()
    counted = ", ".join(f"{voter} {weights[voter]:g}" for voter in in_precedence(weights))
    out.print(plain(f"Rules. The same ballots, weighing {counted}. A tie goes by the tally.", "bold"))
    rows = table("Rule", "Would elect, with its scores")
    for rule in Rule:
        scores = rules.scores_by(rule, poll.ballots, weights)
        places = rules.ordered(by_points, scores)[:SHOWN_BY_RULE]
        elected = ", ".join(f"{place} ({scores[place]:g})" if scores else place for place in places)
        is_used = rule == (poll.request.rule or Rule.BORDA)
        rows.add_row(f"{rule} (used)" if is_used else rule, plain(elected), style="bold" if is_used else "")
    out.print(rows)
    winner = rules.condorcet_winner(poll.ballots, weights)
    out.print(plain(f"The Condorcet winner, which beats every other place head to head: {winner or 'there is none'}."))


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
