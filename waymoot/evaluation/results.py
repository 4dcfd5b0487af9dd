"""What an experiment measured, trial by trial, and the table of figures made from it."""

from dataclasses import asdict, dataclass, field

import pandas as pd

from waymoot.evaluation.metrics import Parts, summarise

ALL, COLD = "all users", "cold users"
COLUMNS = ["group", "system", "k", "setting", "metric", "value", "low", "high", "p", "trials"]


@dataclass(frozen=True)
class Entry:
    """A recommender as it was run. `setting` is what the experiment varies, if anything."""

    system: str
    k: int
    setting: int | None = None


@dataclass
class Results:
    title: str
    method: str
    """How it was measured, in a sentence or two."""
    reference: str
    """The system that every other is tested against."""
    metrics: tuple[str, ...]
    """Those worth a column in a table for reading."""
    setting: str = ""
    users: list[str] = field(default_factory=list)
    cold: list[bool] = field(default_factory=list)
    trials: dict[Entry, list[Parts]] = field(default_factory=dict)

    def add(self, user: str, cold: bool, measured: dict[Entry, Parts]) -> None:
        """One trial, with every entry's share."""
        self.users.append(user)
        self.cold.append(cold)
        for entry, parts in measured.items():
            self.trials.setdefault(entry, []).append(parts)

    def figures(self) -> pd.DataFrame:
        """A row for each group of users, entry and metric."""
        groups = {ALL: range(len(self.users)), COLD: [trial for trial, cold in enumerate(self.cold) if cold]}
        rows = []
        for group, chosen in groups.items():
            if not chosen or (group == COLD and all(self.cold)):
                continue
            users = [self.users[trial] for trial in chosen]
            parts = {entry: [trials[trial] for trial in chosen] for entry, trials in self.trials.items()}
            for entry in parts:
                alike = (Entry(self.reference, entry.k, setting) for setting in (entry.setting, None))
                reference = next((parts[other] for other in alike if other in parts), None)
                figures = summarise(parts[entry], users, reference)
                rows += [{"group": group} | asdict(entry) | asdict(figure) for figure in figures]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"setting": "Int64", "p": float})
