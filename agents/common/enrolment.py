"""Adding and removing accounts. Each is a row in the store, a password file and a login at Prosody."""

import re
import secrets
from pathlib import Path

from ontology.accounts import Account, Role, jid_of
from ontology.content import Strict
from ontology.errors import WaymootError
from waymoot.home import Home
from waymoot.store import accounts, used_names
from waymoot.store.database import Store
from xmpp.files import write_private
from xmpp.prosody import Prosody
from xmpp.scram import Keys

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class Credentials(Strict):
    jid: str
    password: str
    token: str
    ca_file: Path


def prosody_of(home: Home) -> Prosody:
    return Prosody(home.folder / "prosody", home.settings.xmpp_domain)


def enrol(home: Home, store: Store, name: str, role: Role, user: str | None = None) -> Credentials:
    if not NAME.fullmatch(name):
        raise WaymootError(
            "an account's name has 1 to 64 ASCII letters, digits and _ . -, and starts with neither sign"
        )
    jid = jid_of(name, home.settings.xmpp_domain)
    if accounts.find(store, jid):
        raise WaymootError(f"there is already an account {name}; choose another name, or remove it first")
    account = Account(name=name, jid=jid, role=role, user=user)
    _check_unused(store, account)
    return issue(home, store, account)


def issue(home: Home, store: Store, account: Account) -> Credentials:
    """Make the account, with new secrets."""
    credentials = Credentials(
        jid=account.jid, password=secrets.token_hex(24), token=secrets.token_hex(32), ca_file=home.ca_file
    )
    _register(home, store, account, credentials.password, accounts.hashed(credentials.token))
    return credentials


def admit(home: Home, store: Store, account: Account, password: str, token_hash: str) -> None:
    """Make an account of a backup, with the secrets that it had."""
    _check_unused(store, account)
    _register(home, store, account, password, token_hash)


def _check_unused(store: Store, account: Account) -> None:
    if used_names.holds(store, account.jid):
        raise WaymootError(
            f"an account {account.name} was removed, and your XMPP server may still hold a connection of it, which "
            "would pass for the new one; choose another name. With --user, a person keeps the same user"
        )


def _register(home: Home, store: Store, account: Account, password: str, token_hash: str) -> None:
    home.check_keeps_secrets("make accounts there")
    keys = Keys.of(password)
    prosody_of(home).register(account.name, keys)
    write_private(home.password_file(account.name), password)
    accounts.add(store, account, token_hash, keys.as_text())


def expel(home: Home, store: Store, account: Account) -> None:
    """Remove an account. Its row goes first, and from then on agents refuse it even on an open connection."""
    accounts.remove(store, account)
    drop_login(home, account.name)


def drop_login(home: Home, name: str) -> None:
    prosody_of(home).unregister(name)
    home.password_file(name).unlink(missing_ok=True)
