"""The filters on what a place is: its categories, its attributes, and what was understood of a request's text."""

from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from ontology.recommendation import Request
from ontology.understood import Filter
from waymoot.arrays import Mask
from waymoot.evidence.catalogue import Catalogue

MASKS_CACHED = 16
_MASKS: WeakKeyDictionary[Catalogue, LRUCache[str, Mask]] = WeakKeyDictionary()


def narrowed(mask: Mask, places: Catalogue, request: Request) -> Mask:
    """Those places of a mask that pass these filters. The mask is changed."""
    if request.categories:
        mask &= places.in_categories(request.categories)
    if request.not_categories:
        mask &= ~places.in_categories(request.not_categories)
    for key, values in (request.where or {}).items():
        mask &= places.attributes.having(key, values)
    if said := request.understood:
        for each in said.filters:
            mask &= passing(places, each)
        if said.name or said.is_nothing:
            mask &= places.mask(said.name.exact + said.name.partial if said.name else ())
    return mask


def passing(places: Catalogue, wanted: Filter) -> Mask:
    """For every place, whether it passes one filter. The mask is cached, and must not be changed."""
    masks = _MASKS.setdefault(places, LRUCache(MASKS_CACHED))
    if (mask := masks.get(key := wanted.model_dump_json(exclude={"words", "means"}))) is None:
        mask = masks[key] = _passing(places, wanted)
    return mask


def _passing(places: Catalogue, wanted: Filter) -> Mask:
    mask = places.mask(wanted.places)
    if wanted.kinds or wanted.good_for:
        mask |= places.place_kinds.holding(wanted.kinds, wanted.good_for)
    if wanted.categories:
        mask |= places.in_categories(wanted.categories)
    for key, values in wanted.attributes.items():
        mask |= places.attributes.having(key, values)
    if wanted.outdoor is not None:
        mask |= places.outdoor == wanted.outdoor
    return np.logical_not(mask, out=mask) if wanted.excludes else mask
