"""The guide's replies, in plain text."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from ontology.recommendation import Answer, Place
from waymoot.chat.state import Chat
from waymoot.world.geo import spoken

HELP = """\
I find places to go. Share your location, or name a place to start from:
  coffee near the station / vegan lunch / things to see
Then you can say:
  more / closer / not pizza / not 2 / nothing like 2 / more like 2
  why 2 / rate 2 five stars / I was at 2 / save 2 / never 2
  with bo and cy / alone
"groups on" lets your friends take you along, and "groups off" ends that.
I remember our chat for an hour."""
HINT = 'Try "why {}", "more", "closer" or "help".'
NO_POSITION = 'I do not know where you are. Share your location, or add "near" and the name of a place.'
ENCRYPTED = "I cannot read encrypted messages. Turn OMEMO or OTR off for this chat; the connection is still encrypted."
LONGEST_NAME = 80


def offer(chat: Chat, answer: Answer, heard: str = "", notes: Iterable[str] = ()) -> str:
    """An answer's places, under what was understood. `heard` is an objection."""
    said = answer.understood
    terms = [*(term.means for term in (said.terms if said else ())), *filter(None, [heard])]
    terms += [f'"{typed}" as "{meant}"' for typed, meant in said.corrected.items()] if said else []
    terms += [f"with {', '.join(chat.company)}"] if chat.company else []
    anything = "anything near you" if chat.at else "anything"
    lines = [] if said and said.is_nothing else [f"Understood: {'; '.join(terms) or anything}."]
    for number, place in enumerate(answer.places, chat.page + 1):
        lines += [f"{number}. {_summary(place, answer)}", *_link(place)]
    lines += [sentence(answer.group.how)] if answer.group and answer.places else []
    lines += [sentence(note) for note in (*answer.notes, *notes) if not note.startswith("this list is not personal")]
    if answer.places:
        lines.append(HINT.format(chat.page + 1) if chat.at or chat.landmark else NO_POSITION)
        lines += [f"Data: {credit}" for credit in answer.credits]
    return "\n".join(map(one_line, lines))


def why(place: Place) -> str:
    reasons = [reason.text + (f" ({', '.join(reason.users[:3])})" if reason.users else "") for reason in place.reasons]
    reasons += [f"you may give it about {place.rating:.1f} stars"] if place.rating else []
    lines = [f"{name(place)}:", *(f"- {reason}" for reason in reasons or ["it fits, and I know little else of it"])]
    return "\n".join(map(one_line, [*lines, *_link(place)]))


def name(place: Place) -> str:
    return one_line(place.name or place.id)[:LONGEST_NAME]


def sentence(text: str) -> str:
    """A note or an error of the society, without the name of a field before it, or advice that is for programs."""
    field, _, rest = text.partition(": ")
    text = rest if field in ("with", "text", "follows", "objections") else text
    text = "; ".join(clause for clause in text.split("; ") if "`" not in clause) or text
    return one_line(f"{text[:1].upper()}{text[1:].rstrip('.')}.")


def one_line(text: str) -> str:
    """Without control characters, so that no name can pass for a line of the guide's own."""
    return "".join(each if each.isprintable() or each in "\u200c\u200d" else " " for each in text)


def _summary(place: Place, answer: Answer) -> str:
    kinds = ", ".join(place.categories[:2]).replace("_", " ")[:LONGEST_NAME]
    facts = [name(place) + (f" ({kinds})" if kinds else "")]
    facts += [] if place.distance_km is None else [spoken(place.distance_km)]
    until, now = place.open_until, answer.situation.local_time
    if until and now and until - now.replace(tzinfo=now.tzinfo or until.tzinfo) < timedelta(days=1):
        return ", ".join([*facts, f"open until {until:%H:%M}"])
    return ", ".join(facts + {"yes": ["open"], "no": ["closed"]}.get(place.open, []))


def _link(place: Place) -> Iterator[str]:
    if place.lat is not None:
        yield f"https://www.openstreetmap.org/?mlat={place.lat:.5f}&mlon={place.lon:.5f}&zoom=18"
