"""The routes for places. Another user's private place is treated as one that does not exist."""

from operator import attrgetter
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import BaseModel, Field, create_model

from interfaces.web.errors import documented
from interfaces.web.paging import After, Limit, Page, Search, page
from interfaces.web.state import Caller, State
from ontology.accounts import Account, Role
from ontology.columns import Holds
from ontology.credits import Credit
from ontology.fields import Id
from ontology.records import Key, Listing, Particulars, Receipt
from ontology.tables import PLACE_COLUMNS
from waymoot.evidence import Evidence, browsing
from waymoot.evidence.browsing import PlaceSearch
from waymoot.world.grid import Box

routes = APIRouter(prefix="/api", tags=["places"], responses=documented(400, 404, 413))
Degrees = Annotated[float, Query(ge=-720, le=720)]
JSON_TYPES: dict[Holds, Any] = {
    Holds.PLACE: str,
    Holds.USER: str | None,
    Holds.TEXT: str | None,
    Holds.LIST: list[str],
    Holds.OBJECT: dict[str, str],
    Holds.NUMBER: float | None,
    Holds.LATITUDE: float | None,
    Holds.FLAG: bool | None,
}
Listed = create_model("Listed", **{name: JSON_TYPES[column.holds] for name, column in PLACE_COLUMNS.items()})
"""A place as the API returns it, with every column."""


class Given(Particulars):
    id: Id | None = Field(default=None, description="So that a place can be sent back as it came. It cannot change.")
    key: Key | None = None

    def of(self, place: str) -> Particulars:
        if self.id not in (None, place):
            raise HTTPException(422, "id: it should be the one in the path")
        return Particulars(**self.model_dump(exclude={"id", "key"}))


class KindOfPlace(BaseModel):
    name: str
    noun: str
    line: list[str] = Field(description="Its name, its parent's, and so on to the top.")
    places: int = Field(description="How many public places are of it, or of a kind that belongs to it.")


async def _box(south: Degrees = -90, west: Degrees = -180, north: Degrees = 90, east: Degrees = 180) -> Box:
    return south, west, north, east


Within = Annotated[Box, Depends(_box)]


@routes.get("/places")
def search_places(
    state: State,
    caller: Caller,
    box: Within,
    q: Search = "",
    category: str | None = None,
    id: Annotated[list[str] | None, Query(max_length=200, description="Only these; repeat it for each.")] = None,
    after: After = None,
    limit: Limit = 50,
) -> Page[Listed]:
    """In the order of their ids. `q` looks in the id, name and categories, with or without accents."""
    evidence = state.mirror.latest()
    found = browsing.places(evidence, PlaceSearch(q, box, category, id), viewer(caller), after, limit + 1)
    return page([_listed(evidence, place) for place in found], limit, attrgetter("id"))


@routes.get("/places/{id:path}")
def get_place(id: Id, state: State, caller: Caller) -> Listed:
    evidence = state.mirror.latest()
    if found := browsing.shown(evidence, evidence.places.find([id]), viewer(caller), hidden_too=True).tolist():
        return _listed(evidence, found[0])
    raise HTTPException(404, f"there is no place with the id {id}; ids are kept exactly as imported")


@routes.put("/places/{id:path}")
async def put_place(id: Id, given: Given, state: State, caller: Caller) -> Receipt:
    """Add a place, or replace all of it. For operators."""
    return await state.society.record(Listing(id=id, particulars=given.of(id), key=given.key), caller.jid)


@routes.patch("/places/{id:path}")
async def change_place(id: Id, given: Given, state: State, caller: Caller) -> Receipt:
    """Change the fields that are given; null clears one. For operators."""
    only = sorted(given.model_fields_set - {"id", "key"})
    return await state.society.record(Listing(id=id, particulars=given.of(id), only=only, key=given.key), caller.jid)


@routes.delete("/places/{id:path}")
async def remove_place(id: Id, state: State, caller: Caller, key: Key | None = None) -> Receipt:
    """Its ratings and check-ins stay as evidence, except those of a private one's owner. For operators."""
    return await state.society.record(Listing(id=id, remove=True, key=key), caller.jid)


@routes.get("/credits")
def list_credits(state: State, caller: Caller) -> list[Credit]:
    """Whose data the places are. Show these wherever you show places."""
    return list(state.mirror.latest().credits)


@routes.get("/kinds")
def list_kinds(state: State, caller: Caller) -> list[KindOfPlace]:
    """The table of kinds. A place's `kind`, in an answer and on the map, is one of these names."""
    evidence = state.mirror.latest()
    kinds, public = evidence.places.place_kinds, evidence.offered & ~evidence.places.private
    counts = np.bincount(kinds.profile[public], minlength=kinds.matrix.shape[0]) @ kinds.matrix
    return [
        KindOfPlace(name=kind.name, noun=kind.noun, line=list(kind.line), places=count)
        for kind, count in zip(kinds.kinds, counts.tolist(), strict=False)
    ]


def viewer(caller: Account) -> str | None:
    """The user whose private places the caller sees, or None for everyone's."""
    return None if caller.role == Role.OPERATOR else str(caller.user)


def _listed(evidence: Evidence, place: int) -> Listed:
    row = evidence.places.row(place) | {"attributes": evidence.places.attributes.text(place)}
    return Listed(**{name: column.from_stored(row[name]) for name, column in PLACE_COLUMNS.items()})
