"""What each voter counts for under `tuned`, in each segment: a learned weight, or else a built-in one."""

from collections.abc import Mapping

from waymoot.proposer import Model
from waymoot.tuning.segments import Segment

BUILT_IN = {
    Segment.REGULAR: {"RatAg": 1, "FrAg": 0.3, "TrAg": 0.3, "ClusterAg": 0.6, "ContextAg": 0.3},
    Segment.THIN: {"RatAg": 1, "FrAg": 0.6, "TrAg": 0.6, "ClusterAg": 1.6, "ContextAg": 0.8},
    Segment.NEW: {"FrAg": 1, "TrAg": 1, "ClusterAg": 1, "ContextAg": 0.5},
    Segment.KNOWN_POSITIONED: {"RatAg": 0.2, "FrAg": 0.1, "TrAg": 0.1, "ClusterAg": 2, "ContextAg": 1},
    Segment.NEW_POSITIONED: {"FrAg": 0.15, "TrAg": 0.15, "ClusterAg": 2, "ContextAg": 1},
}
OUTSIDER = 0.3
"""The built-in weight of any other voter."""


def weight_key(voter: str, segment: Segment) -> str:
    """Where CorAg's model keeps a learned weight."""
    return f"{voter}: {segment}"


def steepness_key(segment: Segment) -> str:
    """Where it keeps how steeply the chance of a visit falls down the tally."""
    return f"steepness {segment}"


def weight_of(voter: str, segment: Segment, model: Model) -> float:
    return float(model.get(weight_key(voter, segment), built_in(voter, segment)))


def built_in(voter: str, segment: Segment) -> float:
    """The weight of a voter that has not been tuned yet."""
    return BUILT_IN[segment].get(voter, OUTSIDER)


def can_vote(voter: str, segment: Segment) -> bool:
    """Whether the voter may have a ballot. For a user who has been nowhere, RatAg has one only from their opens."""
    return voter in BUILT_IN[segment] or voter not in BUILT_IN[Segment.REGULAR]


def has_data(voter: str, segment: Segment, rows: Mapping[str, int]) -> bool:
    """Whether the store has any of the rows that the voter needs for a ballot. `rows` has each table's size."""
    needs = {"FrAg": ["friends"], "TrAg": ["trust"], "RatAg": ["ratings", "checkins", "feedback"]}
    if segment in (Segment.NEW, Segment.NEW_POSITIONED):
        needs["ClusterAg"] = ["tastes", "feedback"]
    return voter not in needs or any(rows[table] for table in needs[voter])
