"""SPADE's messages as XMPP stanzas, in SPADE's format, and in parts if they are long."""

import html
import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from time import monotonic
from xml.etree.ElementTree import Element

from spade.message import SPADE_X_METADATA, Message

from ontology.acl import bare
from ontology.content import NotUnderstood
from ontology.errors import WaymootError
from xmpp.patches import metadata_of

FORM, THREAD = "{jabber:x:data}", "_thread_node"
PLAIN = re.compile(r"[\w.:-]*", re.ASCII)
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
PART = "x-part"
PART_BYTES = 128 * 1024
"""Half of Prosody's limit for a stanza, past which it disconnects the sender."""
MAX_PARTS = 192
"""24 MiB, which stays inside the 32 MiB that Prosody buffers for a receiver."""
UNFINISHED_S = 30
UNFINISHED_PARTS = 4 * MAX_PARTS


class TooLarge(WaymootError):
    def __init__(self) -> None:
        super().__init__(f"the message is over the limit of {MAX_PARTS * PART_BYTES >> 20} MiB; send smaller batches")


def encode(message: Message) -> list[str]:
    """One stanza in SPADE's format, or numbered parts. Each has `reply-with` as its id, which a bounce repeats.

    `Message.prepare` knows no parts, and loses a thread that comes without metadata.
    """
    fields = {**metadata_of(message), **({THREAD: message.thread} if message.thread else {})}
    bodies = list(_cut(_escaped(message.body or ""))) or [""]
    if len(bodies) > MAX_PARTS:
        raise TooLarge
    to, token = html.escape(str(message.to)), html.escape(fields.get("reply-with") or secrets.token_hex(8))
    stanzas = []
    for number, measured in enumerate(bodies, 1):
        body = measured.replace("&quot;", '"')  # the server escapes them again, but reads them faster so
        form = _form(fields | ({PART: f"{number}/{len(bodies)}"} if len(bodies) > 1 else {}))
        stanzas.append(f'<message type="chat" to="{to}" id="{token}"><body>{body}</body>{form}</message>')
    return stanzas


def decode(stanza: Element) -> Message:
    """What `Message.from_node` gives, without slixmpp's stanza objects. The sender is the one the server stamped."""
    forms = (form for form in stanza.findall(f"{FORM}x") if form.findtext(f"{FORM}title") == SPADE_X_METADATA)
    fields = ((field.get("var"), field.findtext(f"{FORM}value")) for form in forms for field in form)
    metadata = {name: value for name, value in fields if name and value}
    body = stanza.findtext("{jabber:client}body")
    return Message(stanza.get("to"), stanza.get("from"), body, metadata.pop(THREAD, None), metadata)


def _escaped(text: str) -> str:
    """Text for XML, in ASCII so that its length is its size. A character that XML forbids would end the connection."""
    if PLAIN.fullmatch(text):
        return text
    if not text.isprintable() and (found := NOT_IN_XML.search(text)):
        raise WaymootError(f"XMPP cannot carry the character {found[0]!a}; escape it, as JSON does")
    return html.escape(text) if text.isascii() else html.escape(text).encode("ascii", "xmlcharrefreplace").decode()


def _form(values: Mapping[str, str]) -> str:
    fields = "".join(
        f'<field var="{_escaped(name)}" type="text-single"><value>{_escaped(value)}</value></field>'
        for name, value in values.items()
    )
    return f'<x xmlns="jabber:x:data" type="form"><title>{SPADE_X_METADATA}</title>{fields}</x>' if fields else ""


def _cut(escaped: str) -> Iterator[str]:
    """Pieces of at most PART_BYTES, none of which ends inside an entity."""
    start = 0
    while start < len(escaped):
        end = start + PART_BYTES
        entity = escaped.rfind("&", end - len("&#1114111;") + 1, end)
        if entity != -1 and end < len(escaped):
            end = entity
        yield escaped[start:end]
        start = end


@dataclass
class _Unfinished:
    started: float = field(default_factory=monotonic)
    bodies: list[str] = field(default_factory=list)


class Parts:
    """Joins numbered parts, which XMPP delivers in order. What it holds meanwhile is bounded."""

    def __init__(self, max_parts: Callable[[str], int] = lambda _sender: MAX_PARTS) -> None:
        self._max_parts = max_parts
        self._held: dict[tuple[str, str | None], _Unfinished] = {}

    def add(self, message: Message) -> Message | None:
        """The whole message, once its last part has come."""
        if (part := message.get_metadata(PART)) is None:
            return message
        sender, (number, count) = str(message.sender), self._numbers(part)
        allowed = self._max_parts(sender)
        if count > allowed:
            raise NotUnderstood(f"this account's messages have at most {allowed * PART_BYTES >> 20} MiB")
        self._held = {key: held for key, held in self._held.items() if monotonic() - held.started < UNFINISHED_S}
        key = (sender, message.get_metadata("reply-with"))
        held = self._held.pop(key, _Unfinished())
        if number != len(held.bodies) + 1:
            raise NotUnderstood(f"part {number} came out of order")
        held.bodies.append(message.body or "")
        if number == count:
            metadata = {name: value for name, value in metadata_of(message).items() if name != PART}
            return Message(message.to, message.sender, "".join(held.bodies), message.thread, metadata)
        own = sum(len(other.bodies) for (jid, _), other in self._held.items() if bare(jid) == bare(sender))
        if own >= allowed or sum(len(other.bodies) for other in self._held.values()) >= UNFINISHED_PARTS:
            raise NotUnderstood("too many long messages are arriving at once; try again")
        self._held[key] = held
        return None

    @staticmethod
    def _numbers(part: str) -> tuple[int, int]:
        try:
            number, count = map(int, part.split("/"))
        except ValueError:
            raise NotUnderstood(f"{PART} should read like 2/5") from None
        if not number <= count <= MAX_PARTS:
            raise NotUnderstood(f"a message has at most {MAX_PARTS} parts, numbered from 1")
        return number, count
