"""The parameters of a FIPA-ACL message."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from math import inf
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from ontology.content import Content

Token = Annotated[str, Field(pattern=r"^[!-~]{1,128}$")]


class Performative(StrEnum):
    REQUEST = "request"
    QUERY_REF = "query-ref"
    CFP = "cfp"
    ACCEPT_PROPOSAL = "accept-proposal"
    REJECT_PROPOSAL = "reject-proposal"
    CANCEL = "cancel"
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
"""The performatives that ask for something, and the protocol of each."""
CONTRACT_NET = Performative.CFP, Performative.ACCEPT_PROPOSAL, Performative.REJECT_PROPOSAL
"""What a participant in a contract net listens for."""
REPLIES = frozenset(Performative) - {*PROTOCOLS, Performative.CANCEL}
"""These are never answered with an error."""
FIPA_TIME = re.compile(r"(\+?)(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})(Z?)", re.ASCII)


class Ontology(StrEnum):
    """With the performative, it says what a body holds."""

    RECOMMENDATION = "waymoot"
    GROUP = "waymoot-group"
    RECORDS = "waymoot-records"
    TUNING = "waymoot-tuning"
    SOCIETY = "waymoot-society"


def new_conversation() -> str:
    return f"c-{secrets.token_hex(4)}"


def bare(jid: str) -> str:
    """The account behind an address: `ratag@host/x9` is `ratag@host`."""
    return jid.partition("/")[0]


def _from_fipa_time(text: Any) -> Any:
    """FIPA writes 20260704T183000000Z for a moment, and +00000000T000010000 for ten seconds from now."""
    if not (match := isinstance(text, str) and FIPA_TIME.fullmatch(text)):
        return text
    relative, year, month, day, hour, minute, second, millisecond, utc = match.groups()
    if not relative:
        return f"{year}-{month}-{day}T{hour}:{minute}:{second}.{millisecond}{utc}"
    days, seconds = 365 * int(year) + 30 * int(month) + int(day), float(f"{second}.{millisecond}")
    return datetime.now(UTC) + timedelta(min(days, 365), seconds, hours=int(hour), minutes=int(minute))


def _in_a_zone(time: datetime) -> datetime:
    """A time without a zone is local, by FIPA's rule. The agent's own clock must stand for the sender's."""
    return time if time.tzinfo else time.replace(tzinfo=datetime.now().astimezone().tzinfo)


class Acl(BaseModel):
    """A message whose parameters have been checked. They travel under FIPA's names, such as `conversation-id`."""

    model_config = ConfigDict(frozen=True, alias_generator=lambda name: name.replace("_", "-"), validate_by_name=True)

    sender: str
    receiver: str
    performative: Annotated[Performative, BeforeValidator(lambda text: text.lower())]
    content: str
    ontology: Token = Ontology.RECOMMENDATION.value
    language: Token = "json"
    protocol: Token | None = None
    conversation_id: Token = Field(default_factory=new_conversation)
    reply_with: Token | None = None
    in_reply_to: Token | None = None
    reply_by: Annotated[datetime, BeforeValidator(_from_fipa_time), AfterValidator(_in_a_zone)] | None = None
    x_on_behalf_of: Annotated[str, Field(pattern=r"^[!-~]{1,320}$")] | None = None
    """The JID of the account that a gateway speaks for. FIPA has such parameters of one's own start with `x-`."""

    def is_overdue(self) -> bool:
        return self.seconds_left() < 0

    def seconds_left(self) -> float:
        return (self.reply_by - datetime.now(UTC)).total_seconds() if self.reply_by else inf


@dataclass(frozen=True)
class Said:
    """One line of a transcript: a message, with its items as they were sent or understood."""

    time: datetime
    message: Acl
    items: Sequence[Content]
