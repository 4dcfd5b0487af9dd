"""Tables as files: `reader` reads and checks them in any format, and `writer` exports them as CSV.

Reading has four steps. `sources` finds the files. `delimited`, `workbook`, `json_files` or `parquet` turns each into a
`sheet` of text. `header` checks its columns, and `columns` reads its cells. Throughout, "our" names are those of
`ontology.tables`, "their" names are the file's, and a fault is a message about something wrong in a file.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line imports this package at its start, and pandas is slow to load
    import pandas as pd

Tables = dict[str, "pd.DataFrame"]
"""The rows of some or all tables, by the table's name."""
