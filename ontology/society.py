"""What is said about the society itself: who is there, catching up and tuning."""

from datetime import datetime
from typing import Self

from pydantic import NonNegativeInt, ValidationError, model_validator

from ontology.content import Content, Strict
from ontology.engagement import Engagement
from ontology.fields import OMITTED

CATCH_UP_S = 120
LEARN_S = 1800
"""How long one proposer may take to reload the store, and to learn."""


class Announcement(Content):
    """The status text of an agent's presence."""

    pid: int | None = None
    since: datetime | None = OMITTED
    """When its process began."""
    url: str | None = OMITTED
    """Where the web server is to be found."""

    @classmethod
    def of(cls, status: str) -> Self:
        """Any other text, such as "Available", tells nothing."""
        try:
            return cls.model_validate_json(status)
        except ValidationError:
            return cls()


class RollCall(Content):
    """Who is there? With `engagement`, also: do users act on the answers?"""

    engagement: bool = False


class AgentStatus(Strict):
    name: str
    ready: bool
    pid: int | None
    """Of one of its replicas, on that one's machine."""
    since: datetime | None = None
    """When that one's process began."""
    replicas: int = 0


class Site(Strict):
    url: str
    pid: int | None
    replicas: int = 1


class Roll(Content):
    agents: list[AgentStatus]
    delegates: list[AgentStatus] = []
    guide: AgentStatus | None = None
    web: Site | None = None
    version: int
    generation: int
    engagement: Engagement | None = OMITTED


class CatchUp(Content):
    version: int

    def gist(self) -> str:
        return f"catch up with store version {self.version}"


class CaughtUp(Content):
    version: int

    def gist(self) -> str:
        return f"at store version {self.version}"


class Tune(Content):
    """Build a generation on the current data."""


class Learn(Content):
    generation: int
    version: int

    def gist(self) -> str:
        return f"learn generation {self.generation} from store version {self.version} or later"


class Learned(Content):
    """The model is saved. `ballots` has a list for each case of the replay, as positions in `places`, or empty."""

    cases: int = 0
    places: list[str] = []
    ballots: dict[str, list[NonNegativeInt]] = {}

    @model_validator(mode="after")
    def _within_places(self) -> Self:
        if any(max(ballot, default=-1) >= len(self.places) for ballot in self.ballots.values()):
            raise ValueError("a ballot points beyond `places`")
        return self

    def gist(self) -> str:
        return f"model saved; ranked {self.cases} replayed requests"

    def logged(self) -> "Learned":
        return Learned(cases=self.cases)


class Tuned(Content):
    generation: int
    version: int
    failed: dict[str, str]
    missing: list[str]

    def gist(self) -> str:
        return f"generation {self.generation} is in use"
