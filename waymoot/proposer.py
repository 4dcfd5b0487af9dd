"""The interface of a proposer, and the rules by which its scores become a ballot."""

import importlib.util
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontology.content import Refusal
from ontology.errors import WaymootError
from ontology.negotiation import Ballot, Explanation
from ontology.recommendation import Reason, Request, Situation
from waymoot.arrays import Floats, Indices, Mask, best
from waymoot.eligibility import eligible
from waymoot.evidence import Evidence
from waymoot.settings import Settings

Model = dict[str, NDArray[Any]]
"""Plain arrays of numbers or text. Indices shift as data comes and goes, so keep place ids, and never a user's."""


class Abstain(Exception):
    """Raised by `rank`. Its text tells the asker why there is nothing to go on."""


@dataclass(frozen=True)
class Query:
    evidence: Evidence
    request: Request
    situation: Situation = field(default_factory=Situation)
    model: Model = field(default_factory=dict)

    @cached_property
    def user(self) -> int | None:
        """The asker's row in the matrices; None for a stranger."""
        return self.evidence.user(self.request.user)

    @cached_property
    def eligible(self) -> Mask:
        return eligible(self.evidence, self.request)


@dataclass(frozen=True)
class Scores:
    """Any places, eligible or not, each once, in any order. A higher value is better; NaN is no opinion."""

    places: Indices
    values: Floats
    stars: Floats | None = None


class Proposer(ABC):
    personal = True
    """Whether its ranking rests on who is asking."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings.load()

    def learn(self, evidence: Evidence) -> Model:
        """Slow work, done in a child process when the society tunes. The result comes back as `query.model`."""
        return {}

    @abstractmethod
    def rank(self, query: Query) -> Scores:
        """Score places, or raise Abstain. Before the first tuning, the model is empty."""

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        """A reason, or None, for each of its places that won."""
        return [None] * len(places)


def cast_ballot(proposer: Proposer, query: Query) -> Ballot | Refusal:
    """Eligibility comes before the cut, so a ballot is as full as it can be. Ties go to the smaller id."""
    try:
        scores = proposer.rank(query)
    except Abstain as why:
        return Refusal(refused=str(why))
    allowed = np.flatnonzero(query.eligible[scores.places] & ~np.isnan(scores.values))
    top = allowed[best(scores.places[allowed], scores.values[allowed], query.request.k)]
    if not len(top):
        return Refusal(refused="it has an opinion on none of the eligible places")
    ids = [query.evidence.places.ids[place] for place in scores.places[top]]
    stars = [] if scores.stars is None else zip(ids, scores.stars[top].clip(1, 5).round(4).tolist(), strict=True)
    ratings = {place: value for place, value in stars if not np.isnan(value)}
    return Ballot(places=ids, ratings=ratings, personal=proposer.personal)


def give_reasons(proposer: Proposer, query: Query, ids: list[str]) -> Explanation:
    places = query.evidence.places.find(ids)
    reasons = zip(places, proposer.explain(query, places), strict=True)
    return Explanation(reasons={query.evidence.places.ids[place]: reason for place, reason in reasons if reason})


def load_proposer(source: str) -> type[Proposer]:
    """The class that `FILE.py:Class` names."""
    file, _, name = source.rpartition(":")
    spec = importlib.util.spec_from_file_location(f"proposer_{name}", Path(file).absolute())
    if not (spec and spec.loader and Path(file).is_file()):
        raise WaymootError(f"there is no Python file {file}; a proposer is named as FILE.py:Class")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = getattr(module, name, None)
    if not (isinstance(found, type) and issubclass(found, Proposer)):
        raise WaymootError(f"{file} has no class {name} that extends waymoot.proposer.Proposer")
    return found
