"""The writes that ContextAg can be asked to make, and its receipt."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import core_schema

from ontology.attributes import Attributes
from ontology.columns import Holds
from ontology.content import Content, Strict, example
from ontology.fields import (
    MAX_TEXT,
    OMITTED,
    Category,
    Celsius,
    Count,
    Id,
    Latitude,
    Longitude,
    Stars,
    TasteCategory,
    Text,
    Time,
)
from ontology.vocabulary import VOCABULARY, Daytime, FeedbackKind, Mood, Season, Traffic, Weather

CONTEXT = (*VOCABULARY, "temperature")
"""The columns that describe the situation of a visit."""


def _context_columns(names: str) -> str:
    if not set(names.split(";")) <= set(CONTEXT):
        raise ValueError(f"should name context columns, split on ';': {', '.join(CONTEXT)}")
    return names


Seq = Annotated[
    int, Field(description="It marks a row that is sent back from a list: that is stored as it is, nulls and all.")
]
Key = Annotated[
    str,
    Field(
        min_length=1, max_length=128, description="Any text that is unique to this write, and sent again with a retry."
    ),
]


class Write(Content):
    """Any write. One with a `key` is made once, however often it is sent."""

    key: Key | None = OMITTED


class Act(Write):
    """A write on behalf of one user."""

    user: Id

    def mentions(self) -> set[str]:
        return {self.user}


class RowWrite(Act):
    """Writes one row of a table."""

    seq: Seq | None = OMITTED

    @property
    def is_listed_row(self) -> bool:
        """Whether it is a row from a list that is being sent back, to be stored exactly as it is."""
        return self.seq is not None


class AtPlace(RowWrite):
    """A row about a place. Without a time, it happened now."""

    place: Id
    time: Time | None = OMITTED

    @property
    def is_undated(self) -> bool:
        """Whether its time is unknown. Otherwise a missing time means now."""
        return self.time is None and self.is_listed_row


class Visit(AtPlace):
    """A rating or a check-in."""

    weather: Weather | None = OMITTED
    mood: Mood | None = OMITTED
    traffic: Traffic | None = OMITTED
    temperature: Celsius | None = OMITTED
    season: Season | None = OMITTED
    daytime: Daytime | None = OMITTED
    model_labelled: Annotated[Text, AfterValidator(_context_columns)] | None = OMITTED
    remove: SkipJsonSchema[bool] = False


class Rate(Visit):
    model_config = example(user="ana", place="p14", rating=5, mood="happy")

    act: Literal["rate"] = "rate"
    rating: Annotated[Stars | None, Field(description="Required.")] = OMITTED

    @model_validator(mode="after")
    def _has_stars(self) -> Self:
        if self.rating is None and not self.remove:
            raise ValueError("rating: give 1 to 5 stars")
        return self

    def gist(self) -> str:
        if self.remove:
            return f"{self.user} takes back the rating of {self.place}"
        return f"{self.user} rates {self.place} {self.rating:g}"


class CheckIn(Visit):
    """Removing one without a time takes back the user's latest at that place."""

    model_config = example(user="ana", place="p14", time="2026-07-04T18:30", weather="sunny")

    act: Literal["checkin"] = "checkin"
    count: Annotated[Count | None, Field(description="How many visits the row stands for.")] = OMITTED

    @property
    def is_undated(self) -> bool:
        return self.time is None and (self.is_listed_row or self.count is not None)

    def gist(self) -> str:
        return f"{self.user} {'takes back a check-in' if self.remove else 'checks in'} at {self.place}"


class Befriend(RowWrite):
    model_config = example(user="ana", friend="bo")

    act: Literal["befriend"] = "befriend"
    friend: Id
    pending: Annotated[bool | None, Field(description="Only an operator's counts.")] = OMITTED
    remove: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _takes_two(self) -> Self:
        if self.friend == self.user:
            raise ValueError("a user cannot befriend themselves")
        return self

    def gist(self) -> str:
        return f"{self.user} {'unfriends' if self.remove else 'befriends'} {self.friend}"

    def mentions(self) -> set[str]:
        return {self.user, self.friend}


class Trust(RowWrite):
    model_config = example(user="ana", trusts="bo", degree=4)

    act: Literal["trust"] = "trust"
    trusts: Id
    degree: Stars = 5
    remove: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _takes_two(self) -> Self:
        if self.trusts == self.user:
            raise ValueError("a user cannot declare trust in themselves")
        return self

    def gist(self) -> str:
        if self.remove:
            return f"{self.user} no longer trusts {self.trusts}"
        return f"{self.user} trusts {self.trusts} to degree {self.degree:g}"

    def mentions(self) -> set[str]:
        return {self.user, self.trusts}


class Taste(RowWrite):
    """A user says that they like or dislike a category. It replaces what they said of it before, in any spelling."""

    model_config = example(user="ana", category="sushi", likes=True)

    act: Literal["taste"] = "taste"
    category: TasteCategory
    likes: Annotated[bool | None, Field(description="Required.")] = OMITTED
    remove: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _takes_a_side(self) -> Self:
        if self.likes is None and not self.remove:
            raise ValueError("likes: say whether the user likes it, by true or false")
        return self

    def gist(self) -> str:
        if self.remove:
            return f"{self.user} takes back what they said of {self.category}"
        return f"{self.user} {'likes' if self.likes else 'dislikes'} {self.category}"


