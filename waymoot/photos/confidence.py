"""Choosing the confidence above which a model's guess is used, and counting how often it is right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from waymoot.arrays import Floats, Mask

LOWEST_THRESHOLD = 0.9
"""A lower limit, because a small validation set may hold no mistake to set the threshold by."""
WANTED_ACCURACY = 0.98


@dataclass(frozen=True)
class Score:
    photos: int
    right: int
    confident: int
    confident_and_right: int

    @classmethod
    def of(cls, right: Mask, confidences: Floats, threshold: float | None) -> Self:
        confident = confidences >= (threshold or np.inf)
        return cls(len(right), int(right.sum()), int(confident.sum()), int((right & confident).sum()))


def choose_threshold(right: Mask, confidences: Floats) -> float | None:
    """The lowest threshold at which the validation photos that pass reach WANTED_ACCURACY. None if none does."""
    for threshold in (LOWEST_THRESHOLD, *np.unique(confidences[confidences > LOWEST_THRESHOLD]).tolist()):
        score = Score.of(right, confidences, threshold)
        if score.confident_and_right >= WANTED_ACCURACY * score.confident > 0:
            return threshold
    return None
