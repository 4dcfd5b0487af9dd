"""Importing stated tastes, so that a user has one for each category, and no more than the limit."""

from collections import Counter

import pandas as pd
from sqlalchemy import Connection, select

from ontology.errors import WaymootError
from ontology.fields import MAX_TASTES
from waymoot.evidence.categories import category_key
from waymoot.store.schema import tastes


def respelled(connection: Connection, rows: pd.DataFrame, replace: bool) -> pd.DataFrame:
    """The rows with each user's categories as that user first spelled them. Raises if anyone would have too many."""
    stored = () if replace else connection.execute(select(tastes.c.user, tastes.c.category)).all()
    spellings = {(user, category_key(category)): category for user, category in stored}
    given = zip(rows["user"], rows["category"], strict=True)
    categories = [spellings.setdefault((user, category_key(category)), category) for user, category in given]
    for user, count in Counter(user for user, _ in spellings).most_common(1):
        if count > MAX_TASTES:
            raise WaymootError(
                f"tastes: the user {user!r} would have {count:,}, and one can state at most {MAX_TASTES}"
            )
    return rows.assign(category=pd.Series(categories, index=rows.index, dtype=object))
