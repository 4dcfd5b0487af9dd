"""The `waymoot` command. Each command imports what it needs when it runs, so that the others start fast."""

import errno
import gc
import logging
import os
import sys

import typer

from interfaces.cli import (
    accounts,
    asking,
    backups,
    clusters,
    data,
    evaluating,
    greeting,
    photos,
    recording,
    running,
    status,
    tracing,
)
from interfaces.cli.terminal import print_error
from ontology.errors import WaymootError

app = typer.Typer(
    help="Where should I go? A society of agents negotiates the answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (running, greeting, status, asking, recording, data, backups, tracing, clusters, evaluating):
    app.add_typer(module.commands)
app.add_typer(accounts.commands, name="account")
app.add_typer(photos.commands, name="photos")


def main(args: list[str] | None = None) -> None:
    os.umask(0o077)  # the store, the log and exports hold where people have been
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # six agents' thread pools would only fight over the cores
    gc.set_threshold(50_000)  # at the default of 700, garbage collection takes a fifth of the time spent on imports
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger("slixmpp").setLevel(logging.CRITICAL)  # its errors quote whole stanzas, or repeat ours
    try:
        app(args, prog_name="waymoot")
    except WaymootError as error:
        print_error(str(error))
        sys.exit(1)
    except OSError as error:
        remedy = "; free some space, and try again" if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        print_error((f"{error.filename}: {error.strerror}" if error.filename else str(error)) + remedy)
        sys.exit(1)
