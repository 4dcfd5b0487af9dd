"""Groups to evaluate on: friends who really went out together or, where there are too few, unlike users."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ontology.errors import WaymootError
from ontology.recommendation import MAX_GROUP
from waymoot.evaluation.splits import HoldOut, Trial
from waymoot.evidence import Evidence

TOGETHER = pd.Timedelta(minutes=30)
FEWEST_REAL, MOST_OUTINGS = 20, 5
SIZES, CANDIDATES = (2, 3, 4), 30


@dataclass(frozen=True)
class GroupTrial:
    members: list[Trial]
    """The first is the one who asks."""
    together: frozenset[str] = frozenset()
    """Held-out places that they went to together."""


def group_trials(hold_out: HoldOut, count: int, seed: int) -> tuple[Evidence, list[GroupTrial], str]:
    """The evidence to train on, up to `count` groups, and a description of them."""
    random, outings = np.random.default_rng(seed), _outings(hold_out.whole)
    if len(outings) < FEWEST_REAL:
        split = hold_out.split(len(hold_out.whole.user_ids), seed)
        groups = _unlike(split.train, [trial for trial in split.trials if trial.relevant], count, random)
        return split.train, groups, "groups of two to four users, each the least like the others among 30"
    chosen = [list(outings)[number] for number in random.permutation(len(outings))[:count]]
    history, held = hold_out.whole.history, hold_out.held.copy()
    for members in chosen:
        for place in outings[members]:
            held[history.entries_of(np.array(members), np.full(len(members), place))] = True
    split = replace(hold_out, held=held).split(len(hold_out.whole.user_ids), seed)
    trials = {split.train.user(trial.user): trial for trial in split.trials}
    groups = [
        GroupTrial([trials[each] for each in random.permutation(members)], frozenset(split.train.places.named(places)))
        for members in chosen
        if len(places := np.array(outings[members]))
    ]
    who = "groups of friends who checked in at one place within half an hour; their latest five such are held out too"
    return split.train, groups, who


def _outings(whole: Evidence) -> dict[tuple[int, ...], list[int]]:
    """By the users who went, their latest places. They are a check-in's user and the friends who came just after."""
    rows = whole.rows["checkins"].dropna(subset="time").sort_values(["place", "time"], kind="stable")
    user, place, time = (rows[column].to_numpy() for column in ("user", "place", "time"))
    found, taken = list[tuple[np.datetime64, tuple[int, ...], int]](), np.zeros(len(rows), dtype=bool)
    for first in range(len(rows)):
        end = first + 1
        while end < len(rows) and place[end] == place[first] and time[end] - time[first] <= TOGETHER:
            end += 1
        if end > first + 1 and not taken[first]:
            came = first + np.flatnonzero(np.isin(user[first:end], whole.friendships.row(user[first])[0]))
            taken[came] = True
            if 1 < len(members := {int(user[first]), *user[came].tolist()}) <= MAX_GROUP:
                found.append((time[first], tuple(sorted(members)), int(place[first])))
    outings: dict[tuple[int, ...], list[int]] = {}
    for _, group, at in sorted(found, reverse=True):
        outings[group] = list(dict.fromkeys([*outings.get(group, ()), at]))[:MOST_OUTINGS]
    return outings


def _unlike(train: Evidence, trials: list[Trial], count: int, random: np.random.Generator) -> list[GroupTrial]:
    """Likeness is the cosine of the places that two users liked or checked in at."""
    if len(trials) < max(SIZES):
        raise WaymootError(f"--groups needs {max(SIZES)} users or more who each have a liked place to hold out")
    liked = train.history.matrix(train.history.preference)[[train.user(trial.user) for trial in trials]]
    liked = (liked / np.sqrt((liked**2).sum(axis=1) + 1e-9)[:, None]).tocsr()
    groups = []
    for first, size in zip(range(min(count, len(trials))), np.resize(SIZES, count), strict=False):
        members = [first]
        while len(members) < size:
            candidates = [each for each in random.permutation(len(trials))[:CANDIDATES].tolist() if each not in members]
            members.append(candidates[(liked[candidates] @ liked[members].T).sum(axis=1).argmin()])
        groups.append(GroupTrial([trials[member] for member in members]))
    return groups
