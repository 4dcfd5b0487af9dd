"""Measures the table of `docs/quality.md`, by `waymoot evaluate` on public data, and prints it as Markdown.

Usage, with the `peers` extra: .venv/bin/python scripts/quality.py DATA_FOLDER RESULTS_FOLDER

Each column's figures are kept in RESULTS_FOLDER as JSON, beside its report, and are not measured a second time.
So are those of the papers' own experiments.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from public_data import convert
from waymoot.evaluation.baselines import BASELINES
from waymoot.evaluation.comparison import SOCIETY
from waymoot.skills import SKILLS

RANKERS = ["boosted.py:LightGBM", "peers.py:RP3beta", "peers.py:ALS"]
PEERS = ["LightGBM", "EASE", "RP3beta", "UserKNN", "ALS", "NearAndPopular"]
COLUMNS = {
    "Gowalla": ("gowalla", [], RANKERS),
    "Gowalla, newcomers": ("gowalla", ["--newcomers"], RANKERS),
    "Gowalla, on the move": ("gowalla-timed", ["--positions"], [*RANKERS, "peers.py:NearAndPopular"]),
    "Melbourne": ("melbourne", [], RANKERS),
    "Yelp": ("yelp-core", [], [*RANKERS, "peers.py:SVD"]),
    "FilmTrust": ("filmtrust", [], [*RANKERS, "peers.py:SVD"]),
    "CiaoDVD": ("ciaodvd", [], [*RANKERS, "peers.py:SVD"]),
}
PAPERS = {
    "msrpra on FilmTrust": ("filmtrust", ["--experiment=msrpra", "--users=400"], list[str]()),
    "ica-fcm on Melbourne": ("melbourne", ["--experiment=ica-fcm"], []),
    "ica-fcm on timed Gowalla": ("gowalla-timed", ["--experiment=ica-fcm"], []),
}
ROWS = [
    *((system, "ndcg") for system in (SOCIETY, *PEERS, *BASELINES)),
    *((f"{name} (tuned)", "ndcg") for name in SKILLS),
    *((f"without {name}", "ndcg") for name in SKILLS),
    *((system, "ndcg") for system in ("society (paper)", "MSRPRA", *(f"{name} (paper)" for name in SKILLS))),
    *((system, "letdowns") for system in (SOCIETY, "LightGBM", "EASE", "ALS")),
    *((system, "rmse") for system in (SOCIETY, "SVD")),
]
PREFIXES = {"ndcg": "", "letdowns": "Letdowns: ", "rmse": "RMSE: "}


def measure(column: str, data: Path, results: Path) -> dict[tuple[str, str], Any]:
    name, options, peers = (COLUMNS | PAPERS)[column]
    kept = results / f"{column}.json"
    if not kept.exists():
        with TemporaryDirectory() as folder:
            convert(name, data / name, Path(folder))
            words = [f"--test={file}" if file.stem == "held" else str(file) for file in sorted(Path(folder).iterdir())]
            words += [f"--proposer={Path(__file__).parent / peer}" for peer in peers]
            words += ["--users=2000", *options, "--json", f"--report={kept.with_suffix('.html')}"]
            kept.write_bytes(subprocess.check_output([Path(sys.executable).with_name("waymoot"), "evaluate", *words]))
    figures = json.loads(kept.read_bytes())["figures"]
    return {(figure["system"], figure["metric"]): figure for figure in figures if figure["group"] == "all users"}


def cell(figure: dict[str, Any] | None) -> str:
    """One cell of the table: the society with its interval, or another system with * if it differs at p < 0.05."""
    if not figure or (figure["metric"] == "ndcg" and not figure["value"]):
        return ""
    if figure["system"] == SOCIETY:
        return f"**{figure['value']:.4f}** ± {(figure['high'] - figure['low']) / 2:.4f}"
    return f"{figure['value']:.4f}" + ("\\*" if figure["p"] is not None and figure["p"] < 0.05 else "")


def main(data: str, results: str) -> None:
    Path(results).mkdir(parents=True, exist_ok=True)
    measured = {column: measure(column, Path(data), Path(results)) for column in COLUMNS}
    for experiment in PAPERS:
        measure(experiment, Path(data), Path(results))
    print("| |", " | ".join(measured), "|")
    print("|---|" + "--:|" * len(measured))
    for system, metric in ROWS:
        cells = (cell(figures.get((system, metric))) for figures in measured.values())
        print(f"| {PREFIXES[metric]}{system} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
