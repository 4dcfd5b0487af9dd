"""Importing a file whose columns are single attributes, so that a place keeps its other ones."""

import pandas as pd
from pydantic_core import from_json
from sqlalchemy import Connection, select

from ontology.attributes import stored
from ontology.errors import WaymootError
from waymoot.store.schema import places
from waymoot.tables.attributes import KEYS


def with_other_keys(connection: Connection, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows without the column KEYS, and with each stored attribute that is not among those."""
    if KEYS not in rows:
        return rows
    cells, keys = (dict(zip(rows["id"], rows[name], strict=True)) for name in ("attributes", KEYS))
    for place, text in connection.execute(
        select(*places.c["id", "attributes"]).where(places.c.attributes.is_not(None))
    ):
        if place in cells:
            others = {key: value for key, value in from_json(text).items() if key not in keys[place]}
            try:
                cells[place] = stored(others | from_json(cells[place] or "{}"))
            except ValueError as error:
                raise WaymootError(f"the attributes of the place {place!r}, with those that it has: {error}") from None
    return rows.drop(columns=KEYS).assign(attributes=pd.Series(list(cells.values()), index=rows.index, dtype=object))
