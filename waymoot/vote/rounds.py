"""Second rounds: a request that follows a conversation takes up its latest request."""

from collections.abc import Sequence
from typing import Any

from ontology.content import Problem, parse_item
from ontology.recommendation import Because, Request
from waymoot.evidence import Evidence

NOT_OPEN = Problem(
    error="follows: this account has no such conversation, or its last answer is over an hour old; ask afresh",
    cause="unknown",
)
AMBIGUOUS = Problem(
    error="follows: that conversation was a batch; give the `user` of a request that was their only one in it",
    cause="invalid",
)


def next_round(request: Request, earlier: Sequence[tuple[float, Request]]) -> Request | Problem:
    """The conversation's latest request, with the fields that this one states, and with the objections of both.

    `earlier` has the asker's requests in that conversation, latest first, each with its time.
    """
    if not (earlier := [(time, each) for time, each in earlier if request.user in (None, each.user)]):
        return NOT_OPEN
    latest, last = earlier[0]
    if any(each.user != last.user or (time == latest and each != last) for time, each in earlier):
        return AMBIGUOUS
    fields: dict[str, Any] = last.model_dump(exclude={"offset"}) | request.model_dump(exclude_unset=True)
    fields["objections"] = list(dict.fromkeys([*(last.objections or ()), *(request.objections or ())])) or None
    merged: Request | Problem = parse_item(fields, Request)
    return merged.model_copy(update={"cause": "invalid"}) if isinstance(merged, Problem) else merged


def unknown_place(evidence: Evidence, user: str | None, request: Request) -> Problem | None:
    """Another user's private place is as unknown as one that does not exist."""
    for each in request.objections or ():
        found = evidence.places.find([each.place])
        if not (evidence.known[found] & evidence.places.is_visible(found, user)).any():
            return Problem(error=f"objections: the store lists no place {each.place}", cause="unknown")
    return None


def lacks_position(request: Request) -> Problem | None:
    """For a request whose text has been understood, as that may name a landmark."""
    if not request.at and any(each.because == Because.FAR for each in request.objections or ()):
        return Problem(error="objections: `far` needs a position: give `at` as well", cause="invalid")
    if not request.at and request.radius_km:
        return Problem(error="radius_km needs a position: give `at` as well", cause="invalid")
    return None
