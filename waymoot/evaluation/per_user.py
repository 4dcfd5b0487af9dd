"""Each user's figures, as a file."""

from pathlib import Path

import pandas as pd

from ontology.errors import WaymootError
from waymoot.tables.cells import escape_formulas

START = "user,system,".encode("utf-8-sig")


def check_name(file: Path) -> None:
    """Refuse a file that cannot be written, or that holds anything but earlier figures: it may be the data itself."""
    if file.suffix.lower() != ".csv" or not file.parent.is_dir() or file.is_dir():
        raise WaymootError(f"--per-user takes the name of a .csv file in a folder that exists, not {file}")
    if file.exists():
        with file.open("rb") as old:
            if old.read(len(START)) not in (START, b""):
                raise WaymootError(f"{file} is already there, and --per-user did not write it; choose another name")


def write_figures(figures: pd.DataFrame, file: Path) -> None:
    """As `export` writes: with the byte-order mark that Excel needs, and no id that it would run as a formula."""
    cells = figures.assign(user=figures["user"].map(escape_formulas))
    cells.to_csv(file, index=False, encoding="utf-8-sig", lineterminator="\r\n")
