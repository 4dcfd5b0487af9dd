"""Exporting tables as CSV files that import to the same data."""

from pathlib import Path

import numpy as np
import pandas as pd

from ontology.columns import Holds
from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.progress import Progress, quietly
from waymoot.tables import Tables
from waymoot.tables.cells import escape_formulas
from waymoot.tables.columns import FREE_TEXT
from waymoot.tables.lists import unambiguous


def write_files(tables: Tables, folder: Path, overwrite: bool = False, progress: Progress = quietly) -> None:
    """Write a file for each table. Each appears whole or not at all, with the byte-order mark that Excel needs."""
    files = {name: folder / f"{name}.csv" for name in TABLES}
    if not overwrite and (taken := next((file for file in files.values() if file.exists()), None)):
        raise WaymootError(f"{taken} is already there; choose another folder, or add --overwrite")
    folder.mkdir(parents=True, exist_ok=True)
    for done, (name, file) in enumerate(files.items(), 1):
        draft = file.with_suffix(".part")
        _as_cells(name, tables[name]).to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\r\n")
        draft.replace(file)
        progress(done / len(files))


def _as_cells(table: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The table's columns in the form that `import` reads back to the same values."""
    columns = TABLES[table].columns
    rows = rows[list(columns)].copy()
    for name, column in columns.items():
        if column.holds is Holds.LIST:
            rows[name] = rows[name].map(lambda cell: escape_formulas(unambiguous(cell)), na_action="ignore")
        elif column.holds in (*FREE_TEXT, Holds.OBJECT):
            rows[name] = rows[name].map(escape_formulas, na_action="ignore")
        elif column.holds is Holds.FLAG:
            rows[name] = rows[name].map({True: "yes", False: "no"})
        elif column.holds is Holds.TIME:
            texts = np.datetime_as_string(rows[name].to_numpy(), unit="us", timezone="UTC").tolist()
            rows[name] = [None if text == "NaT" else text.replace(".000000", "") for text in texts]
    return rows
