"""What a person's account may do. Each check gives a Problem, or None. An operator's account passes them all."""

from ontology.accounts import Account, Role
from ontology.content import Problem
from ontology.recommendation import Request
from ontology.records import Act, Befriend, Listing, Merge, Trust
from ontology.rows import RowsWanted

NOT_OWN = Problem(error="a person's account acts only as its own user", cause="forbidden")


def vet_act(account: Account, act: Act | Listing | Merge | Request) -> Problem | None:
    if account.role != Role.PERSON:
        return None
    if isinstance(act, Listing):
        return Problem(error="changing a place needs an operator's account", cause="forbidden")
    if isinstance(act, Merge):
        return Problem(error="merging users needs an operator's account", cause="forbidden")
    if isinstance(act, Befriend | Trust) and (act.remove or act.is_listed_row):
        return None if account.user in act.mentions() else NOT_OWN
    return None if act.user == account.user else NOT_OWN


def only_confirms(account: Account, act: Act) -> bool:
    """Whether a person sends back a tie that someone else made. It is then checked, and never written."""
    is_tie = isinstance(act, Befriend | Trust) and not act.remove
    return is_tie and account.role == Role.PERSON and act.user != account.user


def vet_list(account: Account, wanted: RowsWanted) -> Problem | None:
    """A person lists their own rows, and who trusts them."""
    return None if account.role != Role.PERSON or account.user in wanted.mentions() else NOT_OWN


def vet_request(account: Account, request: Request) -> Problem | None:
    """A person may not single out voters, which would show what particular people did, nor probe a group's opinion."""
    if account.role == Role.PERSON and (request.ballots or request.voters):
        return Problem(error="`ballots` and `voters` need an operator's account", cause="forbidden")
    if account.role == Role.PERSON and (request.rule or request.weights):
        return Problem(error="`rule` and `weights` need an operator's account", cause="forbidden")
    if account.role == Role.PERSON and request.is_for_group and request.candidates is not None:
        return Problem(error="`candidates` for a group need an operator's account", cause="forbidden")
    return vet_act(account, as_asked_by(account, request))


def as_asked_by(account: Account, request: Request) -> Request:
    """A person's request without a user is their own. An operator's is for someone unknown."""
    is_own = account.role == Role.PERSON and request.user is None
    return request.model_copy(update={"user": account.user}) if is_own else request
