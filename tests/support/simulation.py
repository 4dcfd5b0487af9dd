"""An invented town whose people never rate or check in. They only open, save and dismiss what they are offered."""

from datetime import datetime, timedelta

import numpy as np

from tests.support.data import answer_of, evidence, society_of
from waymoot.demo.town import Size, Town

DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Simulation:
    """A person's liking is a place's quality, their taste for its kind, and some noise. They like their best tenth."""

    def __init__(self, users=60, places=240, seed=0):
        self.random = np.random.default_rng(seed)
        self.town = town = Town(Size(users, places), self.random)
        self.places = town.places().to_dict("records")
        self.liking = town.quality + town.taste[:, town.kind] + self.random.normal(0, 0.4, (users, places))
        self.number = {id_: number for number, id_ in enumerate(town.place_ids)}
        self.feedback = {}

    def society(self, tuned):
        rows = [(*key, time) for key, time in self.feedback.items()]
        return society_of(evidence(self.places, feedback=rows), tuned)

    def run(self, days):
        """Each day a quarter of the people ask, and look at a place less often the lower it stands."""
        for day in range(days):
            society, time = self.society(tuned=False), datetime(2026, 3, 1) + timedelta(days=day)
            for user in np.flatnonzero(self.random.random(len(self.liking)) < 0.25):
                for place, chance in zip(self._offered(society, user), DISCOUNTS, strict=True):
                    if self.random.random() < chance and (kind := self._reaction(user, place)):
                        self.feedback.setdefault((self.town.user_ids[user], place, kind), time)

    def ndcg(self, society):
        """Among the places that each person has not acted on, so that offering a saved one again earns nothing."""
        gains = []
        for user, liking in enumerate(self.liking):
            known = {place for who, place, _ in self.feedback if who == self.town.user_ids[user]}
            liked = set(self.town.place_ids[liking >= np.quantile(liking, 0.9)]) - known
            hits = [place in liked for place in self._offered(society, user, exclude=sorted(known))]
            gains.append(DISCOUNTS @ hits / DISCOUNTS[: max(len(liked), 1)].sum())
        return np.mean(gains)

    def _offered(self, society, user, **fields):
        return [place.id for place in answer_of(society, self.town.user_ids[user], **fields).places]

    def _reaction(self, user, place):
        appeal = self.liking[user, self.number[place]] + self.random.normal(0, 0.5)
        return "save" if appeal > 1.3 else "open" if appeal > 0.5 else "dismiss" if appeal < -0.7 else None
