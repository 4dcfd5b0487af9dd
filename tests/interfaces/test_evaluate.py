import csv
import json
import re

import pandas as pd
import pytest

from tests.support.data import write_tables
from tests.support.processes import ROOT, Society
from waymoot.demo.town import Size, generate


@pytest.fixture
def nobody(tmp_path):
    """A home in which no society has ever run."""
    return Society(tmp_path / "home")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    for name, table in generate(Size(users=30, places=50, ratings=500, checkins=600)).items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def figure(report, system, metric):
    return next(f for f in report["figures"] if (f["system"], f["metric"], f["group"]) == (system, metric, "all users"))


def test_the_store_is_evaluated_and_left_as_it_was(nobody, folder, tmp_path):
    nobody.run("import", folder)
    before = (nobody.folder / "store.db").read_bytes()
    table = nobody.run("evaluate", "--report", tmp_path / "report.html", "--per-user", tmp_path / "users.csv").stdout
    for system in ("society (tuned)", "RatAg (tuned)", "without FrAg", "MSRPRA", "TrAg (paper)", "EASE", "UserKNN"):
        assert re.search(rf"^{re.escape(system)} +10 +0\.\d{{4}} ", table, re.MULTILINE)
    assert (nobody.folder / "store.db").read_bytes() == before
    page = (tmp_path / "report.html").read_text()
    assert page.count("<svg") >= 2
    assert not re.search(r"""(src|href)=["'](?!#)""", page)
    for text, figures in ((table, "lists scored"), (page, "<svg")):
        opening, rest = text.split(figures, 1)
        assert re.search("Data: 30 users, .*the best baseline.*For users with a history .*the vote", opening, re.DOTALL)
        assert all(
            re.search(rf"[ >]{metric}[ <\n]", rest) for metric in ("letdowns", "catalogue", "novelty", "variety")
        )
    users = pd.read_csv(tmp_path / "users.csv")
    ours = users[users["system"] == "society (tuned)"]
    line = re.search(r"^society \(tuned\) +10 .*", table, re.MULTILINE)[0].split()
    assert {f"{ours['ndcg'].mean():.4f}", f"{ours['disliked'].sum() / ours['liked'].sum():.4f}"} <= set(line)


def test_what_had_no_data_is_left_out_of_the_tables_but_stays_among_the_figures(nobody, tmp_path):
    train = write_tables(tmp_path / "train", checkins="user,place\nbo,b\nbo,c\ncy,c\ncy,a\nana,c\nana,b")
    table = nobody.run("evaluate", train, "--report", tmp_path / "r.html").stdout
    for text in (table, (tmp_path / "r.html").read_text()):
        opening, rest = text.split("lists scored", 1)
        assert re.search("had no data: .*TrAg.*FrAg", " ".join(opening.split()))
        assert not re.search("TrAg|FrAg|letdowns|variety|rmse", rest)
    assert figure(nobody.json("evaluate", train), "TrAg (tuned)", "coverage")["value"] == 0


def test_a_proposer_with_a_baselines_name_takes_its_place(nobody, tmp_path):
    train = write_tables(tmp_path / "train", checkins="user,place\nbo,b\nbo,c\ncy,c\ncy,a\nana,c\nana,b")
    source = "from waymoot.proposer import *\nclass EASE(Proposer):\n    def rank(self, query): raise Abstain('no')"
    (tmp_path / "mine.py").write_text(source)
    report = nobody.json("evaluate", train, "--proposer", f"{tmp_path}/mine.py:EASE")
    assert [figure(report, system, "coverage")["value"] for system in ("EASE", "UserKNN")] == [0, 1]


def test_a_folder_is_evaluated_in_folds_with_the_users_own_proposers(nobody, folder):
    words = [
        "--proposer",
        f"{ROOT}/scripts/gem_proposer.py:GemAg",
        "--proposer",
        f"{ROOT}/scripts/peers.py:EASE",
        "--join",
    ]
    rows = list(csv.DictReader(nobody.run("evaluate", folder, "--folds", 2, "--csv", *words).stdout.splitlines()))
    assert {"GemAg", "EASE", "with GemAg", "with EASE"} <= {row["system"] for row in rows}
    assert all(float(row["low"]) <= float(row["value"]) + 1e-9 <= float(row["high"]) + 2e-9 for row in rows)
    assert not list(nobody.folder.iterdir())


