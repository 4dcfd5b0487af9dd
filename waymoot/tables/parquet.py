"""Reading Parquet. Polars is imported only when such a file is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontology.errors import WaymootError
from waymoot.tables.limits import MAX_ROWS, check_size
from waymoot.tables.origin import Origin
from waymoot.tables.sheet import SAMPLE, Sheet, wanted_positions

if TYPE_CHECKING:
    import polars as pl


def read_parquet(file: Path, origin: Origin) -> Sheet:
    import polars as pl

    with _reading(file):
        scan = pl.scan_parquet(file.absolute(), glob=False)
        count = scan.select(pl.len()).collect().item()
        columns = enumerate(scan.collect_schema().items())
    if count > MAX_ROWS:
        raise WaymootError(f"{file} has more than {MAX_ROWS:,} rows; split it, and import one part at a time")
    leaves = dict(leaf for index, (name, kind) in columns for leaf in _leaves(name, pl.nth(index), kind))
    origin, keys = replace(origin, unit="row"), list(leaves)

    def values(positions: list[int], rows: int) -> dict[int, list[Any]]:
        with _reading(file):
            chosen = scan.head(rows).select(leaves[keys[at]].alias(str(at)) for at in positions)
            frame = chosen.cast({pl.Float32: pl.String}).collect()
            check_size(file, int(frame.estimated_size()))  # repeated text is still shared here, and no longer in a list
            return {at: frame[str(at)].to_list() for at in positions}

    wanted = values(wanted_positions(origin, keys), count)
    return Sheet.of_values(origin, keys, range(1, count + 1), wanted, lambda at: values([at], SAMPLE)[at])


def column_names(file: Path) -> list[str]:
    import polars as pl

    with _reading(file):
        columns = pl.scan_parquet(file.absolute(), glob=False).collect_schema().items()
    return [leaf for name, kind in columns for leaf, _ in _leaves(name, pl.first(), kind)]


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    import polars as pl

    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OverflowError) as error:
        raise WaymootError(f"{file} is no readable Parquet file: {error}") from None


def _leaves(path: str, column: "pl.Expr", kind: Any) -> "Iterator[tuple[str, pl.Expr]]":
    """The plain columns within a nested one, named as `waymoot.tables.nested` names the fields of JSON."""
    import polars as pl

    if isinstance(kind, pl.Struct):
        for index, field in enumerate(kind.fields):
            yield from _leaves(f"{path}.{field.name}", column.struct[index], field.dtype)
    elif isinstance(kind, pl.List) and isinstance(kind.inner, pl.Struct):
        yield from ((name, column.list.eval(leaf)) for name, leaf in _leaves(path, pl.element(), kind.inner))
    else:
        yield path, column
        if isinstance(kind, pl.List) and kind.inner.is_float():
            yield from ((f"{path}.{index}", column.list.get(index, null_on_oob=True)) for index in (0, 1))
