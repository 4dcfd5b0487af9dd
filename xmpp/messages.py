"""FIPA-ACL in SPADE's messages: the parameters are the metadata, and the content is the body."""

import secrets
from collections.abc import Sequence

from pydantic import ValidationError
from spade.message import Message
from spade.template import Template

from ontology.acl import REPLIES, Acl, Ontology, Performative
from ontology.content import Content, NotUnderstood, Problem, dump
from ontology.errors import describe, report
from xmpp.patches import metadata_of

LONGEST_ID = 1024
"""A reply repeats no id that is longer, as a stanza past the server's limit would disconnect this agent."""


class AclTemplate(Template):
    """Matches any of some performatives, in any letter case, in one ontology. The default one may be left out."""

    def __init__(self, ontology: str, *performatives: str) -> None:
        super().__init__()
        self.ontology = ontology
        self.performatives = {performative.lower() for performative in performatives}

    def match(self, message: Message) -> bool:
        return performative_of(message) in self.performatives and ontology_of(message) == self.ontology


class Reply(Message):
    """A message made by `reply_to`."""


class Undelivered(Message):
    """The `failure` that an agent gives its own behaviours when a message has bounced, as FIPA's platform would.

    Without a sender it stands for every message that awaits a reply: the connection was lost.
    """

    def __init__(self, reason: str, sender: str | None = None, in_reply_to: str | None = None) -> None:
        metadata = _stated({"performative": Performative.FAILURE, "in-reply-to": in_reply_to})
        super().__init__(sender=sender, body=dump([Problem(error=reason)]), metadata=metadata)
        self.reason = reason


def is_cut_off(message: Message) -> bool:
    """Whether a message says that the agent's connection was lost."""
    return isinstance(message, Undelivered) and message.empty_sender()


def is_chat(message: Message) -> bool:
    """Whether a person typed it: it has no metadata, and does not begin as JSON does."""
    return not metadata_of(message) and not (message.body or "").lstrip().startswith(("[", "{"))


def performative_of(message: Message) -> str:
    return (message.get_metadata("performative") or "").lower()


def ontology_of(message: Message) -> str:
    return message.get_metadata("ontology") or Ontology.RECOMMENDATION


def expects_reply(message: Message) -> bool:
    """Only such a message is answered with an error, so that two agents never trade errors for ever."""
    return performative_of(message) not in REPLIES


def read(message: Message) -> Acl:
    """Check a message's parameters. Its sender is the one that the server stamped on it, whatever the metadata says."""
    envelope = {"sender": str(message.sender), "receiver": str(message.to), "content": message.body or ""}
    try:
        return Acl.model_validate({**metadata_of(message), **envelope})
    except ValidationError as error:
        raise NotUnderstood(f"this is no FIPA-ACL message: {describe(error)}") from None


def compose(
    to: str, performative: Performative, items: Sequence[Content], thread: str, **parameters: str | None
) -> Message:
    """A message with a new `reply-with`. Parameters are spelled as in Python, such as `in_reply_to`."""
    named = {name.replace("_", "-"): value for name, value in parameters.items()}
    return Message(to=to, body=dump(items), thread=thread, metadata=_metadata(performative, named))


def reply_to(message: Message, performative: Performative, items: Sequence[Content]) -> Reply:
    """A reply in the message's thread and conversation. `make_reply` would copy its deadline and its id too."""
    repeated = {name: _short(message.get_metadata(name)) for name in ("protocol", "conversation-id")}
    repeated |= {"ontology": _short(ontology_of(message)), "in-reply-to": _short(message.get_metadata("reply-with"))}
    metadata = _metadata(performative, repeated)
    return Reply(to=message.sender, body=dump(items), thread=_short(message.thread), metadata=metadata)


def objection(message: Message, performative: Performative, why: str) -> Message | None:
    """A reply that speaks of the whole message, if it expects one."""
    return reply_to(message, performative, [Problem(error=why)]) if expects_reply(message) else None


def error_reply(message: Message, error: Exception) -> Message | None:
    """`not-understood` for a message that cannot be read, and otherwise `failure`, which is also logged."""
    if isinstance(error, NotUnderstood):
        return objection(message, Performative.NOT_UNDERSTOOD, str(error))
    return objection(message, Performative.FAILURE, report(error))


def _metadata(performative: Performative, parameters: dict[str, str | None]) -> dict[str, str]:
    return _stated({"performative": performative, "language": "json", "reply-with": secrets.token_hex(8)} | parameters)


def _short(id_: str | None) -> str | None:
    return id_ if id_ and len(id_) <= LONGEST_ID else None


def _stated(parameters: dict[str, str | None]) -> dict[str, str]:
    return {name: str(value) for name, value in parameters.items() if value}
