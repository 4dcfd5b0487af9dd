"""How well known a place is before anyone has been there, from 0 to 1: by its prominence, or else by its tags."""

import math
from collections.abc import Iterable

import numpy as np

from waymoot.arrays import Floats, Mask

TAGS = {"wikipedia": 0.35, "wikidata": 0.15, "heritage": 0.05, "wikimedia_commons": 0.05, "website": 0.05}
ATTRACTION, LANGUAGES, MANY_LANGUAGES = 0.15, 0.3, 20
"""What it adds to be tagged as an attraction, and to have a name in that many languages."""
TOP, STEEPNESS = 0.99, 20


def of_tags(attributes: Iterable[tuple[int, str | None]], count: int) -> Floats:
    """For `count` places, from the stored attributes of some. Searching that text is far quicker than parsing it."""
    fame, keys = np.zeros(count, dtype=np.float32), [(f'"{key}": ', worth) for key, worth in TAGS.items()]
    for place, text in attributes:
        if text:
            languages = min(math.log1p(text.count('"name:')) / math.log1p(MANY_LANGUAGES), 1)
            tagged = sum(worth for key, worth in keys if key in text) + ATTRACTION * ('"tourism": "attraction"' in text)
            fame[place] = min(tagged + LANGUAGES * languages, 1)
    return fame


def fame(prominence: Floats, by_tags: Floats, private: Mask) -> Floats:
    """log(1 + 20 p / top) / log(21) for a prominence p, so that its unit does not matter.

    `top` is the 99th percentile of the public places' positive values.
    """
    if np.isnan(prominence).all():
        return by_tags
    given = prominence[(prominence > 0) & ~private]
    top = np.quantile(given, TOP, method="higher") if len(given) else np.inf
    with np.errstate(over="ignore"):
        scaled = np.log1p(STEEPNESS * (prominence / top)) / np.log1p(STEEPNESS)
    return np.where(np.isnan(prominence), by_tags, scaled.clip(max=1.25))
