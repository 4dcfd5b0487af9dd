"""`import` and `export`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from interfaces.cli.session import converse
from interfaces.cli.terminal import figures, out, progress_bar, say, table
from ontology.errors import NoReply, NotReady, WaymootError
from waymoot import demo as town
from waymoot.home import Home

commands = typer.Typer()


@commands.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="places, ratings, checkins, friends and trust.csv, or a folder.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Also drop the rows that these tables no longer have.")
    ] = False,
) -> None:
    """Load tables into the store: all of them or, at any fault, nothing."""
    home = own_home()
    from interfaces.server import open_or_prepare
    from waymoot.store.importing import import_tables
    from waymoot.tables.reader import read_files

    with progress_bar("Reading") as progress:
        tables = read_files(paths, say, progress)
    with progress_bar("Storing") as progress:
        imported = import_tables(open_or_prepare(home), tables, replace, progress)
    running = catch_up(home, imported.version)

    rows = table("Table", figures("Rows read"), figures("New or changed"))
    for name, written in imported.written.items():
        rows.add_row(name, f"{len(tables[name]):,}", f"{written:,}")
    out.print(rows)
    if imported.unlisted:
        fate = (
            "count as evidence, but are never offered" if imported.lists_places else "are offered until any are listed"
        )
        say(f"Places that are rated or visited but not in places.csv: {imported.unlisted:,}. They {fate}.")
    say_what_next(running, changed=replace or any(imported.written.values()))


@commands.command()
def export(
    folder: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace tables that are already there.")] = False,
) -> None:
    """Write the five tables as CSV files that import to the same data."""
    from waymoot.store.database import Store
    from waymoot.store.mirror import read_tables
    from waymoot.tables.writer import write_files

    home = Home.find()
    with progress_bar("Exporting") as progress:
        with Store.open(home).reading() as connection:
            tables = read_tables(connection)
        write_files(tables, folder, overwrite, progress)
    if home.demo:
        (folder / "INVENTED.txt").write_text(f"{town.NOTICE}.\n", encoding="utf-8")
    rows = table("File", figures("Rows"))
    for name, rows_of in tables.items():
        rows.add_row(f"{name}.csv", f"{len(rows_of):,}")
    out.print(rows)


def own_home() -> Home:
    """The home that takes imports."""
    home = Home.find()
    if home.demo:
        raise WaymootError(
            "the demo takes no imports, so that your data never mixes with an invented town's. Stop it and start your "
            "own society with `waymoot up` (under compose: WAYMOOT_DEMO=0 docker compose up), then import again."
        )
    return home


def catch_up(home: Home, version: int) -> bool:
    """Whether the society is running. If so, the agents that are present have read this version."""
    if running := home.is_running():
        with progress_bar("The agents are reading it"), suppress(NoReply, NotReady):  # the absent read it as they start
            converse(lambda client: client.catch_up(version))
    return running


def say_what_next(running: bool, changed: bool) -> None:
    if not running:
        say("Start the society with `waymoot up`.")
    elif changed:
        say("You can ask at once. Tuning goes on in the background; `waymoot tune` waits for it.")
