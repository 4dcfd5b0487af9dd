"""How large a table's file may be. Reading one takes about ten times its size in memory."""

from pathlib import Path

from ontology.errors import WaymootError

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
"""The limit for Parquet, which is compressed, so that its size says little."""
OSM_ENDINGS = (".pbf", ".osm", ".osm.bz2", ".osm.gz")
"""Such a file is read as a stream, and has a limit of its own."""


def check_size(file: Path, size: int) -> None:
    if size > MAX_BYTES and not file.name.lower().endswith(OSM_ENDINGS):
        raise WaymootError(f"{file} holds more than {MAX_BYTES >> 30} GiB; split it, and import one part at a time")
