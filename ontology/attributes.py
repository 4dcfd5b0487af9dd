"""A place's attributes, which are texts by key, and their limits."""

from collections.abc import Mapping
from json import JSONEncoder
from typing import Annotated

from pydantic import AfterValidator, Field

from ontology.fields import MAX_TEXT, checked_text

MAX_KEY, MAX_VALUE, MAX_PAIRS = 255, MAX_TEXT, 200
MAX_JSON = 8000
"""The most characters in the JSON of one place's attributes."""

as_json = JSONEncoder(ensure_ascii=False, sort_keys=True).encode
"""The stored form of an object. Equal objects give equal texts."""


def stored(attributes: Mapping[str, str] | None) -> str | None:
    """The attributes as the store holds them. Raises ValueError if they are past a limit."""
    if not attributes:
        return None
    if len(attributes) > MAX_PAIRS:
        raise ValueError(f"should have at most {MAX_PAIRS} keys")
    if not all(map(str.strip, attributes)) or max(map(len, attributes)) > MAX_KEY:
        raise ValueError(f"a key should have 1 to {MAX_KEY} characters")
    if max(map(len, attributes.values())) > MAX_VALUE:
        raise ValueError(f"the value of {_longest(attributes)[:60]!r} should have at most {MAX_VALUE} characters")
    if len(text := as_json(attributes)) > MAX_JSON:
        raise ValueError(f"should have at most {MAX_JSON} characters together, as JSON")
    if "\\u0000" in text:
        checked_text("".join([*attributes, *attributes.values()]))
    text.encode()  # half a surrogate pair raises a ValueError
    return text


def fitted(attributes: Mapping[str, str]) -> str | None:
    """Like `stored`, but leaves out what is past a limit: a pair that is so by itself, and then the longest ones."""
    try:
        return stored(attributes)
    except ValueError:
        sound = [pair for pair in attributes.items() if _is_sound(dict([pair]))]
    kept, size = {}, 0
    for key, value in sorted(sound, key=lambda pair: len(pair[0]) + len(pair[1]))[:MAX_PAIRS]:
        if (size := size + len(as_json({key: value}))) <= MAX_JSON:
            kept[key] = value
    return stored(kept)


def _is_sound(attributes: Mapping[str, str]) -> bool:
    try:
        return bool(stored(attributes))
    except ValueError:
        return False


def _longest(attributes: Mapping[str, str]) -> str:
    return max(attributes, key=lambda key: len(attributes[key]))


def _checked(attributes: dict[str, str]) -> dict[str, str]:
    stored(attributes)
    return attributes


Attributes = Annotated[
    dict[str, str],
    AfterValidator(_checked),
    Field(
        description=f"Keys of up to {MAX_KEY} characters, values of up to {MAX_VALUE}, and {MAX_JSON} in all as JSON.",
        json_schema_extra={"maxProperties": MAX_PAIRS},
    ),
]
