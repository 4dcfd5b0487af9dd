"""`import` and `export`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from interfaces.cli.client import with_client
from interfaces.cli.file_options import As, Columns, Encoding, Scale, Timezone
from interfaces.cli.terminal import figures, out, progress_bar, say, table
from ontology.errors import NoReply, NotReady, WaymootError
from ontology.tables import TABLES
from waymoot import demo as town
from waymoot.home import Home
from waymoot.tables.limits import check_size

commands = typer.Typer()


@commands.command("import")
def import_(
    paths: Annotated[
        list[Path], typer.Argument(help=f"Files named after their tables ({', '.join(TABLES)}), or a folder.")
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Also drop the rows that these tables no longer have.")
    ] = False,
    as_: As = None,
    columns: Columns = None,
    scale: Scale = None,
    encoding: Encoding = "utf-8",
    timezone: Timezone = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
) -> None:
    """Load CSV, TSV, xlsx, JSON Lines, GeoJSON or Parquet into the store: all of it or, at any fault, nothing."""
    home = own_home()
    for file in filter(Path.is_file, paths):
        check_size(file, file.stat().st_size)
    from waymoot.store.importing import dry_run_import, import_tables, stored_zones
    from waymoot.tables.hints import Hints
    from waymoot.tables.reader import read_files

    hints = Hints.read(as_, columns, scale, encoding, timezone)
    with progress_bar("Reading") as progress:
        tables = read_files(paths, say, progress, hints, partial(stored_zones, home))
    with progress_bar("Comparing" if dry_run else "Storing") as progress:
        from interfaces.server import open_or_prepare

        if dry_run:
            imported = dry_run_import(home, tables, replace, progress)
        else:
            imported = import_tables(open_or_prepare(home), tables, replace, progress)
    running = not dry_run and catch_up(home, imported.version)

    rows = table("Table", *map(figures, ("Rows read", "New", "Changed", "Removed")))
    for name, change in imported.changes.items():
        rows.add_row(name, *(f"{count:,}" for count in (len(tables.get(name, ())), *change)))
    out.print(rows)
    if imported.unlisted:
        offered = imported.offers_unlisted
        fate = "are offered until any are listed" if offered else "count as evidence, but are never offered"
        say(f"Places that are rated or visited but not in places.csv: {imported.unlisted:,}. They {fate}.")
    if dry_run:
        say("This was a dry run, and changed nothing.")
    else:
        say_what_next(running, changed=replace or imported.changed)


@commands.command()
def export(
    folder: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace tables that are already there.")] = False,
) -> None:
    """Write the tables as CSV files that import to the same data."""
    from waymoot.store.mirror import stored_tables
    from waymoot.tables.writer import write_files

    home = Home.find()
    with progress_bar("Exporting") as progress:
        tables = stored_tables(home)
        write_files(tables, folder, overwrite, progress)
    if home.demo:
        (folder / "INVENTED.txt").write_text(f"{town.NOTICE}.\n", encoding="utf-8")
    rows = table("File", figures("Rows"))
    for name, rows_of in tables.items():
        rows.add_row(f"{name}.csv", f"{len(rows_of):,}")
    out.print(rows)


def own_home() -> Home:
    """The user's own home. Raises if it is the demo's, which takes no imports."""
    home = Home.find()
    if home.demo:
        raise WaymootError(
            "the demo takes no imports, so that your data never mixes with an invented town's. Stop it and start your "
            "own society with `waymoot up` (under compose: WAYMOOT_DEMO=0 docker compose up), then import again."
        )
    return home


def catch_up(home: Home, version: int) -> bool:
    """Wait until the agents that are present have read this version. Returns whether the society is running."""
    if home.is_running() or home.postgres_url:
        with progress_bar("The agents are reading it"), suppress(NoReply, NotReady):  # the absent read it as they start
            with_client(lambda client: client.catch_up(version))
            return True
    return home.is_running()


def say_what_next(running: bool, changed: bool) -> None:
    if not running:
        say("Start the society with `waymoot up` (under compose: docker compose up).")
    elif changed:
        say("You can ask at once. Tuning goes on in the background; `waymoot tune` waits for it.")
