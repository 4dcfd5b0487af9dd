"""The store's rows as arrays and data frames, with a compact type for each column."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ontology.columns import Column, Holds
from ontology.tables import TABLES
from ontology.vocabulary import Word

Row = tuple[Any, ...]
"""The cells of one stored row, in the order of STORED_COLUMNS."""
STORED_COLUMNS = {name: table.columns | {"seq": Column(Holds.COUNT)} for name, table in TABLES.items()}
DTYPES = {
    Holds.NUMBER: "float64",
    Holds.LATITUDE: "float64",
    Holds.STARS: "float64",
    Holds.COUNT: "int64",
    Holds.TIME: "datetime64[us]",
}


def frame(table: str, rows: Sequence[Row], texts: dict[str, str] | None = None) -> pd.DataFrame:
    """A data frame of some rows. Equal texts share one object, kept in `texts`, to save memory."""
    columns, texts = STORED_COLUMNS[table], {} if texts is None else texts
    by_column = zip(*rows, strict=True) if rows else [()] * len(columns)
    return pd.DataFrame(
        {name: array(column, cells, texts) for (name, column), cells in zip(columns.items(), by_column, strict=True)}
    )


def array(column: Column, cells: Sequence[Any], texts: dict[str, str]) -> Any:
    """One column of a data frame. A NumPy array, for a number, a time, a category or a flag that is never blank."""
    if column.holds in DTYPES:
        return np.array(cells, dtype=DTYPES[column.holds])
    if column.holds is Holds.WORD:
        words = _categorical(column.words)
        codes = {word: code for code, word in enumerate(words.categories)} | {None: -1}
        return pd.Categorical.from_codes(np.fromiter(map(codes.get, cells), np.int8), dtype=words)
    if column.holds is Holds.FLAG and (column.required or column.default is not None):
        return np.array(cells, dtype=bool)
    if column.holds is Holds.FLAG:
        return pd.Series([None if cell is None else bool(cell) for cell in cells], dtype=object)
    if column.holds is Holds.CATEGORY:
        return np.array(cells, dtype=object)
    return pd.Series(list(map(texts.setdefault, cells, cells)), dtype=object)


@cache
def _categorical(words: type[Word]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype([word.value for word in words])
