"""An evaluation as it is shown to a reader, in the terminal and in the report alike."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from waymoot.evaluation.conclusion import conclusion, size
from waymoot.evaluation.results import Results
from waymoot.evaluation.tables import legend, with_data
from waymoot.evidence import Evidence


@dataclass(frozen=True)
class Summary:
    size: str
    conclusion: list[str]
    method: str
    groups: dict[str, pd.DataFrame]
    """By its heading, the figures of each group of users, for the systems that had data. All users come first."""
    legend: list[str]

    @classmethod
    def of(cls, results: Results, figures: pd.DataFrame, whole: Evidence) -> Self:
        shown = with_data(results, figures)
        named = {*shown["system"], *results.ablations.values()}
        idle = [system for system in figures["system"].unique() if system not in named]
        groups = {}
        for group, rows in shown.groupby("group", sort=False):
            scored = rows.loc[rows["metric"] == results.metrics[0], "trials"].to_numpy().max(initial=0)
            groups[f"{str(group).capitalize()}: {scored:,} list{'s' * int(scored != 1)} scored"] = rows
        method = results.description + (f" Left out, as they had no data: {', '.join(idle)}." if idle else "")
        return cls(size(whole), conclusion(results, figures), method, groups, legend(results, shown))
