"""What the agents say to each other on the way from a request to its answer."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ontology.content import Content
from ontology.fields import OMITTED, Id, Ids, Stars
from ontology.recommendation import Reason, Request, Situation
from ontology.understood import unless_empty


class Briefing(Content):
    """ContextAg's description of a request's situation, and the store's version then."""

    situation: Situation
    version: int
    notes: list[str] = []
    """What it could not find out."""

    def gist(self) -> str:
        return ", ".join([*(self.situation.words() or ["no time or place given"]), f"store version {self.version}"])


class Call(Content):
    """A call for proposals. Its receiver ranks from data and a model at least as new as it names."""

    request: Request
    situation: Situation
    version: int
    generation: int
    notes: list[str] = []

    def gist(self) -> str:
        return self.request.gist()

    def mentions(self) -> set[str]:
        return self.request.mentions()


class Ballot(Content):
    """Places, best first, with predicted stars for any of them."""

    places: Annotated[Ids, Field(min_length=1)]
    ratings: dict[Id, Stars] = {}
    personal: bool = True

    @model_validator(mode="after")
    def _names_each_place_once(self) -> Self:
        if len(set(self.places)) < len(self.places):
            raise ValueError("a place is ranked twice")
        return self

    def gist(self) -> str:
        return " > ".join(self.places)


class Award(Content):
    """The places of a ballot that won. It repeats the call, so that a proposer keeps nothing between messages."""

    call: Call
    places: Ids

    def gist(self) -> str:
        return f"won: {', '.join(self.places)}"

    def mentions(self) -> set[str]:
        return self.call.mentions()


class Explanation(Content):
    reasons: dict[Id, Reason] = {}
    remarks: dict[Id, Reason] = {}
    """Where the situation spoke for a place. Voters tend to agree on that, so an answer keeps one."""

    def gist(self) -> str:
        return "; ".join(f"{place}: {reason.text}" for place, reason in self.reasons.items()) or "no reasons"

    def mentions(self) -> set[str]:
        return {user for reason in (*self.reasons.values(), *self.remarks.values()) for user in reason.users}


class StarsWanted(Award):
    """Places that lead the count, or are in the answer, for RatAg to rate."""

    def gist(self) -> str:
        return f"stars for {', '.join(self.places)}"


class Prediction(Content):
    ratings: dict[Id, Stars] = {}

    def gist(self) -> str:
        return ", ".join(f"{place} {stars:.1f}" for place, stars in self.ratings.items()) or "no stars"


class Poll(Content):
    """CorAg's record of one vote, for the log: the ballots as it counted them."""

    request: Request
    ballots: dict[str, list[str]]
    scales: dict[str, list[int]]
    """The points that each rank on each ballot earned."""
    refused: dict[str, str]
    missing: list[str]
    stars: dict[str, float] = {}
    steepness: float | None = OMITTED
    """The expected stars by which the step of enjoyment reordered places, and what their rank weighed beside those."""
    variety: dict[str, str] = {}
    """The places that variety then held back, and why."""
    order: list[str] = []
    """The list after those steps, from its first page to the end of this one."""
    is_for_member: bool = unless_empty(False)
    """Whether it made the ranking of a member of a group."""
