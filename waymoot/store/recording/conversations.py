"""Tying feedback to the conversation that offered its place. That takes both the store and the record of answers."""

from ontology.content import Problem
from ontology.errors import WaymootError, report
from ontology.records import Feedback, Merge, Receipt
from waymoot.store import answers, recording
from waymoot.store.database import Database, Store
from waymoot.store.receipts import once

NOT_OWN = Problem(
    error="conversation: it is none of this user's; give that of an answer to a request with the same `user`",
    cause="forbidden",
)


def record_feedback(
    store: Store, log: Database, feedback: Feedback, by_operator: bool, mark: str | None = None
) -> Receipt | Problem:
    """Store feedback, and count it for the answer that it names.

    A conversation that is not the user's is refused. If it may be an own one that is no longer on record, the feedback
    is stored without it. So is a listed row, except that an operator's is taken as it is, like an import.
    """
    if feedback.remove or not (conversation := feedback.conversation):
        return recording.record(store, feedback, by_operator, mark)
    is_own = answers.is_own(log, feedback.user, conversation)
    if is_own:
        outcome = recording.record(store, feedback, by_operator, mark)
        if isinstance(outcome, Receipt) and not _is_counted(log, conversation, feedback):
            return _noting(outcome, "that conversation did not offer this place, so it counts for no answer")
        return outcome
    if feedback.is_listed_row and (by_operator or recording.confirm(store, feedback)):
        return recording.record(store, feedback, by_operator, mark)
    if is_own is False and not feedback.is_listed_row:
        return once(store, mark, lambda _: NOT_OWN)  # unless it is a retry, and its user was forgotten meanwhile
    outcome = recording.record(store, feedback.model_copy(update={"conversation": None}), by_operator, mark)
    return _noting(outcome, "without its conversation, which is not on record as this user's")


def record_merge(store: Store, log: Database, merge: Merge, mark: str | None = None) -> Receipt | Problem:
    """Merge two users, and then the answers that they have had so far. A later one to the old id is a new user's."""
    outcome = recording.record(store, merge, True, mark)
    if isinstance(outcome, Receipt):
        answers.hand_on(log, merge.from_, merge.into)
    return outcome


def _is_counted(log: Database, conversation: str, feedback: Feedback) -> bool:
    """False if the conversation did not offer the place. A failure is only reported, since the feedback is stored."""
    try:
        return answers.count_feedback(log, conversation, feedback)
    except WaymootError as error:
        report(error)
        return True


def _noting(outcome: Receipt | Problem, note: str) -> Receipt | Problem:
    if isinstance(outcome, Problem) or outcome.note:
        return outcome
    return outcome.model_copy(update={"note": f"done, but {note}"})