def test_the_users_own_test_file_is_held_out_even_where_training_has_it_too(nobody, tmp_path):
    train = write_tables(
        tmp_path / "train", places="id\na\nb\nc", checkins="user,place\nbo,b\ncy,b\nbo,c\nana,c\nana,a"
    )
    (tmp_path / "<held>.csv").write_text("user;place;rating\nana;c;5\n")
    report = nobody.json("evaluate", train, "--test", tmp_path / "<held>.csv", "--report", tmp_path / "r.html")
    assert figure(report, "Popularity Rank", "map")["value"] == 0.5
    assert "&lt;held&gt;" in (tmp_path / "r.html").read_text()


def test_foreign_files_are_evaluated_under_the_options_of_import_and_without_rows_from_the_future(nobody, tmp_path):
    train = write_tables(
        tmp_path / "train",
        ratings="bo b 9 ?\ncy b 9 ?\nbo c 8 ?\nana a 0 ?\ncy c 9 2162-01-01\ndi c 9 2162-01-01",
        trust="ana bo 1\nbo cy 1",
    )
    (held := tmp_path / "held.txt").write_text("ana c 10 2024-05-01T12:30\n")
    options = ["--columns=user,place,rating,time", "--columns=user,trusts,-", "--scale=0..10", "--timezone=UTC"]
    done = nobody.run("evaluate", train, "--test", held, "--json", *options)
    assert figure(json.loads(done.stdout), "Popularity Rank", "map")["value"] == 0.5
    assert "line 5, column time" in done.stderr


def test_context_is_given_or_withheld_on_the_same_rows(nobody, folder):
    given, withheld = (nobody.json("evaluate", folder, "--users", 40, "--context", way) for way in ("give", "withhold"))
    blind = figure(given, "society, context withheld", "ndcg")["value"]
    assert (
        figure(given, "society (tuned)", "ndcg")["value"]
        > blind
        == figure(withheld, "society (tuned)", "ndcg")["value"]
    )


def test_msrpras_experiment_runs_across_its_settings(nobody, folder, tmp_path):
    report = nobody.json("evaluate", folder, "--experiment", "msrpra", "--users", 5, "--report", tmp_path / "r.html")
    grid = {(f["system"], f["k"], f["setting"]) for f in report["figures"] if f["metric"] == "msrpra_precision"}
    assert grid == {(s, k, n) for s in ("MSRPRA", "RatAg", "FrAg", "TrAg") for k in (5, 10, 15) for n in range(1, 16)}
    assert "random fifth" in report["method"]
    assert "of 45 settings" in report["conclusion"][0]


def test_ica_fcms_experiment_varies_the_clusters_and_the_cost(nobody, folder, tmp_path):
    report = nobody.json("evaluate", folder, "--experiment", "ica-fcm", "--report", tmp_path / "r.html")
    assert {f["setting"] for f in report["figures"]} == {None, *range(2, 13)}
    assert figure(report, "ICA-FCM, CS", "icafcm_mae")["k"] == figure(report, "Classic Rank", "precision")["k"] == 5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no store"),
        ("{one_row}", "nothing to hold out"),
        ("{one_row} --positions", "needs check-ins with times"),
        ("{one_row} --experiment ica-fcm", "20 places"),
        ("{one_row} --context give", "with a time, a weather or a mood"),
        ("--scale 0..10", "describe files"),
        ("--folds 3 --split random", "do not go together"),
        ("--experiment msrpra --k 3", "do not go together"),
        ("--proposer nothing.py:X", "no Python file"),
        ("--report ratings.csv", ".html"),
        ("--per-user figures.html", ".csv"),
        ("{one_row} --per-user {one_row}/checkins.csv", "already there"),
    ],
)
def test_a_mistake_gets_its_cause(nobody, tmp_path, words, cause):
    one_row = write_tables(tmp_path / "one", checkins="user,place\nana,a")
    assert cause in nobody.run("evaluate", *words.format(one_row=one_row).split(), status=1).stderr


def test_groups_and_rules_are_compared(nobody, folder):
    groups = nobody.json("evaluate", folder, "--groups", "--users", 12)
    assert "12 groups of two to four users" in groups["method"]
    worst = {system: figure(groups, system, "worst_utility")["value"] for system in ("negotiation", "one member")}
    assert worst["negotiation"] > worst["one member"]
    assert {each["system"] for each in groups["figures"]} == {*worst, "sum of Borda points", "least misery"}
    rules = nobody.json("evaluate", folder, "--rules")
    assert figure(rules, "Copeland", "condorcet")["value"] == 1
    assert len({each["system"] for each in rules["figures"]}) == 5
    assert "do not go together" in nobody.run("evaluate", folder, "--groups", "--rules", status=1).stderr