class Feedback(AtPlace):
    """A user opened, saved or dismissed a place. Removing it without a `kind` takes back all three."""

    model_config = example(user="ana", place="p14", kind="save")

    act: Literal["feedback"] = "feedback"
    kind: Annotated[FeedbackKind | None, Field(description="Required.")] = OMITTED
    conversation: Annotated[Text | None, Field(description="That of the user's answer which offered it.")] = OMITTED
    remove: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _has_a_kind(self) -> Self:
        if self.kind is None and not self.remove:
            raise ValueError("kind: give dismiss, save or open")
        return self

    def gist(self) -> str:
        if self.remove:
            return f"{self.user} takes back feedback on {self.place}"
        return f"{self.user} {'dismisses' if self.kind == FeedbackKind.DISMISS else f'{self.kind}s'} {self.place}"


class Consent(RowWrite):
    """A user says whether their friends may take them along in a group. Without a row, they may not."""

    model_config = example(user="ana", groups=True)

    act: Literal["consent"] = "consent"
    groups: Annotated[bool | None, Field(description="Required.")] = OMITTED
    remove: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _says_yes_or_no(self) -> Self:
        if self.groups is None and not self.remove:
            raise ValueError("groups: say whether friends may take the user along, by true or false")
        return self

    def gist(self) -> str:
        return f"{self.user} turns groups {'on' if self.groups and not self.remove else 'off'}"


class Merge(Write):
    """Gives all that is stored of the user `from` to the user `into`."""

    model_config = example(**{"from": "visitor-81", "into": "ana"}) | ConfigDict(
        validate_by_name=True, serialize_by_alias=True
    )

    act: Literal["merge"] = "merge"
    from_: Id = Field(validation_alias="from", serialization_alias="from")
    into: Id

    @model_validator(mode="after")
    def _takes_two(self) -> Self:
        if self.from_ == self.into:
            raise ValueError("a user cannot be merged into themselves")
        return self

    def gist(self) -> str:
        return f"merge {self.from_} into {self.into}"

    def mentions(self) -> set[str]:
        return {self.from_, self.into}


class Forget(Act):
    act: Literal["forget"] = "forget"

    def gist(self) -> str:
        return f"forget {self.user}"

    def logged(self) -> "Forget":
        return Forget(user="(a user)")


class Particulars(Strict):
    """The columns of a place, besides its id. This is their one definition: see `ontology.tables`."""

    model_config = example(name="Harbour Café", lat=35.93, lon=0.08, categories=["cafe"], opening_hours="07:00-19:00")

    name: Text | None = None
    lat: Annotated[Latitude, Holds.LATITUDE] | None = None
    lon: Longitude | None = None
    categories: Annotated[list[Category], Field(max_length=MAX_TEXT)] | None = None
    opening_hours: Annotated[Text | None, Field(description="OpenStreetMap syntax.")] = None
    outdoor: bool | None = None
    private_to: Annotated[Id, Holds.USER] | None = Field(
        default=None, description="The one user for whom the place exists."
    )
    attributes: Attributes | None = None
    prominence: Annotated[float, Field(ge=0)] | None = Field(
        default=None, description="An editor's score, or a popularity from elsewhere, in any unit."
    )
    hidden: bool | None = Field(default=None, description="A hidden place is never offered, and stays in histories.")

    @model_validator(mode="after")
    def _has_a_whole_position(self) -> Self:
        if (self.lat is None) != (self.lon is None) or len({"lat", "lon"} & self.model_fields_set) == 1:
            raise ValueError("a position needs both lat and lon, or neither")
        if len(";".join(self.categories or ())) > MAX_TEXT:
            raise ValueError(f"categories: should have at most {MAX_TEXT} characters together")
        return self


ColumnName = Annotated[str, GetPydanticSchema(lambda *_: core_schema.literal_schema(list(Particulars.model_fields)))]
"""The name of a field of `Particulars`."""


class Listing(Write):
    """Add a place or replace it, change some of its columns, or remove it."""

    act: Literal["place"] = "place"
    id: Id
    particulars: Particulars = Particulars()
    only: list[ColumnName] | None = OMITTED
    """The columns to change in a place that is already listed."""
    remove: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _changes_a_whole_position(self) -> Self:
        if len({"lat", "lon"}.intersection(self.only or ())) == 1:
            raise ValueError("only: a position needs both lat and lon, or neither")
        return self

    def gist(self) -> str:
        return f"{'remove' if self.remove else 'list' if self.only is None else 'change'} the place {self.id}"

    def mentions(self) -> set[str]:
        return {self.particulars.private_to} if self.particulars.private_to else set()

    def without_particulars(self) -> Self:
        """A copy with only the place's id and owner, for the log."""
        return self.model_copy(update={"particulars": Particulars(private_to=self.particulars.private_to)})


Record = Annotated[
    Rate | CheckIn | Befriend | Trust | Taste | Feedback | Consent | Listing | Merge | Forget,
    Field(discriminator="act"),
]


class Receipt(Content):
    """The write is on disk, and shows in every answer from now on."""

    model_config = example(version=42, note=None, filled={"season": "summer", "daytime": "evening"})

    version: int
    note: str | None = None
    filled: dict[str, str | float] = {}
    """The context that ContextAg worked out for a visit, by column."""
    private_to: Id | None = OMITTED
    """Whose the place was that was written to, so that forgetting them erases this too."""

    def mentions(self) -> set[str]:
        return {self.private_to} if self.private_to else set()

    def gist(self) -> str:
        return f"{self.note or 'done'}; store version {self.version}"
