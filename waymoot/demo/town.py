"""Generates the town's tables. People have a home district and tastes, from which their visits and friends follow."""

from dataclasses import dataclass
from datetime import datetime
from string import ascii_lowercase

import numpy as np
import pandas as pd

from waymoot.arrays import Indices
from waymoot.demo import NEWCOMER, REGULAR
from waymoot.demo.words import EPITHETS, GIVEN_NAMES, KINDS
from waymoot.evidence.visits import clock_words
from waymoot.tables import Tables


@dataclass(frozen=True)
class Size:
    """How many rows to generate.

    There may be fewer ratings and check-ins, as a person visits at most two thirds of the places near them.
    """

    users: int = 120
    places: int = 72
    ratings: int = 2200
    checkins: int = 1100


DISTRICT = 80
"""Places per district in a large town. People choose among a few districts, so the work is linear in the size."""
CENTRE = (35.93, 0.12)
TASTE_GROUPS = 6
FRIENDS = 4
"""Friendships that each person starts."""
FIRST_DAY = np.datetime64("2025-01-01T00:00")


def generate(size: Size | None = None, seed: int = 0, effects: bool = True) -> Tables:
    """The tables of a town. Without `effects`, the time, weather and mood of a visit are unrelated to its place."""
    town = Town(size or Size(), np.random.default_rng(seed))
    friends = town.friendships()
    tables = {
        "places": town.places(),
        "ratings": town.ratings(),
        "checkins": town.checkins(),
        "friends": town.named(friends, "friend").assign(pending=False),
        "trust": town.trust(friends),
        "consents": pd.DataFrame({"user": town.user_ids, "groups": True}),
    }
    if not effects:
        tables["places"]["opening_hours"] = None
        for visits in (tables["ratings"], tables["checkins"]):
            context = visits.columns.difference(["user", "place", "rating", "count"])
            visits[context] = visits[context].sample(frac=1, random_state=town.random).set_axis(visits.index)
    return {name: table.astype(object) for name, table in tables.items()}


@dataclass
class Outings:
    user: Indices
    place: Indices


