"""`account add`, `account list` and `account remove`, and the link that signs an account in to the page."""

from enum import StrEnum
from typing import Annotated

import typer

from interfaces.cli.status import Status
from interfaces.cli.terminal import out, plain, print_json, say, table
from ontology.accounts import CLIENTS, Role, jid_of
from ontology.errors import WaymootError
from ontology.fields import checked_id
from waymoot.home import Home

commands = typer.Typer(help="Accounts for clients and outside proposers.", no_args_is_help=True)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class NewRole(StrEnum):
    """The roles that `account add` offers. Only built-in accounts have the others."""

    OPERATOR = Role.OPERATOR.value
    PERSON = Role.PERSON.value
    PROPOSER = Role.PROPOSER.value


@commands.command()
def add(
    name: str,
    role: Annotated[NewRole, typer.Option(case_sensitive=False, help="What the account may do.")],
    user: Annotated[str | None, typer.Option(help="The user that a person acts as. Default: the name.")] = None,
    json: Json = False,
) -> None:
    """Make an account and print its credentials. The token is shown only now."""
    from agents.common.enrolment import enrol
    from interfaces.server import open_or_prepare
    from waymoot.store.users import mistyped

    if user is not None and role != NewRole.PERSON:
        raise WaymootError(f"--user goes with --role person; the role {role} is not tied to one user")
    try:
        user = checked_id(name if user is None else user) if role == NewRole.PERSON else None
    except ValueError as error:
        raise WaymootError(f"user: {error}") from None
    home = Home.find()
    store = open_or_prepare(home)
    with store.reading() as connection:
        if user and (problem := mistyped(connection, [user])):
            raise WaymootError(problem.error)
    credentials = enrol(home, store, name, Role(role), user)
    if json:
        print_json(credentials)
    else:
        for field, value in credentials:
            out.print(plain(f"{field:<9}{value}"), soft_wrap=True)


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
    from interfaces.server import BUILT_IN
    from waymoot.store import accounts
    from waymoot.store.database import Store

    home = Home.find()
    store = Store.open(home)
    account = accounts.find(store, jid_of(name, home.settings.xmpp_domain))
    if account and account.name in BUILT_IN:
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
