"""What an experiment measured, trial by trial, and the tables of figures made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from waymoot.evaluation.metrics import Figure, Fractions, by_user, catalogue, summarise

ALL, HISTORY, COLD = "all users", "users with a history", "cold users"
COLUMNS = ["group", "system", "k", "setting", "metric", "value", "low", "high", "p", "trials"]


@dataclass(frozen=True)
class Variant:
    """A recommender as it was run. `setting` is what the experiment varies, if anything."""

    system: str
    k: int
    setting: int | None = None


@dataclass
class Results:
    title: str
    description: str
    """How it was measured, in a sentence or two."""
    reference: str
    """The system that every other is tested against."""
    metrics: tuple[str, ...]
    """Those worth a column in a table for reading."""
    setting: str = ""
    baselines: Sequence[str] = ()
    """The systems that owe nothing to the reference."""
    voters: Sequence[str] = ()
    """The systems that are one of the reference's voters, alone."""
    ablations: Mapping[str, str] = field(default_factory=dict)
    """For each of `voters`, the system that is the reference without it."""
    contrasts: Sequence[str] = ()
    """The systems that were asked for by name, to be compared with the reference."""
    headlines: int = 1
    """How many of the first metrics the conclusion speaks of."""
    on_offer: set[str] = field(default_factory=set)
    """The catalogue: the places that a list could hold."""
    users: list[str] = field(default_factory=list)
    cold: list[bool] = field(default_factory=list)
    trials: dict[Variant, list[Fractions]] = field(default_factory=dict)
    lists: dict[Variant, list[Sequence[str]]] = field(default_factory=dict)

    def add(
        self,
        user: str,
        cold: bool,
        measured: Mapping[Variant, Fractions],
        lists: Mapping[Variant, Sequence[str]] | None = None,
    ) -> None:
        """Record one trial, with what it measured of every variant. Their lists give the coverage of the catalogue."""
        self.users.append(user)
        self.cold.append(cold)
        for variant, parts in measured.items():
            self.trials.setdefault(variant, []).append(parts)
        for variant, places in (lists or {}).items():
            self.lists.setdefault(variant, []).append(places)

    def figures(self) -> pd.DataFrame:
        """A row for each group of users, variant and metric. Users are divided only if there are some of each kind."""
        groups = {ALL: np.arange(len(self.users))}
        if len(set(self.cold)) > 1:
            groups |= {HISTORY: np.flatnonzero(np.logical_not(self.cold)), COLD: np.flatnonzero(self.cold)}
        rows = [
            {"group": group} | asdict(variant) | asdict(figure)
            for group, chosen in groups.items()
            for variant in self.trials
            for figure in self._summary(variant, chosen.tolist())
        ]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"setting": "Int64", "p": float})

    def per_user(self) -> pd.DataFrame:
        """A row for each user and variant, with a column for each metric. A user's requests are pooled."""
        asked = pd.DataFrame({"user": self.users, "cold": self.cold}).groupby("user")["cold"]
        about = asked.agg(cold="any", requests="size")
        tables = [
            pd.DataFrame(asdict(variant), about.index).join(about).assign(**by_user(trials, self.users))
            for variant, trials in self.trials.items()
        ]
        return pd.concat(tables).sort_index(kind="stable").astype({"setting": "Int64"}).reset_index()

    def _summary(self, variant: Variant, chosen: list[int]) -> list[Figure]:
        alike = (Variant(self.reference, variant.k, setting) for setting in (variant.setting, None))
        reference = next(([self.trials[other][n] for n in chosen] for other in alike if other in self.trials), None)
        figures = summarise([self.trials[variant][n] for n in chosen], [self.users[n] for n in chosen], reference)
        if variant in self.lists:
            figures += catalogue([self.lists[variant][n] for n in chosen], self.on_offer)
        return figures
