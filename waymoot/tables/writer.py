"""From tables to files that import to the same data."""

from pathlib import Path

import numpy as np
import pandas as pd

from ontology.errors import WaymootError
from waymoot.progress import Progress, quietly
from waymoot.tables import Tables
from waymoot.tables.cells import shield
from waymoot.tables.columns import TABLES
from waymoot.tables.lists import marked


def write_files(tables: Tables, folder: Path, overwrite: bool = False, progress: Progress = quietly) -> None:
    """Each file appears whole or not at all. It starts with a byte-order mark, by which Excel knows UTF-8."""
    files = {name: folder / f"{name}.csv" for name in TABLES}
    if not overwrite and (taken := next((file for file in files.values() if file.exists()), None)):
        raise WaymootError(f"{taken} is already there; choose another folder, or add --overwrite")
    folder.mkdir(parents=True, exist_ok=True)
    for done, (name, file) in enumerate(files.items(), 1):
        draft = file.with_suffix(".part")
        _spelled(name, tables[name]).to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\r\n")
        draft.replace(file)
        progress(done / len(files))


def _spelled(name: str, table: pd.DataFrame) -> pd.DataFrame:
    table = table[list(TABLES[name])].copy()
    for column, traits in TABLES[name].items():
        if column == "categories":
            table[column] = table[column].map(lambda cell: shield(marked(cell)), na_action="ignore")
        elif traits.free_text:
            table[column] = table[column].map(shield, na_action="ignore")
        elif column in ("outdoor", "pending"):
            table[column] = table[column].map({True: "yes", False: "no"})
        elif column == "time":
            texts = np.datetime_as_string(table[column].to_numpy(), unit="us", timezone="UTC").tolist()
            table[column] = [None if text == "NaT" else text.replace(".000000", "") for text in texts]
    return table
