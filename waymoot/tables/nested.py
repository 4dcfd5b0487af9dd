"""Nested objects as flat columns, with names such as `location.name`."""

from collections.abc import Iterator
from typing import Any

MOST_COORDINATES = 3


def flattened(record: dict[str, Any]) -> dict[str, Any]:
    if any(isinstance(value, dict | list) for value in record.values()):
        return {path: leaf for key, value in record.items() for path, leaf in _leaves(key, value)}
    return record


def lists_of_objects(value: Any, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The lists of objects that a value holds at any depth, each with its dotted name."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from lists_of_objects(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        yield path, value


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The plain values within a value, by dotted name.

    A list of objects gives a list for each of their fields. A pair of coordinates also gives `.0` and `.1`.
    """
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{path}.{key}", inner)
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        gathered: dict[str, list[Any]] = {}
        for item in value:
            for name, leaf in _leaves(path, item):
                gathered.setdefault(name, []).append(leaf)
        yield from gathered.items()
    else:
        yield path, value
        if isinstance(value, list) and len(value) <= MOST_COORDINATES and float in map(type, value):
            yield from ((f"{path}.{index}", number) for index, number in enumerate(value))
