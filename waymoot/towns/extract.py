"""An extract: one source's places in one area, with an account of what was left out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ontology.attributes import fitted
from ontology.credits import Credit
from ontology.errors import WaymootError
from ontology.fields import CONTROL, MAX_TEXT, checked_id
from waymoot.kinds.table import kind_table
from waymoot.world.grid import Box

if TYPE_CHECKING:
    from waymoot.basemap.shapes import Shapes

MAX_PLACES = 2_000_000
NO_NAME, NO_POSITION = "without a name", "without a position"


@dataclass(slots=True)
class Listed:
    """A place as its source has it. The cells are in their stored form."""

    id: str
    name: str
    categories: str | None
    opening_hours: str | None
    attributes: str | None
    hidden: bool
    lat: float | None = None
    lon: float | None = None
    radius_km: float = 0
    """How far its outline reaches from its position."""
    aliases: tuple[str, ...] = ()
    """The ids of its twins, which were merged into it."""

    @property
    def is_outing(self) -> bool:
        return is_outing((self.categories or "").split(";"))


def is_outing(categories: Iterable[str]) -> bool:
    """Whether people go out to a place of these categories."""
    return any(kind.outing for kind in map(kind_table().of_category, categories) if kind)


@dataclass
class Extract:
    name: str
    """What to call it in a message."""
    credit: Credit
    everything: bool
    """Whether it also keeps the places that people do not go out to."""
    box: Box | None = None
    """The area that it covers, if its file says so."""
    boundary: int | None = None
    """For a town that was downloaded: minus its id. Its box would take in parts of its neighbours."""
    places: list[Listed] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many objects, by why or by their category."""
    other_ids: set[str] = field(default_factory=set)
    """The ids of objects that are there, but are no place of their own: closed, merged, or left out for their kind."""
    merged: int = 0
    shapes: "Shapes | None" = None
    """Its streets, water and parks, if it is from OpenStreetMap."""

    def keeps(self, id_: str, name: str, categories: list[str], goes_out: bool) -> bool:
        """Whether to import an object. One that is not is counted."""
        if not (goes_out or self.everything):
            self.left_out[categories[0].replace("_", " ").lower()[:40] if categories else "of no kind"] += 1
            if name:
                self.other_ids.add(id_)
        elif not name:
            self.left_out[NO_NAME] += 1
        return bool(name) and (goes_out or self.everything)

    def add(
        self, id_: str, name: str, categories: list[str], hours: str, attributes: Mapping[str, str], closed: bool
    ) -> Listed:
        """Add a place, as yet without a position. What is past a limit is cut, as nobody can mend a source's cell."""
        if len(self.places) == MAX_PLACES:
            raise WaymootError(f"{self.name} has more than {MAX_PLACES:,} places; import a smaller area")
        try:
            joined = ";".join(dict.fromkeys(categories))
            listed = Listed(
                checked_id(id_), _cell(name) or id_, _cell(joined), _cell(hours), fitted(attributes), closed
            )
        except ValueError as error:
            raise WaymootError(f"{self.name}: the id {id_[:60]!r} {error}") from None
        self.places.append(listed)
        return listed

    def drop_unlocated(self) -> None:
        located = [
            p for p in self.places if p.lat is not None and p.lon is not None and abs(p.lat) <= 90 and abs(p.lon) <= 180
        ]
        self.left_out += Counter({NO_POSITION: len(self.places) - len(located)})
        self.places = located


def _cell(text: str) -> str | None:
    return CONTROL.sub(" ", text[:MAX_TEXT]).strip() or None
