"""What `waymoot agent` runs. An agent is made anew at each try to start it, as the server may not be there yet."""

from collections.abc import Callable
from functools import partial

from agents.common.built_in import POOL, agent_class
from agents.delegateag import DelegateAg
from agents.login import login_as
from agents.outside import agent_for
from ontology.accounts import DELEGATES, jid_of
from ontology.errors import WaymootError
from waymoot.groups.strategy import Strategy
from waymoot.home import Home
from waymoot.proposer import Proposer, load_class
from waymoot.store import accounts
from waymoot.store.database import Store
from xmpp.agent import AclAgent

Maker = Callable[[], AclAgent]


def built_in(name: str) -> list[Maker]:
    if name == POOL:
        return [partial(_delegate, account, Strategy) for account in DELEGATES]
    kind = agent_class(name)
    return [lambda: kind(Home.find())]


def own(source: str) -> Maker:
    """A proposer or a delegate, whose account has the name of the class."""
    kind, home = load_class(source, Proposer, Strategy), Home.find()
    name, is_delegate = kind.__name__, issubclass(kind, Strategy)
    if not home.settings.jid and not accounts.find(Store.open(home), jid_of(name, home.settings.xmpp_domain)):
        role = "delegate --user USER" if is_delegate else "proposer"
        raise WaymootError(f"{name} has no account; run `waymoot account add {name} --role {role}`")
    return partial(_delegate, name, kind) if is_delegate else lambda: agent_for(kind)(Home.find())


def _delegate(account: str, strategy: type[Strategy]) -> DelegateAg:
    return DelegateAg(login_as(account, Home.find()), strategy)
