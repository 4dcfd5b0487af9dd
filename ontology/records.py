"""What ContextAg is asked to write down, or to take back."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ontology.content import Content
from ontology.fields import OMITTED, Celsius, Id, Stars, Time
from ontology.vocabulary import Daytime, Mood, Season, Traffic, Weather


class Act(Content):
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
    remove: bool = False


class Rate(Visit):
    act: Literal["rate"] = "rate"
    rating: Stars | None = OMITTED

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

    act: Literal["checkin"] = "checkin"

    def gist(self) -> str:
        return f"{self.user} {'takes back a check-in' if self.remove else 'checks in'} at {self.place}"


class Befriend(Act):
    act: Literal["befriend"] = "befriend"
    friend: Id
    remove: bool = False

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
    act: Literal["trust"] = "trust"
    trusts: Id
    degree: Stars = 5
    remove: bool = False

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


Record = Annotated[Rate | CheckIn | Befriend | Trust | Forget, Field(discriminator="act")]


class Receipt(Content):
    """The write is on disk, and shows in every answer from now on."""

    version: int
    note: str | None = None
    filled: dict[str, str | float] = {}
    """The context that ContextAg worked out for a visit, by column."""

    def gist(self) -> str:
        return f"{self.note or 'done'}; store version {self.version}"
