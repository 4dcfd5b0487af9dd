"""Paging by cursor, for every list of the API."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

from ontology.rows import MAX_LIMIT

T = TypeVar("T")
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most items on the page.")]
After = Annotated[str | None, Query(description="The `next` of the page before.")]
AfterNumber = Annotated[int | None, Query(ge=0, le=2**62, description="The `next` of the page before.")]
Search = Annotated[str, Query(max_length=256, description="Text to look for, in any letter case.")]


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Pass it as `after` for the next page; null on the last.")


def page(found: Sequence[T], limit: int, cursor: Callable[[T], object]) -> Page[T]:
    """The first `limit` items as a page. Fetch one more than `limit`: that item shows that there is a next page."""
    return Page(items=list(found[:limit]), next=str(cursor(found[limit - 1])) if len(found) > limit else None)
