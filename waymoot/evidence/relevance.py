"""How far a user's own ratings bear on other places. Ratings of pubs alone say nothing of a museum."""

import numpy as np

from waymoot.arrays import Floats, Indices, Mask, among, column_counts, spans
from waymoot.evidence import Evidence, row
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.history import DISLIKED, LIKED

FEWEST_PLACES, FEWEST_OTHERS = 3, 3


def supported(evidence: Evidence, user: int | None, places: Indices, stars: Floats) -> Floats:
    """The stars, or NaN where nothing supports them. For a place that the user has rated, that rating.

    They rest on the user's way of rating the kind, once they have rated three such places that three others have rated
    too. Or they rest on the place's ratings, unless all of those are dislikes and the stars a like, or the reverse.
    """
    raters, (own, given) = np.diff(evidence.raters.indptr), row(evidence.ratings, user)
    is_known_kind = _alike(evidence.places, own[raters[own] > FEWEST_OTHERS], places) >= FEWEST_PLACES
    positions, which = spans(evidence.raters.indptr, places)
    theirs, ours = evidence.raters.data[positions], stars[which]
    opposed = ((theirs <= DISLIKED) & (ours >= LIKED)) | ((theirs >= LIKED) & (ours <= DISLIKED))
    stars = np.where(is_known_kind | among(np.arange(len(places)), which[~opposed], len(places)), stars, np.nan)
    _, asked, rated = np.intersect1d(places, own, return_indices=True)
    stars[asked] = given[rated]
    return stars


def carry_over(evidence: Evidence, user: int | None, places: Indices) -> Floats:
    """How much of the user's way of rating holds for each place: all of it, if they have rated one like it.

    Otherwise it is the chance that two of their places differ in kind, which for each is its commonest category.
    """
    catalogue, own = evidence.places, row(evidence.ratings, user)[0]
    positions, which = spans(catalogue.kinds.indptr, own)
    categories = catalogue.kinds.indices[positions]
    order = np.lexsort((-catalogue.category_sizes[categories], which))
    counts = np.bincount(categories[order][np.diff(which[order], prepend=-1) > 0])
    shares = np.append(counts, _uncategorised(catalogue, own).sum()) / max(len(own), 1)
    return np.where(_alike(catalogue, own, places) > 0, 1, 1 - shares @ shares)


def _alike(catalogue: Catalogue, own: Indices, places: Indices) -> Indices:
    """For each place, the most of `own` that share one category with it. Those that have none are of one kind."""
    kinds = catalogue.kinds
    counts = column_counts(kinds, own)
    positions, which = spans(kinds.indptr, places)
    most = _uncategorised(catalogue, places) * _uncategorised(catalogue, own).sum()
    np.maximum.at(most, which, counts[kinds.indices[positions]])
    return most


def _uncategorised(catalogue: Catalogue, places: Indices) -> Mask:
    return catalogue.kinds.indptr[places] == catalogue.kinds.indptr[places + 1]
