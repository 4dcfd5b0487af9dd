"""The answering side of fipa-request, fipa-query and fipa-contract-net."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from behaviours.conversation import AGREE_S, Conversation
from behaviours.rations import Rations
from ontology.accounts import CLIENTS, PERSONS_BURST, PERSONS_BYTES, PERSONS_RATE, Account, Directory, Role
from ontology.acl import Acl, Ontology, Performative
from ontology.content import MAX_ITEMS, Content, NotUnderstood, Problem, Refusal, parse
from ontology.errors import WaymootError
from xmpp.behaviour import Listener, report

Logger = Callable[[Conversation], Awaitable[None]]


@dataclass(frozen=True)
class Service:
    """What an agent offers, to whom, and how it decides."""

    ontology: Ontology
    performative: Performative
    kind: Any
    """The content class of a body's items, or a union of them."""
    roles: Collection[Role]
    decide: Callable[[Conversation, Account, list[Any]], Awaitable[Sequence[Content]]]
    """An outcome for each item. It sees only items that are well formed and that passed `vet`."""
    vet: Callable[[Account, Any], Problem | None] = lambda _account, _item: None
    log: Logger | None = None
    at_once: int = 16
    lengthy: bool = False
    """It may take minutes, and says `agree` now and then until it is done."""


class Responder(Listener):
    """Checks the sender's role, then each item, and replies with an outcome for each."""

    def __init__(self, service: Service, accounts: Directory) -> None:
        super().__init__(service.at_once)
        self.service = service
        self.accounts = accounts
        self.rations = Rations(PERSONS_RATE, PERSONS_BURST)

    def wants(self, acl: Acl) -> bool:
        return (acl.ontology, acl.performative) == (self.service.ontology, self.service.performative)

    def take(self, acl: Acl) -> None:
        """A person's excess is refused before it is read, and takes no room in the mailbox or the log."""
        account = self._speaker(acl) if Role.PERSON in self.service.roles else None
        if not (account and account.role == Role.PERSON):
            return super().take(acl)
        if len(acl.content) > PERSONS_BYTES:
            problem = Problem(error=f"a person's message has at most {PERSONS_BYTES >> 20} MiB", cause="invalid")
        elif self.rations.grant(account.jid, min(max(acl.content.count("{"), len(acl.content) / 10_000, 1), MAX_ITEMS)):
            return super().take(acl)
        else:
            problem = Problem(error=f"this account asks more than {PERSONS_RATE} times a second", cause="too much")
        return self.agent.post(acl.reply(Performative.REFUSE, [problem]))

    async def handle(self, acl: Acl) -> None:
        talk = Conversation(self.agent, acl.ontology, acl.conversation_id)
        agreeing = self.agent.submit(self._keep_agreeing(acl)) if self.service.lengthy else None
        try:
            outcomes = await self._outcomes(talk, acl)
            talk.reply(acl, self._performative(outcomes), outcomes)
        except NotUnderstood as error:
            talk.note(acl, [Problem(error="(unreadable)")])
            talk.reply(acl, Performative.NOT_UNDERSTOOD, [Problem(error=str(error))])
        except Exception as error:
            talk.reply(acl, Performative.FAILURE, [Problem(error=report(error))])
        finally:
            if agreeing:
                agreeing.cancel()
        try:
            if self.service.log:
                await self.service.log(talk)
        except WaymootError as error:  # the reply has gone, and stands
            report(error)

    async def _keep_agreeing(self, acl: Acl) -> None:
        while True:
            await asyncio.sleep(AGREE_S)
            self.agent.post(acl.reply(Performative.AGREE, [Content()]))

    async def _outcomes(self, talk: Conversation, acl: Acl) -> list[Content]:
        items = parse(acl.content, self.service.kind)
        talk.note(acl, items)
        account = self._speaker(acl)
        if account is None or account.role not in self.service.roles:
            roles = " or ".join(sorted(self.service.roles))
            return [Problem(error=f"this needs an account with the role {roles}", cause="forbidden")] * len(items)
        if acl.performative == Performative.REQUEST and acl.is_overdue():
            return [Problem(error="nothing was done, as its reply-by had passed")] * len(items)
        problems = [item if isinstance(item, Problem) else self.service.vet(account, item) for item in items]
        sound = [item for item, problem in zip(items, problems, strict=True) if problem is None]
        decided = iter(await self.service.decide(talk, account, sound) if sound else ())
        return [problem or next(decided) for problem in problems]

    def _speaker(self, acl: Acl) -> Account | None:
        """The sender or, from a gateway alone, the client that it speaks for."""
        sender = self.accounts(acl.sender)
        if acl.x_on_behalf_of is None:
            return sender
        client = self.accounts(acl.x_on_behalf_of)
        return client if sender and sender.role == Role.GATEWAY and client and client.role in CLIENTS else None

    def _performative(self, outcomes: Sequence[Content]) -> Performative:
        if all(isinstance(outcome, Problem | Refusal) for outcome in outcomes):
            return Performative.REFUSE
        return Performative.PROPOSE if self.service.performative == Performative.CFP else Performative.INFORM
