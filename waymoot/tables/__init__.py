"""Tables as files: `reader` reads and checks them in any format, and `writer` exports them as CSV."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line imports this package at its start, and pandas is slow to load
    import pandas as pd

Tables = dict[str, "pd.DataFrame"]
"""The rows of some or all tables, by the table's name."""
