"""`waymoot server`: prepare the society's home, then replace this process with Prosody."""

import os
from typing import NoReturn

from agents.common.built_in import BUILT_IN_AGENTS
from agents.common.enrolment import issue, prosody_of
from interfaces.ports import reserve
from ontology.accounts import CORAG, DELEGATES, GUIDE, OPERATOR, WEB, Account, Role, jid_of
from ontology.errors import WaymootError
from waymoot.home import Home, Server
from waymoot.store import accounts, used_names
from waymoot.store.database import Store
from waymoot.store.log import Log
from waymoot.store.migrations import migrate
from waymoot.store.sqlite import Damaged
from xmpp import certificates, prosody
from xmpp.files import write_private

BUILT_IN = {OPERATOR: Role.OPERATOR} | dict.fromkeys(BUILT_IN_AGENTS, Role.PROPOSER) | {CORAG: Role.COORDINATOR}
BUILT_IN |= {WEB: Role.GATEWAY, GUIDE: Role.GATEWAY} | dict.fromkeys(DELEGATES, Role.DELEGATE)


def is_built_in(account: Account) -> bool:
    return BUILT_IN.get(account.name) == account.role and account.user is None


def serve(home: Home) -> NoReturn:
    """Prepare the home and exec Prosody. It keeps this process's pid and lock, so signals reach it directly."""
    prosody.executable()
    os.set_inheritable(home.hold("server"), True)
    home.server_file.unlink(missing_ok=True)
    settings = home.settings
    reserved = reserve(settings.xmpp_listen, settings.xmpp_port, prosody.STANDARD_PORT, "WAYMOOT_XMPP_PORT")
    port = reserved.getsockname()[1]
    store = prepare(home)
    store.backend.check()
    used_names.set_server(store, outside=False)
    guide = accounts.find(store, jid_of(GUIDE, settings.xmpp_domain))
    store.close()
    contact = GUIDE if guide and is_built_in(guide) else ""
    command = prosody_of(home).command(settings.xmpp_listen, port, home.certificates, contact)
    write_private(home.server_file, Server(host=settings.xmpp_host, port=port, pid=os.getpid()).model_dump_json())
    os.dup2(2, 1)  # Prosody reports problems on standard output
    os.execv(command[0], command)


def prepare(home: Home) -> Store:
    """Migrate the store, and create any missing log, certificates and accounts. The caller holds the server's lock."""
    domain = home.settings.xmpp_domain
    store = Store(home)
    if store.file and store.exists() and home.token_file.exists() and store.revision() is None:
        raise Damaged(store.file)  # SQLite would treat an emptied file as a new database
    migrate(store)
    if other := next((a.jid for a in accounts.listed(store) if a.jid != jid_of(a.name, domain)), None):
        raise WaymootError(f"this society has accounts such as {other}; set WAYMOOT_XMPP_DOMAIN back to that domain")
    if home.postgres_url and accounts.listed(store):
        home.check_keeps_secrets(
            "here, run only `waymoot agent` and `waymoot web`. If that home is lost, `DELETE FROM accounts` "
            "in the database lets this one begin with new accounts"
        )
    Log(home).create(is_new_society=store.version() == 0)
    certificates.issue(home.certificates, domain)
    for name, role in BUILT_IN.items():
        account = accounts.find(store, jid_of(name, domain))
        if account and not is_built_in(account):  # one of your own has the name, and keeps it
            continue
        if account and home.password_file(name).exists() and (name != OPERATOR or home.token_file.exists()):
            continue
        if account:  # the store was brought here from another home, or a secret was deleted to have it renewed
            accounts.remove(store, account)
        credentials = issue(home, store, Account(name=name, jid=jid_of(name, domain), role=role, expected=True))
        if name == OPERATOR:
            write_private(home.token_file, credentials.token)
    if home.demo and store.version() == 0:
        from waymoot.demo.streets import draw_town
        from waymoot.demo.town import generate
        from waymoot.store.importing import import_within
        from waymoot.store.shapes import store_shapes

        with store.writing() as connection:
            import_within(connection, tables := generate())
            store_shapes(connection, draw_town(tables["places"]), whole=True)
    return store


def open_or_prepare(home: Home) -> Store:
    """Open the store. If no society is running, prepare the home first, so that data can be loaded before `up`."""
    if home.is_running() or (home.postgres_url and Store(home).exists()):  # it may be running elsewhere
        return Store.open(home)
    return _prepare_under_lock(home)


def prepare_alone(home: Home) -> Store:
    """Prepare the home without starting Prosody, for use with another XMPP server."""
    store = _prepare_under_lock(home)
    used_names.set_server(store, outside=True)
    return store


def _prepare_under_lock(home: Home) -> Store:
    lock = home.hold("server")
    try:
        home.server_file.unlink(missing_ok=True)
        return prepare(home)
    finally:
        os.close(lock)
