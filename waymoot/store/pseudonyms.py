"""Keeps the ids of private places, which may reveal their owners, out of stored models. So `forget` need drop none."""

from collections.abc import Iterable, Mapping
from hashlib import blake2s
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select

from waymoot.store.schema import places

Arrays = dict[str, NDArray[Any]]
PREFIX = "\x1a"
"""No id holds a control character, so none is taken for a pseudonym."""
PRIVATE_PLACES = select(places.c.id).where(places.c.private_to.is_not(None))
PUBLIC_PLACES = select(places.c.id).where(places.c.private_to.is_(None))


def hide(model: Mapping[str, NDArray[Any]], ids: Iterable[str]) -> Arrays:
    """The model with each of these ids replaced by its hash, in every array of text."""
    pseudonyms = {id_: _pseudonym(id_) for id_ in ids}
    return {name: _replaced(np.asarray(array), pseudonyms) for name, array in model.items()}


def reveal(connection: Connection, model: Arrays) -> Arrays:
    """The model with the ids put back of those places that are still listed. The other hashes match no place."""
    texts = (array for array in model.values() if array.dtype.kind == "U")
    hidden = {text for array in texts for text in array[np.char.startswith(array, PREFIX)].tolist()}
    ids: dict[str, str] = {}
    for listed in (PRIVATE_PLACES, PUBLIC_PLACES):  # a place may have been made public since
        if len(ids) < len(hidden):
            ids |= {hashed: id_ for id_ in connection.scalars(listed) if (hashed := _pseudonym(id_)) in hidden}
    return {name: _replaced(array, ids) for name, array in model.items()}


def _pseudonym(id_: str) -> str:
    return PREFIX + blake2s(id_.encode(), digest_size=8).hexdigest()


def _replaced(array: NDArray[Any], by: Mapping[str, str]) -> NDArray[Any]:
    if array.dtype.kind != "U" or not by:
        return array
    texts = array.ravel().tolist()
    return np.array(list(map(by.get, texts, texts)), dtype=str).reshape(array.shape)
