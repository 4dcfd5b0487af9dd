"""Finding which files and worksheets hold which tables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.tables.delimited import read_delimited
from waymoot.tables.hints import Hints, table_named
from waymoot.tables.json_files import JSON_LINES, read_json
from waymoot.tables.limits import check_size
from waymoot.tables.origin import Notify, Origin
from waymoot.tables.parquet import read_parquet
from waymoot.tables.sheet import Sheet
from waymoot.tables.workbook import read_worksheet, sheet_names

READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".json", ".geojson", *JSON_LINES), read_json),
    ".parquet": read_parquet,
}
WORKBOOKS, FOREIGN = (".xlsx", ".xlsm"), (".xls", ".ods", ".numbers", ".zip", ".gz")
NAMES = ", ".join(TABLES)
JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


@dataclass(frozen=True)
class Source:
    file: Path
    table: str
    worksheet: str | None = None

    def read(self, hints: Hints) -> Sheet:
        """Read it in the format of its ending. A file with an unknown ending is read as delimited text or JSON."""
        if self.worksheet is not None:
            origin = Origin(f"{self.file}, sheet {self.worksheet}", "row", self.table, hints)
            return read_worksheet(self.file, self.worksheet, origin)
        check_size(self.file, self.file.stat().st_size)
        read = READERS.get(self.file.suffix.lower(), read_delimited)
        if self.file.is_file():  # a pipe can be read only once
            with self.file.open("rb") as head:
                read = read_json if JSON_START.match(head.read(100)) else read
        return read(self.file, Origin(str(self.file), "line", self.table, hints))


def find_sources(paths: Iterable[Path], table: str | None, notify: Notify) -> list[Source]:
    """The sources among these files and folders. A file's name tells its table, unless `table` is given.

    Other files in a folder are skipped.
    """
    sources: dict[tuple[Path, str | None], Source] = {}
    for path in paths:
        if not path.exists():
            raise WaymootError(f"there is no file or folder {path}")
        if path.is_dir() and table:
            raise WaymootError(f"{path} is a folder, but --as takes files")
        files = [file for file in sorted(path.iterdir()) if _is_data(file)] if path.is_dir() else [path]
        found = {file: _sources_in(file, table, notify) for file in files}
        if not any(found.values()):
            raise WaymootError(f"{path} holds no table. They are told apart by name ({NAMES}); or say which with --as")
        for file, held in found.items():
            sources |= {(file.resolve(), source.worksheet): source for source in held}
            if not held and file.suffix.lower() != ".txt":
                notify(f"{file}: skipped, as its name is none of {NAMES}; --as says what it holds")
    return list(sources.values())


def _is_data(file: Path) -> bool:
    """Whether the file may hold a table. Hidden files and a spreadsheet's lock files do not."""
    return file.is_file() and file.suffix.lower() in (*READERS, *WORKBOOKS, *FOREIGN) and file.name[0] not in ".~"


def _sources_in(file: Path, told: str | None, notify: Notify) -> list[Source]:
    suffix = file.suffix.lower()
    table = told or table_named(file.stem) or ("places" if suffix == ".geojson" else None)
    if table and suffix in FOREIGN:
        raise WaymootError(f"{file}: {suffix} files are not read; unpack it, or save it as .xlsx or .csv")
    if suffix not in WORKBOOKS:
        return [Source(file, table)] if table else []
    names = sheet_names(file)
    sheets = {name: found for name in names if (found := table_named(name)) and told in (None, found)}
    if table and table not in sheets.values() and names and not table_named(names[0]):
        sheets[names[0]] = table
    if sheets and (others := [name for name in names if name not in sheets]):
        notify(f"{file}: skipped the sheets {', '.join(others)}; name a sheet after its table to have it read")
    return [Source(file, table, name) for name, table in sheets.items()]
