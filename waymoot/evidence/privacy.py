"""The rule that keeps check-ins private, for every signal that links the asker's places or position to other places.

Strangers' check-ins support a place only where three people agree, and the two who count most are left out, so that no
one of them decides. A link is one person's visit to both a starting place and another. It is private if either end is a
stranger's check-in, and then each end needs three people. Ratings are open, which means that the asker may learn of
them, and so are the rows of the asker and their friends. Plain counts over everyone, such as popularity, link nothing
and are outside the rule.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence
from waymoot.evidence.eligibility import Choices
from waymoot.evidence.history import History

CROWD = 3
"""How many strangers must agree before their check-ins count."""
CROWD_AND_ASKER = CROWD + 1
"""What is worked out once for all askers needs one person more, who may be the asker."""
EPSILON = 1e-12


class PrivacyRule:
    """The rule, as it applies to one request."""

    def __init__(self, choices: Choices, user: int | None, friends: Indices) -> None:
        evidence, self.choices = choices.evidence, choices
        self.history = evidence.history
        self.is_asker_or_friend = np.zeros(len(evidence.user_ids), dtype=bool)
        if user is not None:
            self.is_asker_or_friend[friends] = self.is_asker_or_friend[user] = True

    def is_own_or_friends(self, entries: Indices) -> Mask:
        """Which of the history's entries are the asker's or a friend's."""
        return self.is_asker_or_friend[self.history.user[entries]]

    def is_open(self, entries: Indices) -> Mask:
        """Which entries the asker may learn of."""
        return self.history.rated[entries] | self.is_own_or_friends(entries)

    def support(self, entries: Indices, amounts: Floats, by_open_links: Floats) -> Floats:
        """Over the area: the sum of the amounts at each place's entries, its private part trimmed by the rule.

        Give each entry once. `by_open_links` is what each amount would be if its person were linked to the asker by
        open entries alone.
        """
        area = self.choices.area
        slots, openly = area.slots(self.history.place[entries]), by_open_links * self.is_open(entries)
        (private,) = (amounts != openly).nonzero()
        sums = trimmed_sums(slots[private], amounts[private] - openly[private], len(area) + 1)
        sums += np.bincount(slots, openly, len(area) + 1)
        return sums[:-1]

    def support_of_repeats(self, entries: Indices, amounts: Floats, link_is_open: Mask) -> Floats:
        """`support`, where several links may lead to one entry. Its person still counts as one."""
        entries, which = np.unique(entries, return_inverse=True)
        sums = (np.bincount(which, part, len(entries)).astype(float) for part in (amounts, amounts * link_is_open))
        return self.support(entries, *sums)


def shared_friends(evidence: Evidence, user: int | None, others: Iterable[str]) -> Indices:
    """The user's friends who are among the others, or friends of them all. Any other is a stranger to one of them."""
    friends = evidence.friendships.row(user)[0]
    if not (members := [evidence.user(other) for other in others]):
        return friends
    of_all = np.all([np.isin(friends, evidence.friendships.row(member)[0]) for member in members], axis=0)
    return friends[of_all | np.isin(friends, [member for member in members if member is not None])]


def may_link(start: Indices, is_open: Mask, is_first: Mask | bool = True) -> Mask:
    """Which visits to the starting places may begin a link: open ones, and private ones at a place with three people.

    Otherwise people from the asker's other places could make up the three for a lone stranger. `start` numbers each
    visit's place, and `is_first` marks one visit of each person there.
    """
    return is_open | (np.bincount(start, ~is_open & is_first)[start] >= CROWD)


def trimmed_sums(groups: Indices, amounts: Floats, count: int) -> Floats:
    """Each group's sum less its two largest amounts, or 0 unless three are positive. An amount is one person's."""
    (kept,) = (np.bincount(groups[amounts > EPSILON], minlength=count)[groups] >= CROWD).nonzero()
    if not len(kept):
        return np.zeros(count)
    groups, amounts = groups[kept], amounts[kept]
    for _ in range(CROWD - 1):
        amounts[_largest(groups, amounts, count)] = 0
    return np.bincount(groups, amounts, count).astype(float, copy=False)


def _largest(groups: Indices, amounts: Floats, count: int) -> Indices:
    """The position of one largest amount in each group that has any."""
    most, position = np.zeros(count), np.zeros(count, dtype=int)
    np.maximum.at(most, groups, amounts)
    (tops,) = (amounts == most[groups]).nonzero()
    position[groups[tops]] = tops
    return position[groups[tops]]


def co_occurrences(history: History, places: Indices, liked: bool) -> Floats:
    """Places by places: how many people have been to the one, and have been to (or `liked`) the other.

    It is for models, which serve all askers. People who did not rate both count only where there are four, and then
    less two. The diagonal is a plain count.
    """
    been = np.ones(len(history.user))

    def count(included: Mask | bool) -> Floats:
        first, second = (
            _columns(history, values * included, places) for values in (been, history.preference if liked else been)
        )
        return (first.T @ second).toarray()

    everyone, raters = count(True), count(history.rated)
    private = everyone - raters
    allowed = raters + (private - CROWD + 1) * (private >= CROWD_AND_ASKER)
    np.fill_diagonal(allowed, everyone.diagonal())
    return allowed


def _columns(history: History, values: Floats, places: Indices) -> csr_array:
    matrix = history.matrix(values)[:, places]
    matrix.eliminate_zeros()
    return matrix


def headcount(raters: Any, checked_in: Any) -> Any:
    """How many strangers a reason may count: the raters, plus those who only checked in if there are three."""
    return raters + checked_in * (checked_in >= CROWD)
