"""Figures laid out for reading: a row a system, and a column a metric."""

from collections.abc import Hashable, Iterator
from itertools import compress

import pandas as pd

from waymoot.evaluation.results import Results

FORMATS = {"coverage": ".0%", "rated": ".0%", "catalogue": ".1%", "novelty": ".2f", "variety": ".3f"}
FORMATS |= {"condorcet": ".0%", "agreed": ".0%", "rounds": ".1f"}
MEANINGS = {
    "coverage": "the share of requests that got a list",
    "letdowns": "places offered that the user went on to rate 2.5 or less, for each one they liked; lower is better",
    "catalogue": "the share of all places that were offered to anyone",
    "novelty": "how little known the places are, in bits; one more means half as many visitors",
    "variety": "how unlike the categories within a list are, from 0 to 1",
    "rmse": "the error of predicted stars, as is mae; lower is better",
    "rated": "the share of held-out ratings that were predicted",
    "condorcet": "how often it elects the Condorcet winner, where there is one",
    "worst_ndcg": "nDCG by a member's own held-out places, for the worst-off member; mean_ndcg is over all members",
    "joint_ndcg": "nDCG by the places that the group went to together",
    "worst_utility": "the list's mean utility by a member's own ranking, from 0.1 to 1, for the worst-off member",
    "agreed": "the share of negotiations that ended in agreement",
}


def legend(results: Results, figures: pd.DataFrame) -> list[str]:
    """What the tables' columns mean, a line for each."""
    shown = set(results.metrics) & set(figures["metric"])
    return [
        "Lists are scored for the requests that have a liked place held out.",
        *["Cold users have up to four known places, and users with a history have more."] * any(results.cold),
        f"±: half the width of a 95% bootstrap interval of {results.metrics[0]}, over users.",
        f"p: a paired t-test of {results.metrics[0]} against {results.reference}, not corrected for the many tests.",
        *(f"{metric}: {meaning}." for metric, meaning in MEANINGS.items() if metric in shown),
    ]


def with_data(results: Results, figures: pd.DataFrame) -> pd.DataFrame:
    """In each group of users, the figures of the systems that gave a list or predicted a rating.

    The society without a voter that had no data is left out too, as it is simply the society.
    """
    keys = list(zip(figures["group"], figures["system"], strict=True))
    idle = set(keys) - set(compress(keys, figures["metric"].isin(["coverage", "rated"]) & (figures["value"] > 0)))
    idle |= {(group, results.ablations.get(system)) for group, system in idle}
    return figures.loc[[key not in idle for key in keys]]


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def readable(results: Results, figures: pd.DataFrame) -> pd.DataFrame:
    """One group of users' figures, as a table of text."""
    rows = []
    for (system, k, setting), own in figures.groupby(["system", "k", "setting"], sort=False, dropna=False):
        by_metric = own.set_index("metric")
        cells = {"system": system, "k": str(k), results.setting: "" if pd.isna(setting) else str(setting)}
        for metric in (metric for metric in results.metrics if metric in by_metric.index):
            value, low, high, p = by_metric.loc[[metric], ["value", "low", "high", "p"]].to_numpy(dtype=float)[0]
            cells[metric] = format(value, FORMATS.get(metric, ".4f"))
            if metric == results.metrics[0]:
                cells |= {"±": f"{(high - low) / 2:.4f}", "p": p_value(p)}
        rows.append(cells)
    table = pd.DataFrame(rows).fillna("")
    order = ["system", "k", results.setting, results.metrics[0], "±", "p", *results.metrics[1:]]
    return table[[column for column in order if column and column in table]]


def in_strips(table: pd.DataFrame, results: Results, width: int) -> Iterator[pd.DataFrame]:
    """The table cut into strips of columns that fit a width. Each names its rows, and leaves out empty ones."""
    names = [column for column in table if column in ("system", "k", results.setting)]
    widths = {column: 2 + max(map(len, [str(column), *table[column]])) for column in table}
    strips: list[list[Hashable]] = [[]]
    for column in (column for column in table if column not in names):
        if strips[-1] and sum(widths[other] for other in (*names, *strips[-1], column)) > width:
            strips.append([])
        strips[-1].append(column)
    return (table.loc[(table[strip] != "").any(axis=1), names + strip] for strip in strips)
