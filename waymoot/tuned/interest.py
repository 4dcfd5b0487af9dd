"""Signals from other people's feedback. All of it is private, also among friends, so it counts only in crowds."""

import numpy as np

from waymoot.arrays import Floats, Indices, at_or_zero, best
from waymoot.evidence import Evidence
from waymoot.evidence.feedback import SAVED
from waymoot.evidence.own_places import PROFILE
from waymoot.evidence.privacy import CROWD_AND_ASKER, may_link, trimmed_sums
from waymoot.proposer import Query
from waymoot.tuned.neighbours import NEIGHBOURS

INTEREST = {"saves": 0.3, "welcome": 1.5}
PRIOR_PEOPLE = 4


def interest(evidence: Evidence, places: Indices) -> dict[str, Floats]:
    """The signals in INTEREST, if there is feedback."""
    return {name: at_or_zero(values, places) for name, values in evidence.statistic(_interest).items()}


def _interest(evidence: Evidence) -> dict[str, Floats]:
    """`saves` is the log of their number, and `welcome` how far the mean interest is above the usual, shrunk."""
    feedback, count = evidence.feedback, len(evidence.places)
    if not len(feedback.place):
        return {}
    people = np.bincount(feedback.place, minlength=count)
    saves = np.bincount(feedback.place, feedback.interest == SAVED, count)
    above = np.bincount(feedback.place, feedback.interest - feedback.interest.mean(), count)
    return {
        "saves": np.log1p(saves) * (saves >= CROWD_AND_ASKER),
        "welcome": above / (people + PRIOR_PEOPLE) * (people >= CROWD_AND_ASKER),
    }


def shared_interest(query: Query) -> Floats:
    """Over the area: user kNN on feedback, by the cosine^2 between the asker's interest and each other person's."""
    feedback, area, own = query.evidence.feedback, query.area, query.own
    mine = feedback.of(None if len(own.examples) else query.user)
    places = np.append(feedback.place[mine][-PROFILE:], own.examples)
    interests = np.append(feedback.interest[mine][-PROFILE:], np.ones(len(own.examples)))
    entries, which = feedback.at_places(places)
    others = feedback.user[entries] != query.user
    entries, which = entries[others], which[others]
    links = may_link(which, np.zeros(len(which), dtype=bool))
    overlap = np.bincount(feedback.user[entries[links]], (feedback.interest[entries] * interests[which])[links])
    (users,) = (overlap > 0).nonzero()
    closeness = overlap[users] ** 2 / feedback.sizes[users]
    near = best(query.evidence.user_numbering.order(users), closeness, NEIGHBOURS)
    entries, which = feedback.of_users(users[near])
    amounts = closeness[near][which] * feedback.interest[entries].clip(0)
    return trimmed_sums(area.slots(feedback.place[entries]), amounts, len(area) + 1)[:-1]
