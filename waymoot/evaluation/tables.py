"""Figures laid out for reading: a row a system, and a column a metric."""

from collections.abc import Hashable, Iterator

import pandas as pd

from waymoot.evaluation.results import Results

SHARES = {"coverage", "rated"}
LEGEND = (
    "± is half the width of a 95% bootstrap interval over users, and p a paired t-test against {reference}; both are "
    "of the first metric. Lists are scored for the requests that have a relevant place held out. coverage is the share "
    "of those answered, and rated the share of held-out ratings predicted. Cold users have up to four known places."
)


def readable(results: Results, figures: pd.DataFrame) -> pd.DataFrame:
    """One group of users' figures, as a table of text."""
    rows = []
    for (system, k, setting), own in figures.groupby(["system", "k", "setting"], sort=False, dropna=False):
        by_metric = own.set_index("metric")
        cells = {"system": system, "k": str(k), results.setting: "" if pd.isna(setting) else str(setting)}
        for metric in (metric for metric in results.metrics if metric in by_metric.index):
            value, low, high, p = by_metric.loc[[metric], ["value", "low", "high", "p"]].to_numpy(dtype=float)[0]
            cells[metric] = f"{value:.0%}" if metric in SHARES else f"{value:.4f}"
            if metric == results.metrics[0]:
                cells |= {
                    "±": f"{(high - low) / 2:.4f}",
                    "p": "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}",
                }
        rows.append(cells)
    table = pd.DataFrame(rows).fillna("")
    order = ["system", "k", results.setting, results.metrics[0], "±", "p", *results.metrics[1:]]
    return table[[column for column in order if column and column in table]]


def in_strips(table: pd.DataFrame, results: Results, width: int) -> Iterator[pd.DataFrame]:
    """The table cut into strips of columns that fit a terminal. Each names its rows, and leaves out empty ones."""
    names = [column for column in table if column in ("system", "k", results.setting)]
    widths = {column: 2 + max(map(len, [str(column), *table[column]])) for column in table}
    strips: list[list[Hashable]] = [[]]
    for column in (column for column in table if column not in names):
        if strips[-1] and sum(widths[other] for other in (*names, *strips[-1], column)) > width:
            strips.append([])
        strips[-1].append(column)
    return (table.loc[(table[strip] != "").any(axis=1), names + strip] for strip in strips)
