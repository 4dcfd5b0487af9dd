"""Tables to evaluate on, read as `import` would store them, without touching the store."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from ontology.errors import WaymootError
from waymoot.evidence import Tables
from waymoot.home import Home
from waymoot.settings import Settings
from waymoot.store.database import Store
from waymoot.store.importing import import_tables
from waymoot.store.migrations import migrate
from waymoot.store.mirror import read_tables
from waymoot.tables.reader import Notify, read_files, read_table
from waymoot.tables.sheet import read_sheet


def from_store(store: Store) -> Tables:
    with store.reading() as connection:
        return read_tables(connection)


def from_files(paths: Iterable[Path], notify: Notify) -> Tables:
    return as_stored(read_files(paths, notify))


def from_test_file(file: Path, train: Tables, notify: Notify) -> Tables:
    """Ratings if it has that column, and else check-ins, whatever its name. Local times go by the training places."""
    if not file.is_file():
        raise WaymootError(f"there is no file {file}; --test takes one table of ratings or check-ins")
    table = "ratings" if "rating" in read_sheet(file, ("user", "place")).columns else "checkins"
    places = train["places"][["id", "lat", "lon"]].dropna().astype(object)
    return as_stored({"places": places, table: read_table(file, table, notify)})


def as_stored(tables: Tables) -> Tables:
    with TemporaryDirectory() as folder:
        store = Store(Home(Settings(home=Path(folder), store_url=None), demo=False))
        migrate(store)
        import_tables(store, tables)
        stored = from_store(store)
        store.engine.dispose()
        return stored
