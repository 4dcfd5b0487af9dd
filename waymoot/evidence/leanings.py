"""What the asker has made plain about places: their tastes, kinds that they keep disliking, examples and a name."""

from functools import cached_property

import numpy as np

from ontology.fields import DISLIKED
from ontology.recommendation import Request
from waymoot.arrays import Floats, Indices, Mask, among, column_counts
from waymoot.evidence import Evidence
from waymoot.evidence.feedback import DISMISSED
from waymoot.evidence.filters import passing
from waymoot.evidence.own_places import OwnPlaces
from waymoot.kinds.wishes import filter_for_taste

LEANINGS = ("stated taste", "disliked kind", "dismissed kind", "named", "like these")
LIKE, DISLIKE, NAMED, LIKE_THESE = 1.2, -5, 4, 3
FEWEST_DISLIKES, DISMISSAL = 3, 0.5


class Leanings:
    def __init__(self, evidence: Evidence, request: Request, own: OwnPlaces) -> None:
        self.evidence = evidence
        self.request = request
        self.user = evidence.user(request.user)
        self.own, self.examples = own, own.examples
        stated = evidence.tastes.stated(self.user)
        self.tastes = {category: likes for category, likes in stated.items() if not (likes and len(self.examples))}
        """Beside `like`, only the user's dislikes hold."""

    def signals(self, places: Indices) -> dict[str, Floats]:
        """Those of LEANINGS that apply, as log ratios of the chance of a visit."""
        catalogue, said, values = self.evidence.places, self.request.understood, {}
        if self.tastes:
            values["stated taste"] = np.array([*(LIKE if yes else DISLIKE for yes in self.tastes.values()), 0.0])[
                self._taste_of[places]
            ]
        if self.disliked_kinds is not None:
            values["disliked kind"] = self.disliked_kinds.take(catalogue.place_kinds.profile[places])
        if self._dismissed_kinds is not None:
            values["dismissed kind"] = self._dismissed_kinds.take(catalogue.place_kinds.profile[places])
        if len(self.examples):
            values["like these"] = self._like_these.take(catalogue.place_kinds.profile[places])
        if said and said.name:
            values["named"] = NAMED * 1.0 * among(places, catalogue.find(said.name.exact), len(catalogue))
        return values

    def said_to_like(self, places: Indices) -> Mask:
        return np.array([*self.tastes.values(), False])[self._taste_of[places]]

    def said_to_dislike(self) -> Mask:
        """For every place."""
        return ~np.array([*self.tastes.values(), True])[self._taste_of]

    def taste_for(self, place: int) -> str | None:
        """The category of the stated taste that holds for a place."""
        return [*self.tastes, None][self._taste_of[place]]

    @cached_property
    def disliked_kinds(self) -> Floats | None:
        """For each profile, the least log((others + 1) / (dislikes + 1)) over its most specific features.

        A feature counts if the user disliked three of its places, and over twice as many as they did not.
        """
        history, kinds = self.evidence.history, self.evidence.places.place_kinds
        entries = history.of(self.user)
        if (is_low := history.stars[entries] <= DISLIKED).sum() < FEWEST_DISLIKES:
            return None
        own = kinds.profile[history.place[entries]]
        bad, others = column_counts(kinds.specific, own[is_low]), column_counts(kinds.matrix, own[~is_low])
        if not (counts := (bad >= FEWEST_DISLIKES) & (bad > 2 * others)).any():
            return None
        return -(kinds.matrix * (counts * np.log((bad + 1) / (others + 1)))).max(axis=1).toarray()

    @cached_property
    def _dismissed_kinds(self) -> Floats | None:
        """For each profile, the least DISMISSAL * log((liked + 1) / (liked + dismissed + 1)) over its features.

        A dismissal counts only in the place's most specific ones.
        """
        if not len(dismissed := self.evidence.feedback.places_of(self.user, DISMISSED)):
            return None
        kinds, liked = self.evidence.places.place_kinds, self.own.places[self.own.preference == 1]
        bad, good = (
            column_counts(kinds.specific, kinds.profile[dismissed]),
            column_counts(kinds.matrix, kinds.profile[liked]),
        )
        return -DISMISSAL * (kinds.matrix * np.log1p(bad / (good + 1))).max(axis=1).toarray()

    @cached_property
    def _like_these(self) -> Floats:
        """For each profile, the share of `like`'s most specific features that it has, counted as often as they come."""
        kinds = self.evidence.places.place_kinds
        wanted = column_counts(kinds.specific, kinds.profile[self.examples])
        return LIKE_THESE * (kinds.matrix @ wanted) / max(wanted.sum(), 1)

    @cached_property
    def _taste_of(self) -> Indices:
        """For every place, the position of the stated taste that holds for it, or -1.

        The narrowest holds, so one can like sushi and dislike restaurants, or the reverse.
        """
        catalogue = self.evidence.places
        members = [passing(catalogue, filter_for_taste(category)).nonzero()[0] for category in self.tastes]
        taste_of = np.full(len(catalogue), -1, dtype=np.int8)
        for number in sorted(range(len(members)), key=lambda number: -len(members[number])):
            taste_of[members[number]] = number
        return taste_of
