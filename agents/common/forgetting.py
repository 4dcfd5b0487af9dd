"""Forgetting a user: their rows, their conversations and answers, their accounts, and old copies in the files."""

import asyncio
from contextlib import suppress

from agents.common.enrolment import expel
from agents.common.member import Member
from agents.common.scrubber import Scrubber
from behaviours.conversation import Conversation
from behaviours.request import ask
from ontology.accounts import Account
from ontology.acl import Ontology, Performative
from ontology.errors import NoReply
from ontology.records import Forget, Receipt
from ontology.society import CATCH_UP_S, CatchUp, CaughtUp
from waymoot.store import accounts, answers, memos, recording, users
from waymoot.store.receipts import fingerprint


async def forget(agent: Member, scrubber: Scrubber, sender: Account, request: Forget) -> Receipt:
    """The log is erased while the store still knows the user's places and former ids, and again for what it gains.

    The long searches and waits run beside the agent's other writes, and so hold up none.
    """
    user = request.user
    await agent.run_write(lambda: None)  # so that their earlier writes are in the log
    ids = {user, *await asyncio.to_thread(users.former, agent.store, user)}
    places = await asyncio.to_thread(_private_places, agent, user, ids)
    unused = {user, *await asyncio.to_thread(users.unused, agent.store, ids)}

    def erase(after: int = 0) -> int:
        answers.erase(agent.log, unused)
        memos.erase(agent.log, ids, places)
        return agent.log.erase(ids, places, after)

    searched = await asyncio.to_thread(erase)
    receipt = await agent.run_write(recording.forget, agent.store, user, fingerprint(sender.jid, request))
    with suppress(NoReply):
        talk, now = Conversation(agent, Ontology.SOCIETY), [CatchUp(version=receipt.version)]
        await ask(talk, agent.corag, Performative.REQUEST, now, CaughtUp, CATCH_UP_S, lengthy=True)
    searched = await agent.run_write(erase, searched)
    if await asyncio.to_thread(_remove_accounts, agent, user):
        await agent.run_write(erase, searched)  # what they asked until then
    if obstacle := await scrubber.scrub():
        return receipt.model_copy(update={"note": f"{receipt.note}; old copies leave the files later, as {obstacle}"})
    return receipt


def _private_places(agent: Member, user: str, ids: set[str]) -> set[str]:
    """The places that are or were private to the user, under any of their ids."""
    return users.private_places(agent.store, user).union(*map(agent.log.places_once_of, ids))


def _remove_accounts(agent: Member, user: str) -> bool:
    """True if they had any. It comes last, as an account's connection closes soon after, and may await the receipt."""
    own = accounts.listed(agent.store, user=user)
    for account in own:
        expel(agent.home, agent.store, account)
    return bool(own)
