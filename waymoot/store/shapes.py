"""Storing the map's shapes, and finding those in a view or of a name. Agents never read them."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from waymoot.basemap.shapes import COARSE_UNTIL, DEEPEST, Shape, Shapes
from waymoot.kinds.words import words_of
from waymoot.store.database import run_for_each
from waymoot.store.schema import shapes
from waymoot.world.grid import Box

MOST_IN_VIEW, MOST_NAMED = 8000, 400


def store_shapes(connection: Connection, new: Shapes, whole: bool) -> None:
    """A shape replaces the one of its id, and a sea that of its area. With `whole`, the area's other shapes go too."""
    if not new.count:
        return
    west, south, east, north = new.bounds.tolist()
    inside = (shapes.c.south >= south) & (shapes.c.north <= north) & (shapes.c.west >= west) & (shapes.c.east <= east)
    if whole or new.has_sea:
        connection.execute(delete(shapes).where(inside, *([] if whole else [shapes.c.layer == "sea"])))
    same, put = delete(shapes).where(shapes.c.id == bindparam("old")), insert(shapes).inline()
    for batch in new.batches():
        rows = {row.id: row for row in batch}
        run_for_each(connection, same, ["old"], zip(rows))
        run_for_each(connection, put, list(Shape._fields), rows.values())


def in_view(connection: Connection, box: Box, zoom: int) -> Iterator[Sequence[Any]]:
    """The layer, name and outline of each shape, in batches from those that show at the lowest zoom."""
    (south, west, north, east), room = box, MOST_IN_VIEW
    outline = shapes.c.coarse if zoom <= COARSE_UNTIL else shapes.c.fine
    crossing = select(shapes.c.layer, shapes.c.name, outline).where(
        shapes.c.north >= south, shapes.c.west <= east, shapes.c.east >= west
    )
    for first in range(min(zoom, DEEPEST) + 1):
        near = crossing.where(shapes.c.zoom == first, shapes.c.south.between(south - 360 / 2**first, north))
        if rows := connection.execute(near.limit(room)).all():
            room -= len(rows)
            yield rows


def named(connection: Connection, text: str) -> Sequence[Any]:
    """The name, key and outline of some shapes whose name starts with the text or, failing that, holds it."""
    key, found = " ".join(words_of(text)), select(shapes.c.name, shapes.c.key, shapes.c.fine).limit(MOST_NAMED)
    if not key:
        return []
    starting = found.where(
        shapes.c.key >= key, shapes.c.key < key + "\uffff", shapes.c.key.startswith(key, autoescape=True)
    )
    holding = found.where(shapes.c.key.contains(key, autoescape=True))
    return connection.execute(starting.order_by(shapes.c.key)).all() or connection.execute(holding).all()
