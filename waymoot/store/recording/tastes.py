"""Writing stated tastes. A user has one for each category, however that is spelled."""

from sqlalchemy import Connection, delete, select

from ontology.content import Problem
from ontology.fields import MAX_TASTES
from ontology.records import Receipt, Taste
from waymoot.evidence.categories import category_key
from waymoot.kinds.table import kind_table
from waymoot.kinds.wishes import wishes
from waymoot.kinds.words import phrase_key
from waymoot.store import versions
from waymoot.store.rows import holds, put
from waymoot.store.schema import tastes


def is_stored(connection: Connection, taste: Taste) -> bool:
    return holds(connection, tastes, user=taste.user, category=taste.category, likes=taste.likes)


def write(connection: Connection, taste: Taste) -> Receipt | Problem:
    """Store a taste in place of any for the same category. It is refused if the user has the most already."""
    if not remove(connection, taste) and len(_categories(connection, taste.user)) >= MAX_TASTES:
        return Problem(error=f"a user can state at most {MAX_TASTES} tastes; remove one first", cause="invalid")
    put(connection, tastes, {"user": taste.user, "category": taste.category, "likes": taste.likes})
    is_known = phrase_key(taste.category) in wishes() or kind_table().of_category(taste.category)
    note = None if is_known else "done, but that is no known kind of place, so it counts only for that very category"
    return Receipt(version=versions.touch(connection, [taste.user]), note=note)


def remove(connection: Connection, taste: Taste) -> bool:
    """Remove the user's taste for a category. True if there was one."""
    key = category_key(taste.category)
    same = [category for category in _categories(connection, taste.user) if category_key(category) == key]
    connection.execute(delete(tastes).where(tastes.c.user == taste.user, tastes.c.category.in_(same)))
    return bool(same)


def _categories(connection: Connection, user: str) -> list[str]:
    return list(connection.scalars(select(tastes.c.category).filter_by(user=user)))
