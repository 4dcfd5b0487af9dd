"""An evaluation as one HTML file, with its plots inside it."""

import io
from html import escape

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from waymoot.evaluation.results import Results
from waymoot.evaluation.summary import Summary
from waymoot.evaluation.tables import in_strips, readable

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; font-size: 1.15rem }
svg { max-width: 100%; height: auto }
div { overflow-x: auto; margin-bottom: 1.5rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: .25rem .7rem; text-align: right; border-bottom: 1px solid #dde2e8; white-space: nowrap }
th:first-child, td:first-child { text-align: left }
.conclusion { background: #eef5fd; border-left: 4px solid #0b6bcb; padding: .6rem 1rem .6rem 2rem }
.conclusion li { margin: .3rem 0 }
.legend { color: #566070; font-size: 14px }
"""
TABLE_CHARACTERS = 122
ACCENT, PLAIN = "#0b6bcb", "#9aa7b6"


def html_report(results: Results, summary: Summary) -> str:
    sections = [
        f"<h1>{escape(results.title)}</h1><p>{escape(summary.size)}</p>",
        f'<ul class="conclusion">{_items(summary.conclusion)}</ul>',
        f"<p>{escape(summary.method)}</p>",
    ]
    for number, (heading, rows) in enumerate(summary.groups.items()):
        sections.append(f"<h2>{escape(heading)}</h2>")
        if number == 0 or not results.setting:
            sections += [_svg(plot) for plot in _plots(results, rows)]
        strips = in_strips(readable(results, rows), results, TABLE_CHARACTERS)
        sections += [f"<div>{strip.to_html(index=False, border=0)}</div>" for strip in strips]
    sections.append(f'<h2>How to read the tables</h2><ul class="legend">{_items(summary.legend)}</ul>')
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    head += f"<title>{escape(results.title)}</title>"
    return f'<!doctype html>\n<html lang="en">{head}<style>{STYLE}</style>\n' + "\n".join(sections) + "\n</html>\n"


def _items(lines: list[str]) -> str:
    return "".join(f"<li>{escape(line)}</li>" for line in lines)


def _plots(results: Results, rows: pd.DataFrame) -> list[Figure]:
    plain, varied = rows[rows["setting"].isna()], rows[rows["setting"].notna()]
    bars = [
        _bars(plain[plain["metric"] == metric], results.reference)
        for metric in (results.metrics[0], "rmse")
        if (plain["metric"] == metric).any()
    ]
    shown = results.metrics[: 3 if plain.empty else 1]
    return bars + [
        _lines(varied[varied["metric"] == metric], results.setting)
        for metric in shown
        if (varied["metric"] == metric).any()
    ]


def _bars(rows: pd.DataFrame, reference: str) -> Figure:
    figure = Figure((8.5, 0.9 + 0.26 * len(rows)), layout="constrained")
    axes = figure.subplots()
    errors = (rows["value"] - rows["low"]).clip(lower=0), (rows["high"] - rows["value"]).clip(lower=0)
    colours = [ACCENT if system == reference else PLAIN for system in rows["system"]]
    axes.barh(rows["system"], rows["value"], xerr=errors, color=colours, error_kw={"linewidth": 1})
    axes.set(xlabel=f"{rows['metric'].iloc[0]}, with its 95% interval", ylim=(len(rows) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _lines(rows: pd.DataFrame, setting: str) -> Figure:
    lengths = rows["k"].unique()
    figure = Figure((4.5 + 2 * len(lengths), 3), layout="constrained")
    panels = figure.subplots(1, len(lengths), sharey=True, squeeze=False)[0]
    for axes, k in zip(panels, lengths, strict=True):
        for system, line in rows[rows["k"] == k].groupby("system", sort=False):
            settings = line["setting"].astype(int)
            axes.plot(settings, line["value"], marker=".", label=system)
            axes.fill_between(settings, line["low"], line["high"], alpha=0.12)
        axes.set(title=f"k = {k}", xlabel=setting)
        axes.locator_params(axis="x", integer=True)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set(ylabel=rows["metric"].iloc[0])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "waymoot"}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
