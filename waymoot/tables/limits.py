"""How large a table's file may be. Reading one takes about ten times its size in memory."""

from pathlib import Path

from ontology.errors import WaymootError

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
"""The limit for Parquet, which is compressed, so that its size says little."""


def check_size(file: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise WaymootError(f"{file} holds more than {MAX_BYTES >> 30} GiB; split it, and import one part at a time")
