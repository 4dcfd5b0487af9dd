"""How many answers were given, and how many of them their users acted on."""

from pydantic import Field

from ontology.content import Strict


class Counts(Strict):
    answers: int = 0
    acted_on: int = Field(default=0, description="Answers in which a place was opened, saved or dismissed.")
    offered: int = Field(default=0, description="The places in those answers. The other three count these.")
    opened: int = 0
    saved: int = 0
    dismissed: int = 0


class Engagement(Counts):
    """The counts over all answers, and over the places of each rank, voter and tuning."""

    by_rank: dict[int, Counts] = {}
    by_voter: dict[str, Counts] = Field(
        default={}, description="A place counts for each voter that had it among its first ten, or as high as the vote."
    )
    by_tuning: dict[int, Counts] = Field(default={}, description="By generation, for the latest.")
