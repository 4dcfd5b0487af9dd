"""The interface of a proposer, and the rules by which its scores become a ballot."""

import importlib.util
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ontology.content import Refusal
from ontology.errors import WaymootError
from ontology.negotiation import Ballot, Call, Explanation, Prediction
from ontology.recommendation import Reason, Request, Situation
from ontology.society import Learned
from waymoot.arrays import Floats, Indices, Mask, best
from waymoot.evidence import Evidence
from waymoot.evidence.area import Area
from waymoot.evidence.common_sense import CommonSense
from waymoot.evidence.dislikes import Dislikes
from waymoot.evidence.eligibility import ALL, Choices
from waymoot.evidence.leanings import Leanings
from waymoot.evidence.lifts import ContextLifts
from waymoot.evidence.own_places import OwnPlaces
from waymoot.evidence.privacy import PrivacyRule, shared_friends
from waymoot.settings import Settings
from waymoot.tuning.replay import Replay

Model = dict[str, NDArray[Any]]
"""What a proposer has learned, as plain arrays of numbers or text.

Indices shift as data comes and goes, so keep places by id. Never keep a user's id.
"""


class Abstain(Exception):
    """Raised by `rank` to cast no ballot. Its text tells the asker why."""


@dataclass(frozen=True)
class Query:
    """One request, with all that a proposer may read to answer it."""

    evidence: Evidence
    request: Request
    situation: Situation = field(default_factory=Situation)
    model: Model = field(default_factory=dict)

    @classmethod
    def for_call(cls, call: Call, evidence: Evidence, model: Model) -> Self:
        return cls(evidence, call.request, call.situation, model)

    @cached_property
    def user(self) -> int | None:
        """The asker's row in the matrices; None for a user who is not in the store."""
        return self.evidence.user(self.request.user)

    @cached_property
    def friends(self) -> Indices:
        """The asker's friends. In a group's vote, only those whose check-ins every member may learn of."""
        return shared_friends(self.evidence, self.user, self.request.with_ or ())

    @cached_property
    def own(self) -> OwnPlaces:
        """The places that show the asker's taste."""
        return OwnPlaces(self.evidence, self.request)

    @cached_property
    def eligible(self) -> Mask:
        """For every place, whether it may be on a ballot. To ask of a few places, `choices.allow` is cheaper."""
        return self.choices.allow(ALL)

    @property
    def area(self) -> Area:
        """The places to look at: those in reach of the request's position, or else all."""
        return self.choices.area

    @cached_property
    def km(self) -> Floats:
        """Over the area: the distance from the request's position. Only for a request that has `at`."""
        return self.choices.km(self.area.chosen)

    @cached_property
    def dislikes(self) -> Dislikes:
        """What the asker, their friends and the people whom they trust disliked."""
        name = self.request.understood and self.request.understood.name
        return Dislikes(self.evidence, self.user, name.exact if name else ())

    @cached_property
    def privacy(self) -> PrivacyRule:
        """Sums support by the rule that keeps strangers' check-ins private."""
        return PrivacyRule(self.choices, self.user, self.friends)

    @cached_property
    def lifts(self) -> ContextLifts:
        """How the request's weather, mood and time change each place's chance of a visit."""
        return ContextLifts(self.evidence.places, self.request, self.situation, self.model)

    @cached_property
    def common_sense(self) -> CommonSense:
        """How each place suits the request's hour, weather and mood, by its kind and its opening hours."""
        return CommonSense(self.evidence.places, self.request, self.situation, self.model)

    @cached_property
    def leanings(self) -> Leanings:
        """The asker's stated tastes, and the kinds of place that they keep disliking."""
        return Leanings(self.evidence, self.request, self.own)

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.evidence, self.request, self.situation)


@dataclass(frozen=True)
class Scores:
    """A value for each of some places. Higher is better, and NaN is no opinion.

    The places may be eligible or not and in any order, but each comes once.
    """

    places: Indices
    values: Floats
    stars: Floats | None = None
    personal: bool = True
    """Whether the scores depend on who is asking."""

    def top(self, query: Query) -> Indices:
        """The positions of the best eligible places, as many as a ballot holds. Ties go to the smaller id."""
        allowed = np.flatnonzero(query.choices.allow(self.places) & ~np.isnan(self.values))
        order = query.evidence.places.order(self.places[allowed])
        return allowed[best(order, self.values[allowed], query.request.depth)]


