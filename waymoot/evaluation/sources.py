"""Tables to evaluate on, read as `import` would store them, without touching the store."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ontology.errors import WaymootError
from waymoot.evidence import Tables
from waymoot.store.importing import import_tables
from waymoot.store.migrations import scratch_store
from waymoot.store.mirror import whole_store
from waymoot.tables.hints import Hints
from waymoot.tables.reader import read_files, read_table
from waymoot.tables.sources import Notify, find_sources


def from_files(paths: Iterable[Path], notify: Notify) -> Tables:
    return as_stored(read_files(paths, notify))


def from_test_file(file: Path, train: Tables, notify: Notify) -> Tables:
    """Ratings if it has that column, and else check-ins, whatever its name. Local times go by the training places."""
    if not file.is_file():
        raise WaymootError(f"there is no file {file}; --test takes one table of ratings or check-ins")
    (source, *_) = find_sources([file], "checkins", notify)
    sheet = source.read(Hints())
    if "rating" in sheet.others:
        sheet = replace(source, table="ratings").read(Hints())
    places = train["places"][["id", "lat", "lon"]].dropna().astype(object)
    return as_stored({"places": places, sheet.origin.table: read_table(sheet, notify)})


def as_stored(tables: Tables) -> Tables:
    with scratch_store() as store:
        import_tables(store, tables)
        return whole_store(store)
