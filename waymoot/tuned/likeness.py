"""How much each place is like those that a user liked: a cosine over kinds and categories, weighted by rarity."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import DECIMALS, Floats, Indices, rows_times, times_rows
from waymoot.evidence import Evidence, row
from waymoot.evidence.catalogue import Catalogue
from waymoot.reasons import naming
from waymoot.tuned.profile import Profile

SAVE, CHECK_IN, OPEN, FAINT = 0.7, 0.1, 0.1, 0.45
"""What each says of a taste, beside a good rating. People often go to what is simply near.

A taste u that is shorter than FAINT is unknown: it takes one rating or save, or five visits to like places.
"""
BROAD = {"food", "nightlife", "sight", "attraction", "nature", "entertainment", "errand"}
"""Kinds that say too little to be a reason."""


def rarity(evidence: Evidence) -> Floats:
    """A statistic: for each feature, log((N + 1) / n), where n of the N public places have it."""
    kinds, public = evidence.places.place_kinds, evidence.offered & ~evidence.places.private
    having = np.bincount(kinds.profile, public, kinds.matrix.shape[0]) @ kinds.matrix
    return np.log((max(public.sum(), 1) + 1) / np.maximum(having, 1))


class Likeness:
    """likeness(place) = x_place . u / (|u| + 1),  with  u = sum over the user's places of (2 preference - 1) x.

    x has the `rarity` of each of a place's features, and the length 1. The 1 makes one rating count less than three.
    A disliked place counts only in its most specific features, since bad pubs say little of cocktail bars.
    """

    def __init__(self, own: Profile) -> None:
        self.own = own
        self.kinds = kinds = own.query.evidence.places.place_kinds
        known = own.query.evidence.statistic(rarity)
        self.weights = np.append(known, np.full(len(kinds.features) - len(known), known.max()))  # for newer categories
        self._lengths = np.maximum(np.sqrt(kinds.matrix @ self.weights**2), 1e-9)
        saved, opened = own.query.own.saved, own.query.own.opened
        profiles, certainty = kinds.profile[np.append(own.places, opened)], np.where(own.rated, 1, CHECK_IN)
        certainty[: len(saved)] = SAVE
        liking = (2 * own.preference - 1) * (0.7 + 0.3 * own.recency) * certainty
        liking = np.append(liking, np.full(len(opened), OPEN)) / self._lengths[profiles]
        liked, disliked = liking.clip(min=0), liking.clip(max=0)
        taste = (
            times_rows(liked, kinds.matrix, profiles) + times_rows(disliked, kinds.specific, profiles)
        ) * self.weights
        self.is_known = bool(np.linalg.norm(taste) >= FAINT)
        self._by_profile = kinds.matrix @ (taste * self.weights) / self._lengths / (np.linalg.norm(taste) + 1)

    def of(self, places: Indices) -> Floats:
        return self._by_profile.take(self.kinds.profile[places])

    def reason(self, place: int) -> Reason | None:
        """Name the liked place that is most like this one, and the rarest feature that the two share."""
        own, kinds, catalogue = self.own, self.kinds, self.own.query.evidence.places
        liked = own.places[(own.preference == 1) & (own.places != place)][::-1]
        liked = liked[catalogue.is_visible(liked, own.query.request.user)]
        features = [number for number in self._features(place) if not self._is_broad(number)]
        weights = np.zeros(len(self.weights))
        weights[features] = self.weights[features] ** 2
        alike = rows_times(kinds.matrix, kinds.profile[liked], weights) / self._lengths[kinds.profile[liked]]
        if not alike.any() or self.of(np.array([place]))[0] <= 0:
            return None
        other = int(liked[alike.round(DECIMALS).argmax()])
        shared = set(features).intersection(self._features(other))
        (category, noun), named = self._rarest(catalogue, shared), naming(catalogue, other)
        values = named | {"category": category[:100]}
        return Reason(kind="cluster", text=f"{noun[:100]}, like {named['name']}", values=values)

    def _features(self, place: int) -> list[int]:
        return row(self.kinds.matrix, self.kinds.profile[place])[0].tolist()

    def _is_broad(self, feature: int) -> bool:
        return feature < len(self.kinds.kinds) and self.kinds.kinds[feature].name in BROAD

    def _rarest(self, catalogue: Catalogue, features: set[int]) -> tuple[str, str]:
        """The name and the noun of the rarest kind, and of equals the narrowest; or else of the rarest category."""
        if kinds := {number: self.kinds.kinds[number] for number in sorted(features) if number < len(self.kinds.kinds)}:
            kind = kinds[max(kinds, key=lambda number: (self.weights[number], len(kinds[number].line)))]
            return kind.name, kind.noun
        keys = list(self.kinds.features)
        category = catalogue.categories.spelling(max((self.weights[number], keys[number]) for number in features)[1])
        return category, category
