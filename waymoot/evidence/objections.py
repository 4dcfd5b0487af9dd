"""What a client's objections rule out. Every objection rules out its own place."""

from ontology.recommendation import Because, Request
from waymoot.arrays import Indices, Mask, column_counts
from waymoot.evidence.catalogue import Catalogue
from waymoot.world.geo import distance_km

METRE = 0.001


def unopposed(mask: Mask, places: Catalogue, request: Request) -> Mask:
    """A mask without the places objected to, and those that share a most specific kind with one of the wrong kind.

    The mask is changed.
    """
    if not request.objections:
        return mask
    mask[_objected(places, request, *Because)] = False
    kinds = places.place_kinds
    unwanted = column_counts(kinds.specific, kinds.profile[_objected(places, request, Because.KIND)])
    mask &= (kinds.matrix @ unwanted == 0).take(kinds.profile)
    return mask


def radius_km(places: Catalogue, request: Request) -> float | None:
    """The request's radius, drawn in to a metre less than the nearest place that was too far."""
    if not (request.at and request.objections):
        return request.radius_km
    far = _objected(places, request, Because.FAR)
    far = far[places.located[far]]
    limits = distance_km(request.at, places.lat[far], places.lon[far]) - METRE
    return min([*limits.tolist(), *filter(None, [request.radius_km])], default=None)


def _objected(places: Catalogue, request: Request, *reasons: Because) -> Indices:
    return places.find([each.place for each in request.objections or () if each.because in reasons])
