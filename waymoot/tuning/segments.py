"""The kinds of request that each get weights of their own."""

from enum import StrEnum

from ontology.recommendation import Request
from waymoot.evidence import Evidence
from waymoot.evidence.own_places import OwnPlaces

FEW = 4
"""Up to this many places, a user's history is thin."""


class Segment(StrEnum):
    """How much history the user has, and whether the request has a position. Stored models are keyed by the values."""

    REGULAR = "regular"
    THIN = "thin"
    NEW = "new"
    KNOWN_POSITIONED = "known, positioned"
    NEW_POSITIONED = "new, positioned"


def segment_of(evidence: Evidence, request: Request) -> Segment:
    places = len(OwnPlaces(evidence, request).places)
    if request.at:
        return Segment.KNOWN_POSITIONED if places else Segment.NEW_POSITIONED
    return Segment.REGULAR if places > FEW else Segment.THIN if places else Segment.NEW
