"""The command `evaluate`."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from interfaces.cli.file_options import As, Columns, Encoding, Scale, Timezone
from interfaces.cli.terminal import figures, lines, out, plain, print_json, progress_bar, say, table
from ontology.errors import WaymootError
from ontology.recommendation import MAX_K
from waymoot import demo as town
from waymoot.home import Home

if TYPE_CHECKING:
    from waymoot.evaluation.results import Results
    from waymoot.evaluation.splits import HoldOut, Split
    from waymoot.evaluation.summary import Summary
    from waymoot.proposer import Proposer
    from waymoot.tables import Tables

commands = typer.Typer()


class Experiment(StrEnum):
    COMPARE = "compare"
    MSRPRA = "msrpra"
    ICA_FCM = "ica-fcm"


class By(StrEnum):
    TIME = "time"
    RANDOM = "random"


class Context(StrEnum):
    GIVE = "give"
    WITHHOLD = "withhold"


@commands.command()
def evaluate(
    paths: Annotated[list[Path] | None, typer.Argument(help="Tables, or a folder of them. Default: the store.")] = None,
    experiment: Annotated[Experiment, typer.Option(help="The comparison, or a paper's own.")] = Experiment.COMPARE,
    split: Annotated[
        By | None, typer.Option(help="Hold out each user's latest fifth (the default), or any fifth.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, max=20, help="Hold out every place once, in this many folds.")
    ] = None,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own held-out ratings or check-ins.")] = None,
    newcomers: Annotated[
        bool, typer.Option("--newcomers", help="Ask as users with no history, or two places.")
    ] = False,
    new_places: Annotated[
        bool, typer.Option("--new-places", help="Leave a fifth of the places without any row, and rank just those.")
    ] = False,
    positions: Annotated[bool, typer.Option("--positions", help="Ask at a check-in, for the next new place.")] = False,
    context: Annotated[
        Context | None, typer.Option(help="Ask for each held-out row, with or without its time, weather and mood.")
    ] = None,
    groups: Annotated[bool, typer.Option("--groups", help="Compare ways to choose for a group.")] = False,
    rules: Annotated[bool, typer.Option("--rules", help="Compare the voting rules.")] = False,
    proposer: Annotated[list[str] | None, typer.Option(metavar="FILE.py:Class", help="Measure your own too.")] = None,
    join: Annotated[bool, typer.Option("--join", help="Also measure the society with each --proposer in it.")] = False,
    k: Annotated[
        int | None, typer.Option("--k", "-k", min=1, max=MAX_K, help="List length: 10, or 5 for ica-fcm.")
    ] = None,
    users: Annotated[int, typer.Option(min=1, help="The most requests to ask in a split.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="For the sample of users, and for random splits.")] = 0,
    csv: Annotated[bool, typer.Option("--csv", help="Print every figure as CSV.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report with plots.")] = None,
    per_user: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Also write each user's figures.")] = None,
    as_: As = None,
    columns: Columns = None,
    scale: Scale = None,
    encoding: Encoding = "utf-8",
    timezone: Timezone = None,
) -> None:
    """Measure the society on held-out rows. It needs no running society, and changes nothing in the store."""
    _at_most_one(split=split, folds=folds, test=test, **{"new-places": new_places})
    _at_most_one(newcomers=newcomers, positions=positions, context=context, groups=groups, **{"new-places": new_places})
    _at_most_one(
        **{f"experiment {experiment}": experiment != Experiment.COMPARE}, groups=groups, rules=rules, proposer=proposer
    )
    _at_most_one(groups=groups, folds=folds)
    _at_most_one(csv=csv, json=json)
    if experiment != Experiment.COMPARE:
        own = {"k": k} if experiment == Experiment.MSRPRA else {"split": split, "folds": folds, "test": test}
        for option, value in (own | {"new-places": new_places}).items():
            _at_most_one(**{f"experiment {experiment}": True, option: value})
    if join and not proposer:
        raise WaymootError("--join needs a --proposer to join the society")
    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise WaymootError(f"--report takes the name of an .html file in a folder that exists, not {report}")
    from waymoot.evaluation import comparison, papers, sources
    from waymoot.evaluation.per_user import check_name, write_figures
    from waymoot.evaluation.rules import compare_rules
    from waymoot.evaluation.splits import given
    from waymoot.evaluation.summary import Summary
    from waymoot.tables.hints import Hints

    if per_user:
        check_name(per_user)
    hints = Hints.read(as_, columns, scale, encoding, timezone)
    home, outsiders = Home.find(), _outsiders(proposer or [])
    with progress_bar("Evaluating") as progress:
        tables, tested = sources.train_and_test(home, paths or [], test, hints, say)
        by = split or (By.RANDOM if experiment == Experiment.MSRPRA else By.TIME)
        if test and tested:
            hold_outs, held = [given(tables, tested)], f"the rows of {test.name}"
        else:
            hold_outs, held = _hold_outs(tables, experiment, by, folds, new_places, seed)
        notice = f" {town.NOTICE}." if home.demo and not paths else ""
        if groups:
            from waymoot.evaluation.group_trials import group_trials
            from waymoot.evaluation.groups import compare_groups

            train, trials, who = group_trials(hold_outs[0], users, seed)
            description = f"Held out: {held}. {len(trials):,} {who}; seed {seed}.{notice}"
            results = compare_groups(train, trials, description, k or 10, home.settings, progress)
        else:
            ask, asked = _asking(newcomers, new_places, positions, context)
            splits = [ask(hold_out, users, seed) for hold_out in hold_outs]
            requests = f"{sum(len(s.trials) for s in splits):,} requests{f', asked {asked},' if asked else ''}"
            ranked = f"{'those' if new_places else 'all'} {len(splits[0].on_offer):,} places"
            description = f"Held out: {held}. {requests} rank {ranked}; seed {seed}.{notice}"
            if rules:
                results = compare_rules(splits, description, k or 10, home.settings, progress)
            elif experiment == Experiment.MSRPRA:
                results = papers.msrpra(splits, description, home.settings, progress)
            elif experiment == Experiment.ICA_FCM:
                results = papers.ica_fcm(splits[0], description, k or 5, home.settings, progress)
            else:
                give = context == Context.GIVE
                results = comparison.compare(
                    splits, description, k or 10, home.settings, outsiders, join, give, progress
                )
        measured = results.figures()
        summary = Summary.of(results, measured, hold_outs[0].whole)

    if report:
        from interfaces.report import html_report

        report.write_text(html_report(results, summary), encoding="utf-8")
        say(f"Wrote {report}.")
    if per_user:
        write_figures(results.per_user(), per_user)
        say(f"Wrote {per_user}.")
    if json:
        rows = measured.astype(object).where(measured.notna(), None).to_dict("records")
        about = {"title": results.title, "data": summary.size, "conclusion": summary.conclusion}
        print_json(about | {"method": results.description, "reference": results.reference, "figures": rows})
    elif csv:
        print(measured.to_csv(index=False), end="")
    else:
        _print_summary(results, summary)


def _at_most_one(**options: object) -> None:
    given = [f"--{name}" for name, value in options.items() if value]
    if len(given) > 1:
        raise WaymootError(f"{given[0]} and {given[1]} do not go together; drop one")


def _outsiders(sources: list[str]) -> "dict[str, type[Proposer]]":
    from waymoot.proposer import load_proposer
    from waymoot.skills import SKILLS

    outsiders = {kind.__name__: kind for kind in map(load_proposer, sources)}
    if len(outsiders) < len(sources) or outsiders.keys() & {*SKILLS, "MSRPRA", "Chance"}:
        raise WaymootError("each --proposer needs a class name of its own, which is no built-in system's")
    return outsiders


def _hold_outs(
    tables: "Tables", experiment: Experiment, by: By, folds: int | None, new_places: bool, seed: int
) -> "tuple[list[HoldOut], str]":
    """The hold-outs that the options ask for, and a description of them."""
    from waymoot.evaluation import splits
    from waymoot.evidence import Evidence

    whole = Evidence.of(tables)
    if experiment == Experiment.ICA_FCM:
        return [splits.fifteen_and_five(whole)], "the last 5 of the latest 20 places of each user who has as many"
    if new_places:
        return [splits.new_places(whole, seed)], "every row of a random fifth of the places"
    if folds:
        return list(splits.folds(whole, folds, seed)), f"each of {folds} folds in turn"
    if by == By.RANDOM:
        return [splits.at_random(whole, seed)], "a random fifth of each user's places"
    return [splits.by_time(whole)], "each user's latest fifth of places"


def _asking(
    newcomers: bool, new_places: bool, positions: bool, context: Context | None
) -> "tuple[Callable[[HoldOut, int, int], Split], str]":
    """The way of making trials that the options ask for, and a description of it."""
    from waymoot.evaluation.splits import HoldOut

    if newcomers:
        return HoldOut.newcomers, "as newcomers with no place or two"
    if new_places:
        return HoldOut.among_held_places, ""
    if positions:
        return HoldOut.positions, "at the check-in before"
    if context:
        give = context == Context.GIVE
        return partial(HoldOut.single_rows, give=give), f"for one row each, with{'' if give else 'out'} its context"
    return HoldOut.split, ""


def _print_summary(results: "Results", summary: "Summary") -> None:
    """All users get every column. The groups of users get the first metric only."""
    from waymoot.evaluation.tables import in_strips, readable

    out.print(plain(results.title, "bold"), plain(summary.size), "", lines(summary.conclusion), "", sep="\n")
    out.print(plain(summary.method))
    for number, (heading, rows) in enumerate(summary.groups.items()):
        out.print("", plain(heading, "bold"), sep="\n")
        shown = replace(results, metrics=results.metrics[:1]) if number else results
        for cells in in_strips(readable(shown, rows), results, out.width):
            grid = table("system", *map(figures, cells.columns[1:]))
            for line in cells.itertuples(index=False):
                grid.add_row(*map(plain, line), style="bold" if line[0] == results.reference else "")
            out.print(grid)
    out.print("", lines(summary.legend), sep="\n", style="dim")
