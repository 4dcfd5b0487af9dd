"""The definition of every table of data. Files, the store, backups and the evidence are all derived from it.

The columns of a place are the fields of `Particulars`. `docs/data.md` says how to add a column or a table.
"""

from dataclasses import dataclass

from ontology.columns import Column, Holds, columns_of
from ontology.fields import COLDEST, HOTTEST
from ontology.records import Particulars
from ontology.vocabulary import Daytime, FeedbackKind, Mood, Season, Traffic, Weather


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    """In the order that `export` writes them."""
    key: tuple[str, ...]
    """The columns that identify a row."""
    symmetric: bool = False
    """Whether the two ids of the key identify the same row in either order."""

    def holding(self, *types: Holds) -> list[str]:
        """The names of the columns of these types."""
        return [name for name, column in self.columns.items() if column.holds in types]


USER, PLACE, TIME = Column(Holds.USER, required=True), Column(Holds.PLACE, required=True), Column(Holds.TIME)
CONTEXT_COLUMNS = {
    "weather": Column(Holds.WORD, words=Weather),
    "mood": Column(Holds.WORD, words=Mood),
    "traffic": Column(Holds.WORD, words=Traffic),
    "temperature": Column(Holds.NUMBER, low=COLDEST, high=HOTTEST),
    "season": Column(Holds.WORD, words=Season),
    "daytime": Column(Holds.WORD, words=Daytime),
    "model_labelled": Column(Holds.CONTEXT_NAMES),
}
PLACE_COLUMNS = {"id": PLACE, **columns_of(Particulars)}

TABLES = {
    "places": Table(PLACE_COLUMNS, key=("id",)),  # first, because importing local times needs the places' positions
    "ratings": Table(
        {"user": USER, "place": PLACE, "rating": Column(Holds.STARS, required=True), "time": TIME, **CONTEXT_COLUMNS},
        key=("user", "place"),
    ),
    "checkins": Table(
        {"user": USER, "place": PLACE, "time": TIME, "count": Column(Holds.COUNT, default=1), **CONTEXT_COLUMNS},
        key=("user", "place", "time"),
    ),
    "friends": Table(
        {"user": USER, "friend": USER, "pending": Column(Holds.FLAG, default=False)},
        key=("user", "friend"),
        symmetric=True,
    ),
    "trust": Table(
        {"user": USER, "trusts": USER, "degree": Column(Holds.STARS, default=5.0)},
        key=("user", "trusts"),
    ),
    "tastes": Table(
        {"user": USER, "category": Column(Holds.CATEGORY, required=True), "likes": Column(Holds.FLAG, required=True)},
        key=("user", "category"),
    ),
    "feedback": Table(
        {
            "user": USER,
            "place": PLACE,
            "kind": Column(Holds.WORD, required=True, words=FeedbackKind),
            "time": TIME,
            "conversation": Column(Holds.TEXT),
        },
        key=("user", "place", "kind"),
    ),
    "consents": Table({"user": USER, "groups": Column(Holds.FLAG, required=True)}, key=("user",)),
    "credits": Table(
        {
            "source": Column(Holds.TEXT, required=True),
            "credit": Column(Holds.TEXT, required=True),
            "licence": Column(Holds.TEXT),
            "licence_url": Column(Holds.TEXT),
        },
        key=("source",),
    ),
}

USER_COLUMNS = {name: table.holding(Holds.USER) for name, table in TABLES.items() if "user" in table.columns}
"""For each table whose rows belong to a `user`, all the columns that name a user."""
TABLES_WITH_PLACE = [name for name, table in TABLES.items() if "place" in table.columns]
