"""What CorAg and the delegates say to each other while a group negotiates, and the minutes that CorAg keeps."""

from typing import Annotated

from pydantic import Field

from ontology.content import Content, Strict
from ontology.fields import Id, Ids
from ontology.recommendation import GroupResult, Request

LONGEST_RANKING = 250
Seat = Annotated[str, Field(max_length=64)]
"""A secret that CorAg makes for one delegate, in one negotiation. It stands for the delegate's member."""


class Table(Content):
    """The offers so far, as one delegate sees them. It is all that the delegate needs beside its ranking."""

    seat: Seat
    member: Id
    round: int
    own: Ids = []
    others: list[Ids] = []
    news: str = ""
    """What has just happened, for whoever reads the log."""

    def gist(self) -> str:
        return f"round {self.round}: {self.news}"

    def mentions(self) -> set[str]:
        return {self.member}


class RankingWanted(Content):
    """It names no user, so a delegate can ask only for the member that it stands for."""

    seat: Seat

    def gist(self) -> str:
        return "my member's ranking"


class Ranking(Content):
    """A member's places, best first and each with its utility, without those that the group cannot go to."""

    utilities: dict[str, float]

    def gist(self) -> str:
        return " > ".join(self.utilities)


class Offer(Content):
    """Places that a delegate adds to its offer. An offer is never taken back."""

    places: Annotated[Ids, Field(min_length=1, max_length=LONGEST_RANKING)]

    def gist(self) -> str:
        return f"offers {', '.join(self.places)}"


class Stance(Content):
    """A delegate's reply to the others' offers."""

    accepts: Annotated[Ids, Field(max_length=LONGEST_RANKING)] = []
    risk: Annotated[float, Field(ge=0, le=1)]
    """Its willingness to risk a conflict: the share of its utility that it would lose by giving in."""

    def gist(self) -> str:
        return f"risk {self.risk:.3f}; " + (f"accepts {', '.join(self.accepts)}" if self.accepts else "accepts none")


class Closing(Content):
    seat: Seat
    news: str

    def gist(self) -> str:
        return self.news


class Round(Strict):
    """Each field is by member."""

    offers: dict[str, list[str]] = {}
    """What those who were called on added to their offers. It is empty for one that stood firm."""
    risks: dict[str, float] = {}
    """After those offers."""
    lost: list[str] = []


class Minutes(Content):
    """CorAg's record of one negotiation, for the log."""

    request: Request
    delegates: dict[str, str]
    vetoes: dict[str, list[str]]
    """By member, their vetoes among the places that any member ranked."""
    rounds: list[Round]
    result: GroupResult
    order: list[str]
    utilities: dict[str, dict[str, float]]
    """Of each place of `order`, by member."""
    names: dict[str, str]
    """Of the places of `order`, and the first few of each other list."""
