"""What a list is like, whether or not it finds the held-out places: its novelty and its variety."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from waymoot.arrays import Floats
from waymoot.evaluation.metrics import Fractions
from waymoot.evidence import Evidence, row


def novelty(train: Evidence, ids: Sequence[str]) -> Fractions:
    """The mean self-information of the places, in bits:  -log2(visitors / users who have been anywhere).

    A place that nobody has been to counts as having one visitor. An empty list has no novelty.
    """
    return {"novelty": (float(train.derive(_bits)[train.places.find(ids)].mean()), 1)} if ids else {}


def variety(train: Evidence, ids: Sequence[str]) -> Fractions:
    """Intra-list diversity: over the pairs of places with categories A and B, the mean of  1 - |A & B| / sqrt(|A| |B|).

    Places without a category are left out, and a list with fewer than two others has no variety.
    """
    sets = [set(row(train.places.kinds, place)[0].tolist()) for place in train.places.find(ids)]
    apart = [1 - len(a & b) / math.sqrt(len(a) * len(b)) for a, b in combinations(filter(None, sets), 2)]
    return {"variety": (fmean(apart), 1)} if apart else {}


def _bits(train: Evidence) -> Floats:
    return np.log2(max(np.count_nonzero(train.history.sizes), 1) / np.maximum(train.visitors, 1))
