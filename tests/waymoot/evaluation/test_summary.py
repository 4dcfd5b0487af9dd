"""The conclusion in words, what is left out of the tables, and each user's figures."""

import csv

import pytest

from ontology.errors import WaymootError
from tests.support.data import evidence, stars
from waymoot.evaluation import metrics
from waymoot.evaluation.per_user import check_name, write_figures
from waymoot.evaluation.results import Results, Variant
from waymoot.evaluation.summary import Summary

WHOLE = evidence(ratings=stars("ana: a5 b3; bo: a4"), friends=[("ana", "bo")])


def summary_of(cold=(False,) * 4, **scores):
    """Each system's nDCG for each user. None is no list."""
    results = Results("", "Method.", "vote", ("ndcg",), baselines=["EASE", "kNN"], voters=["A", "B"])
    results.ablations, results.contrasts = {"A": "noA", "B": "noB"}, ["joined"]
    for user, is_cold in enumerate(cold):
        parts = {
            name: {"ndcg": (own[user] or 0, 1), "coverage": (own[user] is not None, 1)} for name, own in scores.items()
        }
        results.add(str(user), is_cold, {Variant(name, 10): own for name, own in parts.items()})
    return Summary.of(results, results.figures(), WHOLE)


def test_the_size_names_only_what_the_data_has():
    assert summary_of(vote=[1] * 4).size == "Data: 2 users, 2 places, 3 ratings, 1 friendship."


@pytest.mark.parametrize(
    ("theirs", "words"),
    [
        (
            [0.2, 0.3, 0.5, 0.6],
            "beats the best baseline, EASE, by 25.0% in nDCG@10 (0.5000 against 0.4000). "
            "That is significant (p = 0.041).",
        ),
        (
            [0.6, 0.0, 0.5, 0.5],
            "is ahead of the best baseline, EASE, by 25.0% in nDCG@10 (0.5000 against 0.4000). "
            "That may be chance (p = 0.538).",
        ),
        (
            [0.9, 0.9, 1.0, 1.0],
            "loses to the best baseline, EASE, by 47.4% in nDCG@10 (0.5000 against 0.9500). "
            "That is significant (p = 0.002).",
        ),
        ([0.35, 0.45, 0.55, 0.65], "is level with the best baseline, EASE: both have 0.5000 in nDCG@10."),
    ],
)
def test_the_conclusion_says_who_leads_by_how_much_and_how_surely(theirs, words):
    assert summary_of(vote=[0.35, 0.45, 0.55, 0.65], EASE=theirs, kNN=[0.1] * 4).conclusion == [f"Vote {words}"]


def test_one_user_is_too_few_for_a_test():
    (sentence,) = summary_of(cold=[True], vote=[0.5], A=[0.0]).conclusion
    assert sentence == (
        "For cold users (n = 1), the vote is ahead of its best voter, A, in nDCG@10 (0.5000 against 0.0000). "
        "There is too little data to test that."
    )


def test_the_vote_is_tested_against_the_best_voter_of_each_group():
    cold = [False] * 3 + [True] * 3
    history, newcomers = summary_of(
        cold, vote=[0.6] * 6, A=[0.5, 0.51, 0.49, 0, 0, 0], B=[0, 0, 0, 0.5, 0.9, 1]
    ).conclusion
    assert history.startswith("For users with a history (n = 3), the vote beats its best voter, A, by 20.0%")
    assert newcomers.startswith("For cold users (n = 3), the vote is behind its best voter, B, by 25.0%")


def test_a_system_that_joined_and_one_that_tops_the_society_are_named():
    joined, top = summary_of(vote=[0.5] * 4, joined=[0.5] * 4, noA=[0.9, 0.9, 0.5, 0.9]).conclusion
    assert joined.startswith("Vote is level with “joined”")
    assert top.startswith("Of all systems, “noA” is highest. Vote is behind it by 37.5%")


def test_nothing_is_concluded_without_a_list():
    assert summary_of(vote=[None] * 4, EASE=[1] * 4).conclusion[0].startswith("Nothing can be concluded")


def test_a_system_without_data_is_left_out_but_one_without_a_hit_is_not():
    summary = summary_of(vote=[1] * 4, A=[0] * 4, B=[None] * 4, noA=[1] * 4, noB=[1] * 4)
    assert set(summary.groups["All users: 4 lists scored"]["system"]) == {"vote", "A", "noA"}
    assert summary.method == "Method. Left out, as they had no data: B."


def test_an_experiment_over_settings_counts_those_that_the_reference_leads():
    results = Results("", "", "vote", ("ndcg",), "N")
    for user, noise in enumerate([0, 0.01, 0.02]):
        values = {("vote", 1): 0.5, ("A", 1): 0.1 + noise, ("vote", 2): 0.5, ("A", 2): 0.5 + noise}
        results.add(
            str(user), False, {Variant(s, 5, n): {"ndcg": (v, 1), "coverage": (1, 1)} for (s, n), v in values.items()}
        )
    assert Summary.of(results, results.figures(), WHOLE).conclusion == [
        "In nDCG, vote is ahead of all other systems in 1 of 2 settings, significantly in 1. "
        "It is behind the best of them in 1, significantly in 0."
    ]


def test_a_users_requests_are_pooled_in_a_row_that_no_spreadsheet_runs(tmp_path):
    results, rated = Results("", "", "vote", ()), {"a": 5, "b": 1}
    for user, places, predicted in [("=1+1", "ab", {"a": 4}), ("=1+1", "b", {"b": 8}), ("bo", "b", {})]:
        parts = metrics.ranking(places, {"a"}, 2) | metrics.letdowns(places, {"a"}, rated)
        results.add(user, user == "bo", {Variant("vote", 2): parts | metrics.rating(predicted, rated)})
    write_figures(results.per_user(), file := tmp_path / "users.csv")
    rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    assert [
        [row[name] for name in ("user", "cold", "requests", "ndcg", "disliked", "liked", "rmse")] for row in rows
    ] == [
        ["'=1+1", "False", "2", "0.5", "2.0", "1.0", "5.0"],
        ["bo", "True", "1", "0.0", "1.0", "0.0", ""],
    ]
    check_name(file)


def test_the_users_figures_never_replace_another_table(tmp_path):
    (file := tmp_path / "ratings.csv").write_text("user,place,rating\n")
    with pytest.raises(WaymootError, match="already there"):
        check_name(file)
