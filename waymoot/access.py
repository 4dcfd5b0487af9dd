"""What a person's account may do. An operator's acts for any user."""

from ontology.accounts import Account, Role
from ontology.content import Problem
from ontology.recommendation import Request
from ontology.records import Act


def vet_act(account: Account, act: Act | Request) -> Problem | None:
    if account.role == Role.PERSON and act.user != account.user:
        return Problem(error="a person's account acts only as its own user")
    return None


def vet_request(account: Account, request: Request) -> Problem | None:
    """A single voter's list would show what particular people did."""
    if account.role == Role.PERSON and (request.ballots or request.voters):
        return Problem(error="`ballots` and `voters` need an operator's account")
    return vet_act(account, request)
