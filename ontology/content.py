"""A message's body: a JSON list of items, each checked on its own."""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from ontology.errors import WaymootError, describe
from ontology.fields import OMITTED

MAX_ITEMS = 100
Brief = Annotated[str, AfterValidator(lambda text: text[:1000])]
"""Text cut to 1,000 characters. An answer repeats it, and must not grow too large because of one voter."""
Cause = Literal["forbidden", "unknown", "invalid", "too much"]


class NotUnderstood(WaymootError):
    """The message as a whole cannot be read."""


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def example(**fields: Any) -> ConfigDict:
    """For the class's JSON Schema, and so for OpenAPI."""
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Content(Strict):
    """One item of a body."""

    def gist(self) -> str:
        """A few words for the message log."""
        return type(self).__name__.lower()

    def mentions(self) -> set[str]:
        """The users it names, so that forgetting one can erase it from the log."""
        return set()

    def logged(self) -> "Content":
        """What the log keeps of it."""
        return self


class Problem(Content):
    """The outcome of an item that was faulty, not allowed, or failed."""

    error: Brief
    cause: Cause | None = OMITTED
    """Where the asker is at fault in a way that a program may want to tell apart."""

    def gist(self) -> str:
        return self.error


class Refusal(Content):
    """The outcome of an item that was declined: a proposer has nothing to go on, or a proposal lost."""

    refused: Brief

    def gist(self) -> str:
        return self.refused


def dump(items: Sequence[Content]) -> str:
    """Write items as a body. It is ASCII only, because a control character in a stanza disconnects its sender."""
    return to_json(items, ensure_ascii=True).decode()


def parse(body: str, kind: Any) -> list[Any]:
    """Read a body as items of `kind`, a content class or a union of them. A faulty item becomes a Problem."""
    return [parse_item(item, kind) for item in _items(body)]


def parse_item(item: Any, kind: Any) -> Any:
    try:
        return _adapter(kind).validate_python(item)
    except ValidationError as error:
        return Problem(error=describe(error))


def parse_outcomes(body: str, kind: Any, count: int) -> list[Any]:
    """Read a reply to `count` items: each outcome is a `kind`, a Refusal or a Problem."""
    try:
        outcomes = [parse_item(item, _outcome_kind(item, kind)) for item in _items(body)]
    except NotUnderstood as error:
        outcomes = [Problem(error=str(error))]
    if len(outcomes) == count:
        return outcomes
    if len(outcomes) == 1 and isinstance(outcomes[0], Problem):
        return outcomes * count
    return [Problem(error=f"the reply has {len(outcomes)} outcomes for {count} items")] * count


async def decide_sound(
    items: Sequence[Content], decide: Callable[[list[Any]], Awaitable[Sequence[Content]]]
) -> list[Content]:
    """An outcome for each item: a Problem is its own, and `decide` gives those of all the others."""
    sound = [item for item in items if not isinstance(item, Problem)]
    decided = iter(await decide(sound) if sound else ())
    return [item if isinstance(item, Problem) else next(decided) for item in items]


def _items(body: str) -> list[Any]:
    try:
        items = from_json(body)
    except ValueError as error:
        raise NotUnderstood(f"the body is not JSON: {error}") from None
    if not isinstance(items, list) or not 1 <= len(items) <= MAX_ITEMS:
        raise NotUnderstood(f"the body should be a JSON list of 1 to {MAX_ITEMS} items")
    return items


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _outcome_kind(item: Any, kind: Any) -> Any:
    """Pick an outcome's class by its keys, so that the error for a faulty one speaks of the right class."""
    keys = set(item) if isinstance(item, dict) else set()
    return Problem if keys - {"cause"} == {"error"} else Refusal if keys == {"refused"} else kind
