"""`backup` and `restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from interfaces.cli.data import catch_up, own_home, say_what_next
from interfaces.cli.terminal import out, plain, progress_bar, say
from ontology.accounts import jid_of
from ontology.errors import WaymootError
from waymoot.home import Home
from xmpp.files import flush, write_private

commands = typer.Typer()
AUTHORITY = ("ca.key", "ca.crt")


@commands.command()
def backup(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is already there.")] = False,
) -> None:
    """Write the tables, the accounts and the CA to one file. The society may be running."""
    from waymoot.store import accounts, backups
    from waymoot.store.database import Store

    home = Home.find()
    if file.is_dir() or not file.parent.is_dir():
        raise WaymootError(f"a backup is one file in a folder that exists, such as waymoot.backup; not {file}")
    if file.resolve().is_relative_to(home.settings.home.resolve()):
        raise WaymootError("a backup belongs outside the home, which it should outlive; choose another folder")
    if file.exists() and not overwrite:
        raise WaymootError(f"{file} is already there; choose another name, or add --overwrite")
    store = Store.open(home)
    if store.file and file.resolve() == store.file.resolve():
        raise WaymootError(f"{file} is the store itself; choose another name")
    home.check_keeps_secrets("back it up there")
    secrets = {name: home.certificates / name for name in AUTHORITY}
    secrets |= {account.jid: home.password_file(account.name) for account in accounts.listed(store)}
    with progress_bar("Backing up"):
        backups.back_up(store, file, {name: path.read_text("utf-8") for name, path in secrets.items() if path.exists()})
        flush(file.parent)
    out.print(plain(f"Wrote {file}, a backup of {home.title}. It is as private as the store."), soft_wrap=True)


@commands.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the data that the store holds now.")] = False,
) -> None:
    """Put a backup's tables back, and in a new store its accounts too. The society may be running."""
    home = own_home()
    from agents.common.enrolment import admit
    from interfaces.server import open_or_prepare
    from waymoot.store import accounts, answers, backups, used_names
    from waymoot.store.log import Log

    with progress_bar("Restoring"), backups.opened(file) as kept:
        secrets = backups.secrets_of(kept)
        if not (home.is_running() or home.certificates.exists()) and secrets.keys() >= set(AUTHORITY):
            home.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for name in AUTHORITY:
                write_private(home.certificates / name, secrets[name])
        store, domain = open_or_prepare(home), home.settings.xmpp_domain
        absent = [
            account for account in accounts.listed(kept) if not accounts.find(store, jid_of(account.name, domain))
        ]
        # In a store that has been in use, an account is absent because someone removed it.
        for account in [account for account in absent if account.jid in secrets and store.version() == 0]:
            moved = account.model_copy(update={"jid": jid_of(account.name, domain)})
            if not used_names.holds(store, moved.jid):
                admit(home, store, moved, secrets[account.jid], accounts.hash_of(kept, account))
                absent.remove(account)
        version = backups.restore_tables(kept, store, replace)
        with closing(Log.open(home)) as log:
            answers.note_gap(log)  # apps may hold answers of the society that was backed up
    running = catch_up(home, version)
    out.print(plain(f"Restored {file}."), soft_wrap=True)
    if absent:
        say(f"These accounts of the backup stay removed: {', '.join(account.name for account in absent)}.")
    say_what_next(running, changed=True)
