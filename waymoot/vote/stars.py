"""The stars that an asker is expected to give places: RatAg's prediction or, without one, the baseline's."""

import numpy as np

from ontology.content import Content
from ontology.negotiation import Prediction
from waymoot.evidence.biases import baseline_stars
from waymoot.proposer import Query


class ExpectedStars:
    def __init__(self, query: Query, may_ask: bool) -> None:
        self.query = query
        self.may_ask = may_ask
        """Whether RatAg can be asked. After one question without an answer it is not."""
        self._heard: dict[str, float | None] = {}

    def unheard(self, places: list[str]) -> list[str]:
        return [place for place in places if place not in self._heard]

    def hear(self, places: list[str], reply: Content | None) -> None:
        if isinstance(reply, Prediction):
            self._heard |= {place: reply.ratings.get(place) for place in places}
        else:
            self.may_ask = False

    def of(self, places: list[str]) -> dict[str, float]:
        """To three decimals. A place is left out where nothing supports a prediction."""
        evidence, rest = self.query.evidence, self.unheard(places)
        baseline = baseline_stars(evidence, self.query.user, evidence.places.find(rest)).tolist() if rest else []
        known = self._heard | {place: each for place, each in zip(rest, baseline, strict=True) if not np.isnan(each)}
        return {place: round(stars, 3) for place in places if (stars := known.get(place))}
