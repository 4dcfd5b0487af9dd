"""A delegate negotiates for one member of a group. It knows that member's ranking, and nothing of the store."""

from cachetools import TTLCache
from spade.message import Message

from agents.common.announcing import own_announcement
from behaviours.conversation import Conversation
from behaviours.listener import Listener
from behaviours.presence import Announce
from behaviours.propose import ProposeResponder
from behaviours.request import RequestResponder, ask
from ontology.accounts import CORAG, jid_of, pointer_to_guide
from ontology.acl import Ontology, Performative, bare
from ontology.content import Content, parse
from ontology.errors import WaymootError
from ontology.groups import Closing, Ranking, RankingWanted, Table
from waymoot.groups.strategy import Strategy, make_offer, take_stance
from xmpp.agent import AclAgent
from xmpp.login import Login
from xmpp.messages import AclTemplate


class DelegateAg(AclAgent):
    def __init__(self, login: Login, strategy: type[Strategy] = Strategy) -> None:
        super().__init__(login)
        self.strategy = strategy
        self.corag = jid_of(CORAG, self.jid.domain)
        self.reply_to_chat = pointer_to_guide(self.jid.domain)
        self.seats: TTLCache[str, Strategy] = TTLCache(1024, ttl=60)

    async def setup(self) -> None:
        self.add_behaviour(Announce(self.corag, own_announcement().model_dump_json()))
        self.add_behaviour(MakeOffers(), FromChair(self.corag, "cfp"))
        self.add_behaviour(WeighOffers(), FromChair(self.corag, "propose"))
        self.add_behaviour(LeaveSeat(), FromChair(self.corag, "inform"))

    async def strategy_at(self, talk: Conversation, table: Table) -> Strategy:
        """At a new seat, it first asks CorAg for its member's ranking."""
        if table.seat not in self.seats:
            wanted = [RankingWanted(seat=table.seat)]
            (ranking,) = await ask(talk, talk.opening.sender, Performative.QUERY_REF, wanted, Ranking, 5)
            if not isinstance(ranking, Ranking):
                raise WaymootError(ranking.gist())
            self.seats[table.seat] = self.strategy(ranking.utilities)
        return self.seats[table.seat]


class FromChair(AclTemplate):
    def __init__(self, corag: str, performative: str) -> None:
        super().__init__(Ontology.GROUP, performative)
        self.corag = corag

    def match(self, message: Message) -> bool:
        is_reply = message.get_metadata("in-reply-to")
        return super().match(message) and bare(str(message.sender)) == self.corag and not is_reply


class MakeOffers(RequestResponder):
    """Opens with an offer. When called on again, it concedes or stands firm."""

    agent: DelegateAg
    kind = Table

    async def decide(self, talk: Conversation, tables: list[Table]) -> list[Content]:
        return [make_offer(await self.agent.strategy_at(talk, table), table) for table in tables]


class WeighOffers(ProposeResponder):
    """Accepts some of the others' places, or rejects them all. Either way it states its risk."""

    agent: DelegateAg
    kind = Table

    async def judge(self, talk: Conversation, table: Table) -> tuple[bool, Content]:
        stance = take_stance(await self.agent.strategy_at(talk, table), table)
        return bool(stance.accepts), stance


class LeaveSeat(Listener):
    """Forgets the member's ranking."""

    agent: DelegateAg

    async def handle(self, message: Message) -> None:
        for closing in parse(message.body or "", Closing):
            self.agent.seats.pop(closing.seat, None)
