from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from ontology.columns import columns_of
from ontology.rows import CheckInRow, FeedbackRow, FriendshipRow, RatingRow, TasteRow, TrustRow
from ontology.tables import TABLES
from waymoot.tables.columns import COLUMNS, reader_for


class Shop(BaseModel):
    score: Annotated[float, Field(ge=0)] | None = None
    closed: bool | None = None
    tags: dict[str, str] | None = None


SHOP = columns_of(Shop)


def read(name, cell):
    return SHOP[name].from_stored(reader_for(SHOP[name], [cell])(cell))


def test_a_field_is_read_from_a_file_by_its_type():
    assert [read("score", "2,5"), read("closed", "no"), read("tags", '{"a:b": "é"}')] == [2.5, False, {"a:b": "é"}]


@pytest.mark.parametrize(
    ("name", "cell", "fault"),
    [
        ("score", "-1", "from 0 up"),
        ("score", "1e999", "from 0 up"),
        ("tags", '{"a": [1]}', "JSON"),
        ("tags", "a", "JSON"),
    ],
)
def test_a_cell_that_its_field_would_not_take_is_refused(name, cell, fault):
    with pytest.raises(ValueError, match=fault):
        read(name, cell)


def test_an_object_is_stored_alike_in_any_order_and_an_empty_one_as_unknown():
    stored = SHOP["tags"].to_stored
    assert (stored({"b": "1", "a": "2"}), stored({})) == (stored({"a": "2", "b": "1"}), None)


def test_a_column_name_means_the_same_in_every_table():
    assert all(column == COLUMNS[name] for table in TABLES.values() for name, column in table.columns.items())


def test_listed_rows_have_every_column_of_their_table():
    rows = {"ratings": RatingRow, "checkins": CheckInRow, "friends": FriendshipRow, "trust": TrustRow}
    rows |= {"tastes": TasteRow, "feedback": FeedbackRow}
    assert all(row.model_fields.keys() == {"seq", *TABLES[name].columns} for name, row in rows.items())
