"""What an experiment measured, trial by trial, and the table of figures made from it."""

from dataclasses import asdict, dataclass, field

import pandas as pd

from waymoot.evaluation.metrics import Fractions, summarise

ALL, COLD = "all users", "cold users"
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
    users: list[str] = field(default_factory=list)
    cold: list[bool] = field(default_factory=list)
    trials: dict[Variant, list[Fractions]] = field(default_factory=dict)

    def add(self, user: str, cold: bool, measured: dict[Variant, Fractions]) -> None:
        """Record one trial, with what it measured of every variant."""
        self.users.append(user)
        self.cold.append(cold)
        for variant, parts in measured.items():
            self.trials.setdefault(variant, []).append(parts)

    def figures(self) -> pd.DataFrame:
        """A row for each group of users, variant and metric."""
        groups = {ALL: range(len(self.users)), COLD: [trial for trial, cold in enumerate(self.cold) if cold]}
        rows = []
        for group, chosen in groups.items():
            if not chosen or (group == COLD and all(self.cold)):
                continue
            users = [self.users[trial] for trial in chosen]
            parts = {variant: [trials[trial] for trial in chosen] for variant, trials in self.trials.items()}
            for variant in parts:
                alike = (Variant(self.reference, variant.k, setting) for setting in (variant.setting, None))
                reference = next((parts[other] for other in alike if other in parts), None)
                figures = summarise(parts[variant], users, reference)
                rows += [{"group": group} | asdict(variant) | asdict(figure) for figure in figures]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"setting": "Int64", "p": float})
