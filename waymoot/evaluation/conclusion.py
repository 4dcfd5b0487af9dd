"""What the figures of an experiment show, in words."""

from collections.abc import Collection, Iterator

import pandas as pd

from waymoot.evaluation.results import ALL, COLD, HISTORY, Results
from waymoot.evaluation.tables import p_value, with_data
from waymoot.evidence import Evidence

SIGNIFICANT = 0.05
NAMES = {
    "ndcg": "nDCG",
    "msrpra_precision": "precision",
    "worst_ndcg": "the worst-off member's nDCG",
    "mean_ndcg": "the members' mean nDCG",
}


def size(whole: Evidence) -> str:
    """How much data there is, held out or not."""
    counts = {
        "user": len(whole.user_ids),
        "place": whole.offered.sum(),
        "rating": len(whole.rows["ratings"]),
        "check-in": whole.rows["checkins"]["count"].sum(),
        "feedback row": len(whole.rows["feedback"]),
        "friendship": whole.friends.nnz // 2,
        "trust link": len(whole.rows["trust"]),
    }
    return "Data: " + ", ".join(f"{n:,} {name}{'s' * int(n != 1)}" for name, n in counts.items() if n) + "."


def conclusion(results: Results, figures: pd.DataFrame) -> list[str]:
    """Who leads in the experiment's first metric, by how much, and whether that may be chance."""
    shown = with_data(results, figures)
    rows, *more = (shown[shown["metric"] == metric] for metric in results.metrics[: results.headlines])
    if results.reference not in set(rows["system"]):
        return [f"Nothing can be concluded: {results.reference} gave no list that could be scored."]
    everyone = rows[rows["group"] == ALL]
    if (everyone["system"] == results.reference).sum() > 1:
        return [_over_settings(results, everyone)]
    return [sentence for each in (rows, *more) for sentence in _sentences(results, each)]


def _sentences(results: Results, rows: pd.DataFrame) -> Iterator[str]:
    groups = {str(group): own for group, own in rows.groupby("group", sort=False)}
    everyone = groups.pop(ALL)
    ours = everyone[everyone["system"] == results.reference].iloc[0]
    leader, baseline = everyone.iloc[everyone["value"].argmax()], _best(everyone, results.baselines)
    subject = results.reference[0].upper() + results.reference[1:]
    if baseline is not None:
        yield f"{subject} {_against(ours, baseline, 'the best baseline, {},')}"
    for group, own in (groups or {COLD if all(results.cold) else HISTORY: everyone}).items():
        vote, voter = _best(own, [results.reference]), _best(own, results.voters)
        if vote is not None and voter is not None:
            yield f"For {group} (n = {vote['trials']:,}), the vote {_against(vote, voter, 'its best voter, {},')}"
    for system in results.contrasts:
        if (other := _best(everyone, [system])) is not None:
            yield f"{subject} {_against(ours, other, '“{}”')}"
    if leader["value"] > ours["value"] and leader["system"] not in (*results.baselines, *results.contrasts):
        yield f"Of all systems, “{leader['system']}” is highest. {subject} {_against(ours, leader, 'it')}"


def _best(rows: pd.DataFrame, systems: Collection[str]) -> "pd.Series | None":
    rows = rows[rows["system"].isin(systems)]
    return None if rows.empty else rows.iloc[rows["value"].argmax()]


def _against(ours: pd.Series, theirs: pd.Series, name: str) -> str:
    """The end of a sentence about the reference. `name` is how to speak of the other, with {} for its system."""
    name, metric = name.format(theirs["system"]), f"{NAMES.get(ours['metric'], ours['metric'])}@{ours['k']}"
    if ours["value"] == theirs["value"]:
        return f"is level with {name.rstrip(',')}: both have {ours['value']:.4f} in {metric}."
    ahead, p = ours["value"] > theirs["value"], theirs["p"]
    by = f" by {abs(ours['value'] / theirs['value'] - 1):.1%}" if theirs["value"] else ""
    by = by.replace(" 0.0%", " under 0.1%")
    gap = f"{name}{by} in {metric} ({ours['value']:.4f} against {theirs['value']:.4f})"
    if p < SIGNIFICANT:
        return f"{'beats' if ahead else 'loses to'} {gap}. That is significant ({_p(p)})."
    doubt = "There is too little data to test that" if pd.isna(p) else f"That may be chance ({_p(p)})"
    return f"is {'ahead of' if ahead else 'behind'} {gap}. {doubt}."


def _over_settings(results: Results, rows: pd.DataFrame) -> str:
    """For an experiment that runs the reference under many settings: how often it leads, and who else does."""
    ours, others = (
        rows[(rows["system"] == results.reference) == side]
        .sort_values("value")
        .groupby(["k", "setting"])
        .last(skipna=False)
        for side in (True, False)
    )
    lead, sure = ours["value"].sub(others["value"], fill_value=0), others["p"] < SIGNIFICANT
    return (
        f"In {NAMES.get(results.metrics[0], results.metrics[0])}, {results.reference} is ahead of all other systems "
        f"in {(lead > 0).sum()} of {len(ours)} settings, significantly in {((lead > 0) & sure).sum()}. "
        f"It is behind the best of them in {(lead < 0).sum()}, significantly in {((lead < 0) & sure).sum()}."
    )


def _p(p: float) -> str:
    return f"p < {p_value(p)[1:]}" if p_value(p).startswith("<") else f"p = {p_value(p)}"
