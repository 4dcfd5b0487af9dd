"""`account add`, `account list` and `account remove`, and the link that signs an account in to the page."""

from contextlib import suppress
from enum import StrEnum
from io import StringIO
from typing import Annotated
from urllib.parse import urlsplit

import typer

from interfaces.cli.status import Status
from interfaces.cli.terminal import err, out, plain, print_json, say, table
from ontology.accounts import CLIENTS, GUIDE, Role, jid_of
from ontology.errors import NotReady, WaymootError
from ontology.fields import checked_id
from waymoot.home import Home
from xmpp.prosody import STANDARD_PORT

commands = typer.Typer(help="Accounts for clients, and for agents of your own.", no_args_is_help=True)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class NewRole(StrEnum):
    """The roles that `account add` offers. Only built-in accounts have the others."""

    OPERATOR = Role.OPERATOR.value
    PERSON = Role.PERSON.value
    PROPOSER = Role.PROPOSER.value
    DELEGATE = Role.DELEGATE.value


@commands.command()
def add(
    name: str,
    role: Annotated[NewRole, typer.Option(case_sensitive=False, help="What the account may do.")],
    user: Annotated[
        str | None, typer.Option(help="Whom a delegate stands for, or a person acts as: by default, the name.")
    ] = None,
    json: Json = False,
) -> None:
    """Make an account and print its credentials. The token is shown only now."""
    from agents.common.enrolment import enrol
    from interfaces.server import open_or_prepare
    from waymoot.store.users import mistyped

    has_user = role in (NewRole.PERSON, NewRole.DELEGATE)
    if user is not None and not has_user:
        raise WaymootError(f"--user goes with --role person or delegate; the role {role} is not tied to one user")
    if user is None and role == NewRole.DELEGATE:
        raise WaymootError("say with --user whom the delegate stands for")
    try:
        user = checked_id(name if user is None else user) if has_user else None
    except ValueError as error:
        raise WaymootError(f"user: {error}") from None
    home = Home.find()
    store = open_or_prepare(home)
    with store.reading() as connection:
        if user and (problem := mistyped(connection, [user])):
            raise WaymootError(problem.error)
    fields = dict(enrol(home, store, name, Role(role), user)) | (_for_chat(home) if role == NewRole.PERSON else {})
    if json:
        print_json(fields)
        return
    for field, value in fields.items():
        out.print(plain(f"{field:<9}{value}"), soft_wrap=True)
    if role == NewRole.PERSON:
        say(
            "To chat: trust ca_file, sign in to any XMPP app with jid, password, host and port, and write to the guide."
        )


def _for_chat(home: Home) -> dict[str, object]:
    """Where the society is reached from outside is best known from the address of its web server."""
    settings, port = home.settings, home.settings.xmpp_port or STANDARD_PORT
    with suppress(NotReady):
        port = home.server().port
    host = urlsplit(settings.web_url or "").hostname or settings.xmpp_host
    return {"host": host, "port": port, "guide": jid_of(GUIDE, settings.xmpp_domain)}


@commands.command("list")
def list_(json: Json = False) -> None:
    """Show every account."""
    from waymoot.store import accounts
    from waymoot.store.database import Store

    listed = accounts.listed(Store.open(Home.find()))
    if json:
        print_json([account.model_dump(exclude={"expected"}) for account in listed])
        return
    rows = table("Name", "JID", "Role", "User")
    for account in listed:
        rows.add_row(account.name, account.jid, account.role, plain(account.user or ""))
    out.print(rows)


@commands.command()
def remove(name: str) -> None:
    """Remove an account. Agents refuse its very next message. The user's data stays; `forget` erases that."""
    from agents.common.enrolment import NAME, drop_login, expel
    from interfaces.server import is_built_in
    from waymoot.store import accounts
    from waymoot.store.database import Store

    home = Home.find()
    store = Store.open(home)
    account = accounts.find(store, jid_of(name, home.settings.xmpp_domain))
    if account and is_built_in(account):
        raise WaymootError(f"{account.name} is built in, and the society needs it")
    if account:
        expel(home, store, account)
    elif NAME.fullmatch(name) and home.password_file(name).exists():  # it was removed on another machine
        drop_login(home, name)
    else:
        raise WaymootError(f"there is no account {name}; see `waymoot account list`")
    say(f"Removed {name}.")


def sign_in_link(name: str, status: Status) -> str:
    """A link with a one-time code. The code is in the URL's fragment, which a browser sends to no server."""
    from waymoot.store import accounts, tickets
    from waymoot.store.database import Store

    if not status.web:
        raise WaymootError(status.problem or "the web server is not running; start it with `waymoot web`")
    home = Home.find()
    store = Store.open(home)
    account = accounts.find(store, jid_of(name, home.settings.xmpp_domain))
    if account is None or account.role not in CLIENTS:
        raise WaymootError(f"there is no operator's or person's account {name}; see `waymoot account list`")
    return f"{status.web.url}/#code={tickets.issue(store, account.jid, tickets.Ticket.CODE)}"


def show_to_phone(name: str, link: str) -> None:
    """For a person's account, print the link as a QR code. That goes to standard error, so the output is the link."""
    import segno

    from waymoot.store import accounts
    from waymoot.store.database import Store

    home = Home.find()
    account = accounts.find(Store.open(home), jid_of(name, home.settings.xmpp_domain))
    if not account or account.role != Role.PERSON:
        return
    segno.make(link, micro=False).terminal(drawing := StringIO(), compact=True, border=2)
    err.print(drawing.getvalue().rstrip("\n"), style="bright_white on black")
    address = urlsplit(link)
    if address.hostname in ("127.0.0.1", "::1", "localhost"):
        say("A phone cannot reach this address. Set WAYMOOT_WEB_URL to one that it can; docs/web.md says how.")
    elif address.scheme == "http":
        say('Browsers give a position only over HTTPS, so "Near me" will not work at this address.')