class Proposer(ABC):
    """A way of ranking places. Only `rank` is required."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings.load()

    def warm(self, evidence: Evidence, model: Model) -> None:
        """Fill caches after the data or the model has changed, so that no request has to wait for that."""
        return

    def learn(self, evidence: Evidence) -> Model:
        """Build the model that `rank` gets as `query.model`. It runs in a child process at each tuning."""
        return {}

    def tune(self, evidence: Evidence, replay: Replay) -> tuple[Model, list[Scores | None]]:
        """Learn a model from all the evidence, and score each of the replay's cases.

        The scores must come from a model that has not seen the cases' answers. Override it to pick settings on the
        replay.
        """
        trial = self.learn(replay.evidence) if replay.cases else {}
        scores: list[Scores | None] = []
        for case in replay.cases:
            try:
                scores.append(self.rank(Query(case.evidence, case.request, case.situation, trial)))
            except Abstain:
                scores.append(None)
        return self.learn(evidence), scores

    def fits(self, model: Model) -> bool:
        """Whether today's code can use a stored model in full. If it cannot, the society tunes again.

        `rank` gets that model until then. An empty model must fit, and so must one that `tune` has just returned.
        """
        return True

    @abstractmethod
    def rank(self, query: Query) -> Scores:
        """Score places, or raise Abstain. Before the first tuning, the model is empty."""

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        """A reason, or None, for each of its places that won."""
        return [None] * len(places)

    def remark(self, query: Query, places: Indices) -> list[Reason | None]:
        """For each of its places that won, how the situation spoke for it, or None."""
        return [None] * len(places)

    def predict(self, query: Query, places: Indices) -> Floats | None:
        """The stars that the user would give each place that won, or NaN. Only RatAg is asked."""
        return None


def cast_ballot(proposer: Proposer, query: Query) -> Ballot | Refusal:
    """The proposer's best eligible places, or why it has none."""
    try:
        scores = proposer.rank(query)
    except Abstain as why:
        return Refusal(refused=str(why))
    top = scores.top(query)
    if not len(top):
        return Refusal(refused="it has an opinion on none of the eligible places")
    ids = list(map(query.evidence.places.ids.__getitem__, scores.places[top].tolist()))
    stars = [] if scores.stars is None else zip(ids, scores.stars[top].clip(1, 5).round(4).tolist(), strict=True)
    ratings = {place: value for place, value in stars if not np.isnan(value)}
    return Ballot(places=ids, ratings=ratings, personal=scores.personal)


def give_reasons(proposer: Proposer, query: Query, ids: list[str]) -> Explanation:
    """The proposer's reasons and remarks for those of its places that won."""
    places = query.evidence.places.find(ids)

    def by_id(reasons: list[Reason | None]) -> dict[str, Reason]:
        return {query.evidence.places.ids[place]: why for place, why in zip(places, reasons, strict=True) if why}

    return Explanation(reasons=by_id(proposer.explain(query, places)), remarks=by_id(proposer.remark(query, places)))


def give_stars(proposer: Proposer, query: Query, ids: list[str]) -> Prediction:
    places = query.evidence.places.find(ids)
    stars = proposer.predict(query, places)
    pairs = [] if stars is None else zip(places, stars.tolist(), strict=True)
    return Prediction(
        ratings={query.evidence.places.ids[place]: value for place, value in pairs if not np.isnan(value)}
    )


def tune_on_replay(proposer: Proposer, replay: Replay) -> tuple[Model, Learned]:
    """Tune a proposer. Returns its model, and its ballots on the replay, from which CorAg learns its weight."""
    model, scores = proposer.tune(replay.whole, replay)
    nothing = np.zeros(0, dtype=int)
    ballots = {
        case.key: given.places[given.top(Query(case.evidence, case.request, case.situation))] if given else nothing
        for case, given in zip(replay.cases, scores, strict=True)
    }
    named = np.unique(np.concatenate([nothing, *ballots.values()]))
    numbered = {key: np.searchsorted(named, ballot).tolist() for key, ballot in ballots.items()}
    return model, Learned(
        cases=sum(map(bool, numbered.values())), places=replay.whole.places.named(named).tolist(), ballots=numbered
    )


def load_proposer(source: str) -> type[Proposer]:
    """The class that `FILE.py:Class` names."""
    return load_class(source, Proposer)


def load_class(source: str, *bases: type) -> Any:
    """The class that `FILE.py:Class` names, which must extend one of the bases."""
    file, _, name = source.rpartition(":")
    spec = importlib.util.spec_from_file_location(f"own_{name}", Path(file).absolute())
    if not (spec and spec.loader and Path(file).is_file()):
        raise WaymootError(f"there is no Python file {file}; a class of your own is named as FILE.py:Class")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = getattr(module, name, None)
    if not (isinstance(found, type) and issubclass(found, bases)):
        expected = " or ".join(f"{base.__module__}.{base.__name__}" for base in bases)
        raise WaymootError(f"{file} has no class {name} that extends {expected}")
    return found
