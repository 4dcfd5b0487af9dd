"""What ContextAg is asked to write down, or to take back."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from ontology.content import Content, Strict, example
from ontology.fields import MAX_TEXT, OMITTED, Category, Celsius, Id, Latitude, Longitude, Stars, Text, Time
from ontology.vocabulary import Daytime, Mood, Season, Traffic, Weather

Key = Annotated[
    str,
    Field(
        min_length=1, max_length=128, description="Any text that is unique to this write, and sent again with a retry."
    ),
]


class Write(Content):
    key: Key | None = OMITTED


class Act(Write):
    user: Id

    def mentions(self) -> set[str]:
        return {self.user}


class Visit(Act):
    """Without a time, it happened now."""

    place: Id
    time: Time | None = OMITTED
    weather: Weather | None = OMITTED
    mood: Mood | None = OMITTED
    traffic: Traffic | None = OMITTED
    temperature: Celsius | None = OMITTED
    season: Season | None = OMITTED
    daytime: Daytime | None = OMITTED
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

    def gist(self) -> str:
        return f"{self.user} {'takes back a check-in' if self.remove else 'checks in'} at {self.place}"


class Befriend(Act):
    model_config = example(user="ana", friend="bo")

    act: Literal["befriend"] = "befriend"
    friend: Id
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


class Trust(Act):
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


class Forget(Act):
    act: Literal["forget"] = "forget"

    def gist(self) -> str:
        return f"forget {self.user}"

    def logged(self) -> "Forget":
        return Forget(user="(a user)")


class Particulars(Strict):
    """The columns of a place."""

    model_config = example(name="Harbour Café", lat=35.93, lon=0.08, categories=["cafe"], opening_hours="07:00-19:00")

    name: Text | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    categories: Annotated[list[Category], Field(max_length=50)] | None = None
    opening_hours: Annotated[Text | None, Field(description="OpenStreetMap syntax.")] = None
    outdoor: bool | None = None
    private_to: Annotated[Id | None, Field(description="The one user for whom the place exists.")] = None

    @model_validator(mode="after")
    def _has_a_whole_position(self) -> Self:
        if (self.lat is None) != (self.lon is None) or len({"lat", "lon"} & self.model_fields_set) == 1:
            raise ValueError("a position needs both lat and lon, or neither")
        if len(";".join(self.categories or ())) > MAX_TEXT:
            raise ValueError(f"categories: should have at most {MAX_TEXT} characters together")
        return self


class Listing(Write):
    """Add a place or replace it, change some of its columns, or remove it."""

    act: Literal["place"] = "place"
    id: Id
    particulars: Particulars = Particulars()
    only: list[Literal["name", "lat", "lon", "categories", "opening_hours", "outdoor", "private_to"]] | None = OMITTED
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


Record = Annotated[Rate | CheckIn | Befriend | Trust | Listing | Forget, Field(discriminator="act")]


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