class Town:
    """The town's random people and places.

    User 0 is the regular. User 1 is the newcomer, who has friends but has been nowhere.
    """

    def __init__(self, size: Size, random: np.random.Generator) -> None:
        self.size = size
        self.random = random
        users, places = size.users, size.places
        self.districts = max(places // DISTRICT, 3)
        shares = np.array([kind.share for kind in KINDS], dtype=float)
        self.kind = random.choice(len(KINDS), places, p=shares / shares.sum())
        self.district = np.arange(places) * self.districts // places
        self.quality = random.normal(0, 0.45, places)
        self.fame = self.quality + random.normal(0, 0.6, places)
        self.home = random.integers(self.districts, size=users)
        self.group = random.integers(TASTE_GROUPS, size=users)
        self.home[1], self.group[1] = self.home[0], self.group[0]
        self.taste = random.normal(0, 0.7, (TASTE_GROUPS, len(KINDS)))[self.group] + random.normal(
            0, 0.25, (users, len(KINDS))
        )
        self.place_ids = np.array([f"p{number}" for number in range(1, places + 1)])
        self.user_ids = np.array([REGULAR, NEWCOMER, *map(_user_name, range(users - 2))])

    def places(self) -> pd.DataFrame:
        side = np.ceil(np.sqrt(self.districts))
        grid = np.column_stack(np.divmod(np.arange(self.districts), side))
        centres = CENTRE + grid * (-0.016, 0.02) + self.random.normal(0, 0.002, grid.shape)
        lat, lon = (centres[self.district] + self.random.normal(0, 0.003, (len(self.kind), 2))).round(5).T
        kinds = [KINDS[kind] for kind in self.kind]
        hours = ["24/7" if k.closes - k.opens == 24 else f"{k.days} {k.opens:02}:00-{k.closes:02}:00" for k in kinds]
        return pd.DataFrame(
            {
                "id": self.place_ids,
                "name": self._place_names(),
                "lat": lat,
                "lon": lon,
                "categories": [kind.categories for kind in kinds],
                "opening_hours": hours,
                "outdoor": [kind.outdoor for kind in kinds],
            }
        )

    def ratings(self) -> pd.DataFrame:
        outings = self._outings(self.size.ratings)
        generosity = self.random.normal(3.2, 0.3, len(self.home))[outings.user]
        liking = self.quality[outings.place] + self.taste[outings.user, self.kind[outings.place]]
        stars = generosity + liking + self.random.normal(0, 0.4, len(liking))
        visits = self._visits(outings)
        words = clock_words(pd.DatetimeIndex(visits["time"]), np.full(len(visits), CENTRE[0]))
        stated = {column: list(map(str, words[column])) for column in ("season", "daytime")}
        return visits.assign(rating=stars.round().clip(1, 5), **stated)

    def checkins(self) -> pd.DataFrame:
        return self._visits(self._outings(self.size.checkins)).assign(count=1)

    def friendships(self) -> Indices:
        """Random pairs of people who are close together when sorted by district and taste group."""
        order = np.lexsort((self.random.random(len(self.home)), self.group, self.home))
        position = np.repeat(np.arange(len(order)), FRIENDS)
        other = (position + self.random.geometric(0.2, len(position))) % len(order)
        pairs = np.sort(np.column_stack([order[position], order[other]])[position != other], axis=1)
        return np.unique(np.vstack([pairs, [0, 1]]), axis=0)

    def trust(self, friendships: Indices) -> pd.DataFrame:
        """People trust some of their friends, and most those whose taste is like their own."""
        pairs = np.vstack([friendships, friendships[:, ::-1]])
        pairs = pairs[(self.random.random(len(pairs)) < 0.5) | (pairs[:, 0] <= 1)]
        apart = np.abs(self.taste[pairs[:, 0]] - self.taste[pairs[:, 1]]).mean(axis=1)
        degree = 5.7 - 3.5 * apart + self.random.normal(0, 0.6, len(pairs))
        return self.named(pairs, "trusts").assign(degree=degree.round().clip(1, 5))

    def named(self, pairs: Indices, other: str) -> pd.DataFrame:
        return pd.DataFrame({"user": self.user_ids[pairs[:, 0]], other: self.user_ids[pairs[:, 1]]})

    def _place_names(self) -> list[str]:
        names = np.empty(len(self.kind), dtype=object)
        for number, kind in enumerate(KINDS):
            choices = tuple(
                self.random.permutation([f"{epithet} {noun}" for epithet in EPITHETS for noun in kind.nouns]).tolist()
            )
            places = np.flatnonzero(self.kind == number)
            names[places] = [_numbered(choices, n) for n in range(len(places))]
        return list(names)

    def _outings(self, total: int) -> Outings:
        """Draw each person's distinct places by fame and taste, from their own district and those near it."""
        appetite = self.random.lognormal(0, 0.5, len(self.home))
        appetite[:2] = 1.2, 0
        counts = self.random.multinomial(total, appetite / appetite.sum())
        chosen = []
        for user, count in enumerate(counts):
            first, last = np.searchsorted(self.district, self.home[user] + np.array([-2, 3]))
            near = np.arange(first, last)
            appeal = (
                self.fame[near] + self.taste[user, self.kind[near]] + 1.5 * (self.district[near] == self.home[user])
            )
            chosen.append(
                near[np.argsort(-appeal - self.random.gumbel(size=len(near)))[: min(count, len(near) * 2 // 3)]]
            )
        return Outings(np.repeat(np.arange(len(chosen)), list(map(len, chosen))), np.concatenate(chosen))

    def _visits(self, outings: Outings) -> pd.DataFrame:
        """Draw each outing's local time and context. People go outdoors in summer and in sunshine."""
        count = len(outings.place)
        kinds = pd.DataFrame(KINDS).iloc[self.kind[outings.place]]
        outdoor = kinds["outdoor"].to_numpy()
        day = np.where(outdoor, self.random.normal(195, 60, count), self.random.uniform(0, 364, count)).clip(7, 356)
        day = day.astype(int)
        weekday = (day + 2) % 7
        day += np.where(kinds["days"] == "Mo-Su", 0, np.clip(weekday, 2, 5) - weekday)
        hour = self.random.normal(kinds["peak"], 1.5).clip(*(kinds[["opens", "closes"]].to_numpy() - (0, 0.5)).T)
        times = FIRST_DAY + (day * 1440 + hour * 60).astype("timedelta64[m]")
        warmth = -np.cos(2 * np.pi * (day - 20) / 365)
        sky = self.random.random(count) + 0.25 * warmth + 0.3 * outdoor
        usual_mood = self.random.random(count) < 0.6
        return pd.DataFrame(
            {
                "user": self.user_ids[outings.user],
                "place": self.place_ids[outings.place],
                "time": pd.Series(times.astype(datetime), dtype=object),
                "weather": np.array(["rainy", "cloudy", "sunny"])[np.digitize(sky, [0.2, 0.55])],
                "mood": np.where(usual_mood, kinds["mood"], self.random.choice(["normal", "happy", "tired"], count)),
                "traffic": np.select([abs(hour - 8.5) < 1, abs(hour - 15) < 4], ["heavy", "moderate"], "light"),
                "temperature": (19 + 8 * warmth + self.random.normal(0, 2.5, count)).round(),
            }
        )


def _numbered(choices: tuple[str, ...], index: int) -> str:
    """The name at this index. Once the choices are used up, they repeat with a number."""
    repeat, position = divmod(index, len(choices))
    return f"{choices[position]} No. {repeat + 1}" if repeat else choices[position]


def _user_name(index: int) -> str:
    """The user id at this index: `dara`, later `dara.k`, and in a large town `dara.k2`."""
    repeat, position = divmod(index, len(GIVEN_NAMES))
    initial = f".{ascii_lowercase[(repeat + 7 * position) % 26]}{repeat // 26 or ''}" if repeat else ""
    return GIVEN_NAMES[position] + initial
