"""The rule that keeps check-ins private, for every signal that links the asker's places or position to other places.

Strangers' check-ins support a place only where three people agree, and the two who count most are left out, so that no
one of them decides. A link is one person's visit to both a starting place and another. It is private if either end is a
stranger's check-in, and then each end needs three people. Ratings are open, which means that the asker may learn of
them, and so are the rows of the asker and their friends. Plain counts over everyone, such as popularity, link nothing
and are outside the rule.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import History

CROWD = 3
"""How many strangers must agree before their check-ins count."""
CROWD_AND_ASKER = CROWD + 1
"""What is worked out once for all askers needs one person more, who may be the asker."""
EPSILON = 1e-12


class PrivacyRule:
    """The rule, as it applies to one asker."""

    def __init__(self, evidence: Evidence, user: int | None) -> None:
        self.history = evidence.derive(History)
        self._asker_and_friends = np.zeros(len(evidence.users), dtype=bool)
        if user is not None:
            self._asker_and_friends[row(evidence.friends, user)[0]] = self._asker_and_friends[user] = True

    def is_own_or_friends(self, entries: Indices) -> Mask:
        """Which of the history's entries are the asker's or a friend's."""
        return self._asker_and_friends[self.history.user[entries]]

    def is_open(self, entries: Indices) -> Mask:
        """Which entries the asker may learn of."""
        return self.history.rated[entries] | self.is_own_or_friends(entries)

    def may_link(self, entries: Indices, is_open: Mask) -> Mask:
        """Which entries at the starting places may begin a link: open ones, and private ones at a place with three.

        Otherwise people from the asker's other places could make up the three for a lone stranger.
        """
        strangers = np.bincount(self.history.place[np.unique(entries[~is_open])], minlength=self.history.shape[1])
        return is_open | (strangers[self.history.place[entries]] >= CROWD)

    def support(self, entries: Indices, amounts: Floats, by_open_links: Floats) -> Floats:
        """For every place, the sum of the amounts at its entries, with the private part trimmed by the rule.

        Give each entry once. `by_open_links` is what each amount would be if its person were linked to the asker by
        open entries alone.
        """
        places, count = self.history.place[entries], self.history.shape[1]
        openly = by_open_links * self.is_open(entries)
        return np.bincount(places, openly, count) + trimmed_sums(places, amounts - openly, count)

    def support_of_repeats(self, entries: Indices, amounts: Floats, link_is_open: Mask) -> Floats:
        """`support`, where several links may lead to one entry. Its person still counts as one."""
        entries, which = np.unique(entries, return_inverse=True)
        sums = (np.bincount(which, part, len(entries)).astype(float) for part in (amounts, amounts * link_is_open))
        return self.support(entries, *sums)


def trimmed_sums(groups: Indices, amounts: Floats, count: int) -> Floats:
    """Each group's sum less its two largest amounts, or 0 unless three are positive. An amount is one person's."""
    sums = np.zeros(count)
    if (positive := amounts > EPSILON).any():
        kept = (np.bincount(groups[positive], minlength=count) >= CROWD)[groups]
        groups, amounts = groups[kept], amounts[kept]
        for _ in range(CROWD - 1):
            amounts[_largest(groups, amounts, count)] = 0
        sums += np.bincount(groups, amounts, count)
    return sums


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
