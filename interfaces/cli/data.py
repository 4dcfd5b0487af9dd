"""`import` and `export`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from interfaces.cli import towns
from interfaces.cli.client import with_client
from interfaces.cli.file_options import As, Columns, Encoding, Scale, Timezone
from interfaces.cli.terminal import figures, out, progress_bar, say, table
from ontology.errors import NoReply, NotReady, WaymootError
from ontology.tables import TABLES
from waymoot import demo
from waymoot.home import Home
from waymoot.tables.limits import check_size

commands = typer.Typer()


@commands.command("import")
def import_(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help=f"A town's file, files named after their tables ({', '.join(TABLES)}), or a folder."),
    ] = None,
    town: Annotated[
        str | None, typer.Option(metavar="NAME", help='Download a town, such as "Porto, Portugal", from OpenStreetMap.')
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Of a town, also keep banks, schools and the like.")
    ] = False,
    whole: Annotated[
        bool, typer.Option("--whole", help="The town's file is all of its area: hide the places that it has lost.")
    ] = False,
    attributes: Annotated[
        bool, typer.Option("--attributes", help="Keep the other columns of a table of places.")
    ] = False,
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
    """Load a town from OpenStreetMap, Overture or Foursquare, or tables: all of it or, at any fault, nothing."""
    if not (paths or town):
        raise WaymootError('name a file or a folder to import, or a town to download: --town "Porto, Portugal"')
    home, paths = own_home(), paths or []
    for file in filter(Path.is_file, paths):
        check_size(file, file.stat().st_size)
    from waymoot.store.importing import Towns, dry_run_import, import_tables, stored_zones
    from waymoot.tables.hints import Hints
    from waymoot.tables.reader import read_files
    from waymoot.towns.formats import towns_among

    hints = Hints.read(as_, columns, scale, encoding, timezone, attributes)
    town_files, paths = towns_among(paths, hints)
    if (everything or whole) and not (town or town_files):
        raise WaymootError(
            "--all and --whole are for a town from OpenStreetMap, Overture or Foursquare, without --columns"
        )
    with progress_bar("Reading") as progress:
        tables = read_files(paths, say, progress, hints, partial(stored_zones, home)) if paths else {}
    extracts = towns.read_towns(town_files, town, hints, everything, home.settings)
    with progress_bar("Comparing" if dry_run else "Storing") as progress:
        from interfaces.server import open_or_prepare

        if dry_run:
            imported = dry_run_import(home, tables, replace, progress, Towns(extracts, whole))
        else:
            imported = import_tables(open_or_prepare(home), tables, replace, progress, Towns(extracts, whole))
    running = not dry_run and catch_up(home, imported.version)

    rows = table("Table", *map(figures, ("Rows read", "New", "Changed", "Removed")))
    read = {"places": sum(len(extract.places) for extract in extracts), "credits": len(extracts)}
    for name, change in imported.changes.items():
        rows.add_row(name, *(f"{count:,}" for count in (len(tables.get(name, ())) + read.get(name, 0), *change)))
    out.print(rows)
    for extract, counts in zip(extracts, imported.towns, strict=True):
        towns.describe(extract, *counts)
    if imported.unlisted:
        offered = imported.offers_unlisted
        fate = "are offered until any are listed" if offered else "count as evidence, but are never offered"
        say(f"Places that are rated or visited but not in places.csv: {imported.unlisted:,}. They {fate}.")
    if dry_run:
        say("This was a dry run, and changed nothing.")
    else:
        say_what_next(running, changed=replace or imported.changed)
        if extracts:
            say(f"Try: {towns.first_question(extracts[0])}")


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
        (folder / "INVENTED.txt").write_text(f"{demo.NOTICE}.\n", encoding="utf-8")
    rows = table("File", figures("Rows"))
    for name, rows_of in tables.items():
        rows.add_row(f"{name}.csv", f"{len(rows_of):,}")
    out.print(rows)
    for credit in tables["credits"]["credit"]:
        say(f"The places include data from {credit}. Pass credits.csv on with them: it has the licence.")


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
