"""A negotiation in words, for the message log. A delegate is told no member's id but its own."""

from collections.abc import Callable, Mapping, Sequence

from waymoot.groups.bargaining import Bargaining

NAMED = 3
NameOf = Callable[[str], str]


def some(places: Sequence[str], name_of: NameOf) -> str:
    rest = len(places) - NAMED
    return ", ".join(map(name_of, places[:NAMED])) + (f" and {rest} more" if rest > 0 else "")


def call(bargaining: Bargaining, member: str) -> str:
    if len(bargaining.rounds) == 1:
        return f"open for {member}"
    risk = bargaining.rounds[-2].risks[member]
    return f"give way for {member}, as " + (f"your risk of {risk:.3f} is the least" if risk else "no place suits all")


def offers(bargaining: Bargaining, member: str, delegates: Mapping[str, str], name_of: NameOf) -> str:
    verb, made = "offers" if len(bargaining.rounds) == 1 else "adds", bargaining.rounds[-1].offers
    lines = [
        f"{delegates[other]} " + (f"{verb} {some(places, name_of)}" if places else "stands firm")
        for other, places in made.items()
        if other != member
    ]
    return "; ".join(lines) or "the others' offers stand"


def outcome(bargaining: Bargaining, name_of: NameOf) -> str:
    return f"agreed: {name_of(place)}" if (place := bargaining.agreed) else "no agreement, so the fair rule decides"
