"""How much a user's own ratings say about other places. Ratings of pubs alone say nothing of a museum."""

import numpy as np

from ontology.fields import DISLIKED, LIKED
from waymoot.arrays import Floats, Indices, Mask, among, column_counts, spans
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue

FEWEST_PLACES, FEWEST_OTHERS = 3, 3


def where_supported(evidence: Evidence, user: int | None, places: Indices, stars: Floats) -> Floats:
    """Keep the predicted stars that ratings support, and make the others NaN.

    A prediction has support if the user has rated three places of its category, each of which three others have rated
    too. It also has support if the place has ratings, unless all are dislikes and it is a like, or the reverse. A place
    that the user has rated gets that rating.
    """
    history = evidence.history
    own, given = history.place[rated := history.rated_by(user)], history.stars[rated]
    well_known = own[history.totals.raters[own] > FEWEST_OTHERS]
    knows_category = _in_same_category(evidence.places, well_known, places) >= FEWEST_PLACES
    entries, which = history.ratings_at(places)
    theirs, ours = history.stars[entries], stars[which]
    opposed = ((theirs <= DISLIKED) & (ours >= LIKED)) | ((theirs >= LIKED) & (ours <= DISLIKED))
    stars = np.where(knows_category | among(np.arange(len(places)), which[~opposed], len(places)), stars, np.nan)
    asked, which = (places[:, None] == own).nonzero()
    stars[asked] = given[which]
    return stars


def carry_over(evidence: Evidence, user: int | None, places: Indices) -> Floats:
    """For each place, how much of the user's way of rating applies to it, from 0 to 1.

    It is 1 if they have rated a place that shares a category with it. Otherwise it is 1 - sum_c share_c^2, the chance
    that two of their places differ in category. For that, a place counts in its commonest category alone.
    """
    catalogue, own = evidence.places, evidence.history.place[evidence.history.rated_by(user)]
    positions, which = spans(catalogue.kinds.indptr, own)
    categories = catalogue.kinds.indices[positions]
    order = np.lexsort((-catalogue.categories.sizes[categories], which))
    counts = np.bincount(categories[order][np.diff(which[order], prepend=-1) > 0])
    shares = np.append(counts, _uncategorised(catalogue, own).sum()) / max(len(own), 1)
    return np.where(_in_same_category(catalogue, own, places) > 0, 1, 1 - shares @ shares)


def _in_same_category(catalogue: Catalogue, own: Indices, places: Indices) -> Indices:
    """For each place, the most of `own` that share one category with it. Having none counts as a category."""
    kinds = catalogue.kinds
    counts = column_counts(kinds, own)
    positions, which = spans(kinds.indptr, places)
    most = _uncategorised(catalogue, places) * _uncategorised(catalogue, own).sum()
    np.maximum.at(most, which, counts[kinds.indices[positions]])
    return most


def _uncategorised(catalogue: Catalogue, places: Indices) -> Mask:
    return catalogue.kinds.indptr[places] == catalogue.kinds.indptr[places + 1]
