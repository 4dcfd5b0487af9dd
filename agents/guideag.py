"""GuideAg chats with people in plain text, and asks the society on their behalf."""

import asyncio
from collections import Counter
from weakref import WeakValueDictionary

from slixmpp import Presence
from spade.message import Message
from spade.template import Template

from agents.client import Client
from agents.common.announcing import own_announcement
from agents.common.dialogue import Turn
from agents.common.rate_limiter import RateLimiter
from agents.login import login_as
from behaviours.presence import Announce
from ontology.accounts import CLIENTS, CORAG, GUIDE, PERSONS_BURST, PERSONS_RATE, Account, Role, jid_of
from ontology.errors import NoReply, WaymootError, report
from waymoot import demo
from waymoot.chat import wording
from waymoot.chat.state import Chat
from waymoot.home import Home
from waymoot.store import accounts, memos
from waymoot.store.database import Store
from waymoot.store.log import Log
from xmpp.agent import AclAgent
from xmpp.messages import Reply, performative_of
from xmpp.patches import DirectMailbox

TOPIC = "the chat"
"""Of its memos. No conversation's id has a space."""
MOST_WAITING = 20


class GuideAg(Client):
    def __init__(self, home: Home) -> None:
        self.home, self.store, self.log = home, Store.open(home), Log.open(home)
        super().__init__(login_as(GUIDE, home))
        if (account := accounts.find(self.store, self.login.jid)) and account.role != Role.GATEWAY:
            raise WaymootError(f"the guide needs the name of the account {GUIDE}; remove that account, and restart")

    async def setup(self) -> None:
        self.add_behaviour(Announce(jid_of(CORAG, self.jid.domain), own_announcement().model_dump_json()))
        self.add_behaviour(Converse(), Typed(self))
        self.client.add_event_handler("presence_subscribe", self.befriend)

    def befriend(self, wish: Presence) -> None:
        """Whoever adds the guide as a contact sees it online."""
        if self.person_at(str(wish["from"])):
            self.client.send_presence(pto=wish["from"].bare, ptype="subscribed")
            self.client.send_presence(pto=wish["from"].bare)

    def person_at(self, jid: str) -> Account | None:
        account = accounts.find(self.store, jid)
        return account if account and account.role in CLIENTS else None

    def admits(self, sender: str) -> bool:
        return accounts.find(self.store, sender) is not None

    def max_parts(self, sender: str) -> int:
        return 1 if self.person_at(sender) else AclAgent.max_parts(self, sender)

    def recall(self, person: Account) -> Chat:
        kept = (Chat.model_validate_json(text) for _, text in memos.recall(self.log, person.jid, TOPIC, 1))
        return next((chat for chat in kept if chat.user == person.user), Chat(user=person.user))

    def keep(self, person: Account, chat: Chat) -> None:
        if self.person_at(person.jid):  # or they were forgotten meanwhile
            with self.log.writing() as connection:
                memos.replace(connection, person.jid, TOPIC, chat)


class Typed(Template):
    """Matches what a person or an operator sends without a performative."""

    def __init__(self, guide: GuideAg) -> None:
        super().__init__()
        self.guide = guide

    def match(self, message: Message) -> bool:
        return bool(message.body and not performative_of(message) and self.guide.person_at(str(message.sender)))


class Converse(DirectMailbox):
    """Answers many people at once, and each one's messages in order."""

    agent: GuideAg

    async def on_start(self) -> None:
        self._limiter = RateLimiter(PERSONS_RATE, PERSONS_BURST)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._waiting: Counter[str] = Counter()

    async def run(self) -> None:
        if message := await self.receive(timeout=60):
            jid = message.sender.bare
            if self._waiting[jid] < MOST_WAITING and self._limiter.allows(jid, 1):
                self._waiting[jid] += 1
                self.agent.submit(self.answer(message, self._turns.setdefault(jid, asyncio.Lock())))
            else:
                await self.send(Reply(to=message.sender, body="That is too fast for me. Please say it again shortly."))

    async def answer(self, message: Message, in_turn: asyncio.Lock) -> None:
        async with in_turn:
            try:
                text = await self.take_turn(message)
            except NoReply:
                text = "The other agents do not answer just now. Please try again shortly."
            except Exception as error:
                text = wording.sentence(str(error) if isinstance(error, WaymootError) else report(error))
            self._waiting -= Counter([message.sender.bare])
            await self.send(Reply(to=message.sender, body=text))

    async def take_turn(self, message: Message) -> str:
        agent = self.agent
        if not (person := agent.person_at(message.sender.bare)):
            return "This account has been removed."
        chat = await asyncio.to_thread(agent.recall, person)
        turn = Turn(agent, person, chat, [demo.NOTICE] * agent.home.demo)
        text = await turn.reply(message.body or "")
        if turn.chat is not chat:
            await asyncio.to_thread(agent.keep, person, turn.chat)
        return text
