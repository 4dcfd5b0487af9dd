"""A group's negotiation, round by round."""

from collections.abc import Iterator

from interfaces.cli.terminal import figures, lines, out, plain, table
from ontology.groups import Minutes, Round
from waymoot.groups.news import some
from waymoot.groups.utility import nash_product


def print_minutes(minutes: Minutes) -> None:
    members, name_of = minutes.request.members, minutes.names.__getitem__
    out.print()
    out.print(plain(f"Negotiation: {minutes.request.gist()}.", "bold"))
    for member in members:
        delegate = (
            f"{minutes.delegates[member]} stands for" if member in minutes.delegates else "No delegate was there for"
        )
        vetoes = f", who vetoes {some(places, name_of)}" if (places := minutes.vetoes[member]) else ""
        out.print(plain(f"{delegate} {member}{vetoes}."))
    if minutes.rounds:
        out.print()
        out.print(plain("A risk is the share of utility lost by giving in. The least above 0 must give way.", "bold"))
        rows = table(figures("Round"), "Who offers what", *(figures(f"Risk: {member}") for member in members))
        for number, now in enumerate(minutes.rounds):
            risks = [f"{now.risks[member]:.3f}" if member in now.risks else "" for member in members]
            rows.add_row(str(number + 1), lines(_moves(minutes, now, number)), *risks)
        out.print(rows)
    out.print()
    how = minutes.result.how
    out.print(plain(f"{how[0].upper()}{how[1:]}. That rule goes by the product of the members' utilities.", "bold"))
    rows = table(figures("#"), "Place", *(figures(member) for member in members), figures("Product"))
    for number, (place, utilities) in enumerate(minutes.utilities.items(), 1):
        values = [*(utilities[member] for member in members), nash_product(utilities.values())]
        rows.add_row(str(number), plain(name_of(place)), *(f"{value:.3f}" for value in values))
    out.print(rows)


def _moves(minutes: Minutes, now: Round, number: int) -> Iterator[str]:
    for member, places in now.offers.items():
        offered = some(sorted(places, key=lambda place: [place] != minutes.order[:1]), minutes.names.__getitem__)
        if number == 0:
            yield f"{member} opens with {offered}"
        else:
            yield f"{member} gives way: {offered}" if places else f"{member} stands firm"
    for member in now.lost:
        yield f"{member}'s delegate is lost: it was silent or faulty"
