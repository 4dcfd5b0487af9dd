"""What is said about the society itself: who is there, catching up and tuning."""

from ontology.content import Content, Strict

CATCH_UP_S = 120
LEARN_S = 1800
"""How long one proposer may take to reload the store, and to learn."""


class Announcement(Content):
    """The status text of an agent's presence."""

    pid: int | None = None


class RollCall(Content):
    """Who is there?"""


class Standing(Strict):
    name: str
    ready: bool
    pid: int | None


class Roll(Content):
    agents: list[Standing]
    version: int
    generation: int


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
    saved: bool

    def gist(self) -> str:
        return "model saved" if self.saved else "needs no model"


class Tuned(Content):
    generation: int
    version: int
    failed: dict[str, str]
    missing: list[str]

    def gist(self) -> str:
        return f"generation {self.generation} is in use"
