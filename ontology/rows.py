"""Listing a user's stored rows, a page at a time. Each row can be sent back as a write."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from ontology.content import Content
from ontology.fields import OMITTED, Id
from ontology.tables import TABLES_WITH_PLACE
from ontology.vocabulary import FeedbackKind

MAX_LIMIT = 200
TableName = Literal["ratings", "checkins", "friends", "trust", "tastes", "feedback", "consents"]


class Row(BaseModel):
    seq: int
    user: str


class VisitRow(Row):
    place: str
    time: datetime | None
    weather: str | None
    mood: str | None
    traffic: str | None
    temperature: float | None
    season: str | None
    daytime: str | None
    model_labelled: str | None


class RatingRow(VisitRow):
    rating: float


class CheckInRow(VisitRow):
    count: int


class FriendshipRow(Row):
    """While it is pending, `user` has asked and `friend` has not agreed."""

    friend: str
    pending: bool


class TrustRow(Row):
    trusts: str
    degree: float


class TasteRow(Row):
    category: str
    likes: bool


class FeedbackRow(Row):
    place: str
    kind: FeedbackKind
    time: datetime | None
    conversation: str | None


class ConsentRow(Row):
    groups: bool


class RowsWanted(Content):
    """Asks for a `user`'s rows, all or those at one `place`. For trust, `trusts` asks who trusts that user."""

    table: TableName
    user: Id | None = OMITTED
    place: Id | None = OMITTED
    trusts: Id | None = OMITTED
    after: int | None = Field(default=None, ge=0, le=2**62)
    limit: int = Field(default=50, ge=1, le=MAX_LIMIT)

    @model_validator(mode="after")
    def _fits_its_table(self) -> Self:
        if self.place and self.table not in TABLES_WITH_PLACE:
            raise ValueError("place: only ratings, check-ins and feedback have one")
        if self.trusts and self.table != "trust":
            raise ValueError("trusts: only trust has this column")
        if not self.mentions():
            raise ValueError("user: say whose rows to list, or for trust give `trusts`")
        return self

    def mentions(self) -> set[str]:
        return {user for user in (self.user, self.trusts) if user}


class Rows(Content):
    """The latest written first. `next` is the `after` of the next page, and null on the last."""

    items: list[RatingRow | CheckInRow | FriendshipRow | TrustRow | TasteRow | FeedbackRow | ConsentRow]
    next: str | None
