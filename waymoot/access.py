"""What a person's account may do. An operator's acts for any user."""

from ontology.accounts import Account, Role
from ontology.content import Problem
from ontology.recommendation import Request
from ontology.records import Act, Listing


def vet_act(account: Account, act: Act | Listing | Request) -> Problem | None:
    if account.role != Role.PERSON:
        return None
    if isinstance(act, Listing):
        return Problem(error="changing a place needs an operator's account", cause="forbidden")
    if act.user != account.user:
        return Problem(error="a person's account acts only as its own user", cause="forbidden")
    return None


def vet_request(account: Account, request: Request) -> Problem | None:
    """A single voter's list would show what particular people did."""
    if account.role == Role.PERSON and (request.ballots or request.voters):
        return Problem(error="`ballots` and `voters` need an operator's account", cause="forbidden")
    return vet_act(account, request)
