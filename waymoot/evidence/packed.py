"""Many JSON objects of texts, compressed. As Python strings they would outweigh the rest of a place."""

import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice

import numpy as np
from pydantic_core import from_json

from ontology.attributes import as_json
from waymoot.arrays import Indices

BLOCK = 32
"""How many objects are compressed together. Reading one unpacks them all."""
MATCHES_CACHED = 256


class Packed:
    """Objects in their stored form, numbered in the order given. An object's number is its slot."""

    def __init__(self, texts: Iterable[str]) -> None:
        texts, self._blocks = iter(texts), list[bytes]()
        with_key: dict[str, array[int]] = defaultdict(partial(array, "i"))
        while block := list(islice(texts, BLOCK)):
            for key in set[str]().union(*map(from_json, block)):
                with_key[key].append(len(self._blocks))
            self._blocks.append(zlib.compress("\n".join(block).encode(), 1))
        self._lines = lru_cache(8)(partial(_lines, self._blocks))
        self.matching = lru_cache(MATCHES_CACHED)(partial(_matching, self._blocks, dict(with_key)))
        """The slots of the objects in which a key has one of some values. It reads the blocks that have that key."""

    def __getitem__(self, slot: int) -> str:
        return self._lines(slot // BLOCK)[slot % BLOCK].decode()

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from zlib.decompress(block).decode().split("\n")


def is_one_of(values: frozenset[str], value: str) -> bool:
    """Whether a value is among some that are casefolded. `pizza;kebab` is also either of the two."""
    value = value.casefold()
    return value in values or not values.isdisjoint(map(str.strip, value.split(";")))


def _lines(blocks: list[bytes], number: int) -> list[bytes]:
    return zlib.decompress(blocks[number]).split(b"\n")


def _matching(blocks: list[bytes], with_key: "dict[str, array[int]]", key: str, values: frozenset[str]) -> Indices:
    """Search the text for the key, which is several times as fast as parsing it."""
    name = re.escape(as_json(key).encode(errors="replace"))
    pair = re.compile(rb'%s(?:(?<=\{%s)|(?<=", %s)): ("[^"\\]*(?:\\.[^"\\]*)*")' % (name, name, name))
    slots, accepts = array("i"), lru_cache(1024)(lambda text: is_one_of(values, from_json(text)))
    for number in with_key.get(key, ()):
        text, slot, before = zlib.decompress(blocks[number]), number * BLOCK, 0
        for found in pair.finditer(text):
            if accepts(found[1]):
                slot += text.count(b"\n", before, before := found.start())
                slots.append(slot)
    return np.array(slots)
