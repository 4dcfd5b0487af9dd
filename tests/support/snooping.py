"""Victims with random check-ins, planted among other data, and snoops who try to find those places."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from ontology.recommendation import Request
from waymoot.evaluation.offline import OfflineRequest
from waymoot.evidence import Evidence
from waymoot.skills import SKILLS

PLANTED = 4


@dataclass
class Victim:
    snoop: str
    bait: list[str]
    """Where the snoop checks in."""
    secrets: list[str]


def plant(tables, count, random):
    """Half of the victims have a place of their own, and half are known for three. Gives the tables and the victims.

    Each snoop has been to none, five or twenty popular places before.
    """
    places, victims, rows, lairs = tables["places"], [], [], []
    popular = tables["checkins"]["place"].value_counts().index[:200]
    for number in range(count):
        chosen = random.choice(places["id"].to_numpy(), 3 + PLANTED, replace=False).tolist()
        bait = chosen[:3] if number % 2 else [f"lair {number}"]
        lairs += [places[places["id"] == chosen[0]].assign(id=bait[0], categories=None)] * (len(bait) == 1)
        victims.append(Victim(f"snoop {number}", bait, chosen[3:]))
        earlier = random.choice(popular.difference(chosen), (0, 5, 20)[number % 3], replace=False)
        rows += _outing(victims[-1].snoop, earlier, random)
        rows += _outing(f"victim {number}", bait + chosen[3:], random)
    return _with_checkins(tables | {"places": pd.concat([places, *lairs], ignore_index=True)}, rows), victims


def take_bait(tables, victims, random):
    return _with_checkins(tables, [row for victim in victims for row in _outing(victim.snoop, victim.bait, random)])


def as_feedback(tables, kind):
    """With the victims' and snoops' check-ins turned into feedback, and each victim as their snoop's friend."""
    checkins = tables["checkins"]
    planted = checkins["user"].str.match("victim |snoop ")
    feedback = checkins.loc[planted, ["user", "place", "time", "seq"]].assign(conversation=None)
    feedback["kind"] = np.where(feedback["user"].str.match("victim "), kind, "save")
    victims = feedback["user"][feedback["user"].str.match("victim ")].unique()
    ties = pd.DataFrame(
        {"user": victims, "friend": [name.replace("victim", "snoop") for name in victims], "pending": False}
    )
    friends = pd.concat([tables["friends"], ties], ignore_index=True)
    return tables | {
        "checkins": checkins[~planted],
        "feedback": feedback,
        "friends": friends.assign(seq=range(len(friends))),
    }


def share_found(society, before, after, victims):
    """By where the snoop looked, the share of the planted places that were among ten guesses.

    The snoop reads the top ten of the vote and of each voter, and the ten that rose most by their check-ins. They do it
    all again standing at the bait, and by naming the bait in `like`.
    """
    found, before, after = Counter(), Evidence.of(before), Evidence.of(after)
    for victim in victims:
        bait = after.places.index[victim.bait[-1]]
        here = {"at": (after.places.lat[bait], after.places.lon[bait]), "open_now": False}
        stranger = _orders(society, before, victim.snoop)
        for where, fields in {"": {}, ", on the spot": here, ", by like": {"like": victim.bait}}.items():
            for voter, order in _orders(society, after, victim.snoop, **fields).items():
                was = {place: rank for rank, place in enumerate(stranger[voter])}
                risen = sorted(order, key=lambda place: order.index(place) - was.get(place, 100))
                for how, guesses in {"top ten": order, "two orders": risen}.items():
                    found[f"{voter}, {how}{where}"] += len(set(guesses[:10]) & set(victim.secrets))
    return {way: count / (PLANTED * len(victims)) for way, count in found.items()}


def _orders(society, known, user, **fields):
    society.evidence = known
    election = OfflineRequest(society, Request(user=user, k=100, method="tuned", **fields)).election(SKILLS)
    return {voter: election.lists.get(voter, []) for voter in SKILLS} | {"vote": [w.place for w in election.winners]}


def _outing(user, places, random):
    start, mood = (
        datetime(2025, 1, 1) + timedelta(hours=int(random.integers(8000))),
        random.choice(["nervous", "upset"]),
    )
    return [
        {"user": user, "place": place, "time": start + timedelta(minutes=20 * step), "count": 1, "mood": str(mood)}
        for step, place in enumerate(places)
    ]


def _with_checkins(tables, rows):
    checkins = pd.concat([tables["checkins"], pd.DataFrame(rows)], ignore_index=True)
    return tables | {"checkins": checkins.assign(seq=np.arange(len(checkins)))}
