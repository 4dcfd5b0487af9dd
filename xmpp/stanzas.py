"""ACL messages as XMPP stanzas, in SPADE's format: the parameters in a data form, the content as the body."""

import html
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import monotonic
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from pydantic import ValidationError
from spade.message import SPADE_X_METADATA

from ontology.acl import Acl, bare
from ontology.content import NotUnderstood
from ontology.errors import WaymootError, describe

FORM = "{jabber:x:data}"
PART_BYTES = 128 * 1024
"""Half of Prosody's limit for a stanza, past which it disconnects the sender."""
MAX_PARTS = 192
"""24 MiB, which stays inside the 32 MiB that Prosody buffers for a receiver."""
UNFINISHED_S = 30
UNFINISHED_PARTS = 4 * MAX_PARTS


class TooLarge(WaymootError):
    def __init__(self) -> None:
        super().__init__(f"the message is over the limit of {MAX_PARTS * PART_BYTES >> 20} MiB; send smaller batches")


def encode(acl: Acl) -> list[str]:
    """One stanza, or numbered parts. Each has `reply-with` as its id, which a bounce repeats."""
    parameters = acl.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude={"sender", "receiver", "content"}
    )
    bodies = list(_cut(html.escape(acl.content)))
    if len(bodies) > MAX_PARTS:
        raise TooLarge
    head = f'<message type="chat" to={quoteattr(acl.receiver)} id={quoteattr(acl.reply_with or "-")}>'
    stanzas = []
    for number, measured in enumerate(bodies, 1):
        body = measured.replace("&quot;", '"')  # the server escapes them again, but reads them faster so
        part = {"x-part": f"{number}/{len(bodies)}"} if len(bodies) > 1 else {}
        stanzas.append(f"{head}<body>{body}</body>{_form(parameters | part)}</message>")
    return stanzas


def parameters_of(stanza: Element) -> dict[str, str]:
    """Straight from the XML, which is several times quicker than through slixmpp's forms and SPADE's messages.

    The sender is the one the server stamped on the stanza, whatever the form says.
    """
    forms = (form for form in stanza.iter(f"{FORM}x") if form.findtext(f"{FORM}title") == SPADE_X_METADATA)
    fields = {f.get("var", ""): f.findtext(f"{FORM}value") or "" for form in forms for f in form.iter(f"{FORM}field")}
    body = stanza.findtext("{jabber:client}body") or ""
    return fields | {"sender": stanza.get("from", ""), "receiver": stanza.get("to", ""), "content": body}


def decode(parameters: dict[str, str]) -> Acl:
    try:
        return Acl.model_validate({"reply-with": None, **parameters})
    except ValidationError as error:
        raise NotUnderstood(f"this is no FIPA-ACL message: {describe(error)}") from None


def _form(parameters: dict[str, str]) -> str:
    fields = "".join(
        f'<field var="{name}" type="text-single"><value>{escape(value)}</value></field>'
        for name, value in parameters.items()
    )
    return f'<x xmlns="jabber:x:data" type="form"><title>{SPADE_X_METADATA}</title>{fields}</x>'


def _cut(escaped: str) -> Iterator[str]:
    start = 0
    while start < len(escaped):
        end = start + PART_BYTES
        entity = escaped.rfind("&", end - len("&quot;") + 1, end)
        if entity != -1 and end < len(escaped):
            end = entity
        yield escaped[start:end]
        start = end


@dataclass
class _Unfinished:
    started: float = field(default_factory=monotonic)
    bodies: list[str] = field(default_factory=list)


class Parts:
    """Rejoins numbered parts, which XMPP delivers in order, within a bound on what is held."""

    def __init__(self, allowance: Callable[[str], int] = lambda _sender: MAX_PARTS) -> None:
        self._allowance = allowance
        self._held: dict[tuple[str, str | None], _Unfinished] = {}

    def add(self, acl: Acl, part: str | None) -> Acl | None:
        """The whole message, once its last part has come."""
        if part is None:
            return acl
        number, count = self._numbers(part)
        allowed = self._allowance(acl.sender)
        if count > allowed:
            raise NotUnderstood(f"this account's messages have at most {allowed * PART_BYTES >> 20} MiB")
        self._held = {key: held for key, held in self._held.items() if monotonic() - held.started < UNFINISHED_S}
        key = (acl.sender, acl.reply_with)
        held = self._held.pop(key, _Unfinished())
        if number != len(held.bodies) + 1:
            raise NotUnderstood(f"part {number} came out of order")
        held.bodies.append(acl.content)
        if number == count:
            return acl.model_copy(update={"content": "".join(held.bodies)})
        own = sum(len(other.bodies) for (sender, _), other in self._held.items() if bare(sender) == bare(acl.sender))
        if own >= allowed or sum(len(other.bodies) for other in self._held.values()) >= UNFINISHED_PARTS:
            raise NotUnderstood("too many long messages are arriving at once; try again")
        self._held[key] = held
        return None

    @staticmethod
    def _numbers(part: str) -> tuple[int, int]:
        try:
            number, count = map(int, part.split("/"))
        except ValueError:
            raise NotUnderstood("x-part should read like 2/5") from None
        if not number <= count <= MAX_PARTS:
            raise NotUnderstood(f"a message has at most {MAX_PARTS} parts, numbered from 1")
        return number, count
