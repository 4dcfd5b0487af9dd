"""Tables to evaluate on, read as `import` would store them, without touching the store."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ontology.errors import WaymootError
from waymoot.home import Home
from waymoot.store.importing import import_tables
from waymoot.store.migrations import scratch_store
from waymoot.store.mirror import stored_tables, whole_store
from waymoot.tables import Tables
from waymoot.tables.hints import Hints
from waymoot.tables.origin import Notify
from waymoot.tables.reader import Part, no_zones, read_sources, tables_of, zones_in
from waymoot.tables.sources import Source, find_sources


def train_and_test(
    home: Home, paths: Sequence[Path], test: Path | None, hints: Hints, notify: Notify
) -> tuple[Tables, Tables | None]:
    """The training tables, from files or else the store, and the rows of `--test`. The hints hold for all files."""
    if not (paths or test or hints == Hints()):
        raise WaymootError("--as, --columns, --scale, --encoding and --timezone describe files; name some")
    held = [_test_source(test, hints, notify)] if test else []
    parts = read_sources(find_sources(paths, hints.table, notify) + held, hints, notify)
    held_part = parts.pop() if test else None
    train = as_stored(tables_of(parts, notify)) if paths else stored_tables(home)
    return train, _held_out(held_part, train, notify) if held_part else None


def as_stored(tables: Tables) -> Tables:
    """The tables as they would be read back after an import."""
    with scratch_store() as store:
        import_tables(store, tables)
        return whole_store(store)


def _test_source(file: Path, hints: Hints, notify: Notify) -> Source:
    """The test file, as ratings if it has that column and else as check-ins, whatever its name."""
    if not file.is_file():
        raise WaymootError(f"there is no file {file}; --test takes one table of ratings or check-ins")
    (source, *_) = find_sources([file], "checkins", notify)
    with suppress(WaymootError):  # it is read again, and any fault is reported then
        if "rating" in (ratings := replace(source, table="ratings")).read(hints).names:
            return ratings
    return source


def _held_out(part: Part, train: Tables, notify: Notify) -> Tables:
    """The test rows as tables. Their local times go by the positions of the training places."""
    places = train["places"][["id", "lat", "lon"]].dropna().astype(object)
    return as_stored({"places": places} | tables_of([part], notify, partial(zones_in, places, no_zones)))
