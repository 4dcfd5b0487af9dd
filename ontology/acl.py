"""The FIPA-ACL envelope."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from ontology.content import Content, dump

Token = Annotated[str, Field(pattern=r"^[!-~]{1,128}$")]


class Performative(StrEnum):
    REQUEST = "request"
    QUERY_REF = "query-ref"
    CFP = "cfp"
    ACCEPT_PROPOSAL = "accept-proposal"
    REJECT_PROPOSAL = "reject-proposal"
    AGREE = "agree"
    PROPOSE = "propose"
    INFORM = "inform"
    REFUSE = "refuse"
    FAILURE = "failure"
    NOT_UNDERSTOOD = "not-understood"


PROTOCOLS = {
    Performative.REQUEST: "fipa-request",
    Performative.QUERY_REF: "fipa-query",
    Performative.CFP: "fipa-contract-net",
    Performative.ACCEPT_PROPOSAL: "fipa-contract-net",
}
"""The performatives that expect a reply, and the protocol of each. Any other is never answered with an error."""


class Ontology(StrEnum):
    """With the performative, it says what a body holds."""

    RECOMMENDATION = "waymoot"
    RECORDS = "waymoot-records"
    TUNING = "waymoot-tuning"
    SOCIETY = "waymoot-society"


def new_conversation() -> str:
    return f"c-{secrets.token_hex(4)}"


def bare(jid: str) -> str:
    """The account behind an address: `ratag@host/x9` is `ratag@host`."""
    return jid.partition("/")[0]


class Acl(BaseModel):
    """One message. Its parameters travel under FIPA's names, such as `conversation-id`."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: name.replace("_", "-"), validate_by_name=True)

    sender: str
    receiver: str
    performative: Performative
    content: str
    ontology: Token = Ontology.RECOMMENDATION.value
    language: Token = "json"
    protocol: Token | None = None
    conversation_id: Token = Field(default_factory=new_conversation)
    reply_with: Token | None = Field(default_factory=lambda: secrets.token_hex(8))
    in_reply_to: Token | None = None
    reply_by: AwareDatetime | None = None
    x_on_behalf_of: Annotated[str, Field(pattern=r"^[!-~]{1,320}$")] | None = None
    """The JID of the account that a gateway speaks for. FIPA has such parameters of one's own start with `x-`."""

    def is_overdue(self) -> bool:
        return self.reply_by is not None and self.reply_by < datetime.now(UTC)

    def reply(self, performative: Performative, items: Sequence[Content]) -> "Acl":
        return Acl(
            sender=self.receiver,
            receiver=self.sender,
            performative=performative,
            content=dump(items),
            ontology=self.ontology,
            protocol=self.protocol,
            conversation_id=self.conversation_id,
            in_reply_to=self.reply_with,
        )


@dataclass(frozen=True)
class Said:
    """A message as its sender meant it or its receiver understood it: what the log keeps."""

    time: datetime
    message: Acl
    items: Sequence[Content]
