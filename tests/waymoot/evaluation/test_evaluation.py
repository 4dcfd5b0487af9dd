import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import ttest_rel

from tests.support.data import ballot, evidence, society_of, town
from waymoot.demo.town import Size, generate
from waymoot.evaluation import metrics, splits
from waymoot.evaluation.baselines import ClassicRank, FrequentRank, PopularityRank, authority
from waymoot.evaluation.results import Results
from waymoot.evaluation.sources import as_stored
from waymoot.evaluation.tables import in_strips
from waymoot.evidence import Evidence, row
from waymoot.skills import SKILLS

SMALL = {"users": 60, "places": 60, "ratings": 900, "checkins": 2500}


def values(trials, reference=None):
    users = [f"u{number:03}" for number in range(len(trials))]
    return {figure.metric: figure for figure in metrics.summarise(trials, users, reference)}


@pytest.mark.parametrize("k", [3, 10])
def test_the_metrics_agree_with_ranx(k):
    import ranx

    random = np.random.default_rng(k)
    lists = {f"q{n}": list(map(str, random.permutation(30)[: random.integers(1, 15)])) for n in range(40)}
    relevant = {query: set(map(str, random.permutation(30)[: random.integers(1, 14)])) for query in lists}
    names = ["ndcg", "precision", "recall", "f1", "map"]
    theirs = ranx.evaluate(
        ranx.Qrels({query: dict.fromkeys(places, 1) for query, places in relevant.items()}),
        ranx.Run(
            {query: {place: -float(rank) for rank, place in enumerate(places)} for query, places in lists.items()}
        ),
        [f"{name}@{k}" for name in names],
    )
    ours = values([metrics.ranking(lists[query], relevant[query], k) for query in lists])
    assert [ours[name].value for name in names] == approx(list(theirs.values()))


def test_a_voter_that_answers_one_user_of_two_scores_zero_for_the_other():
    figures = values([metrics.ranking(["a", "b"], {"a"}, 10), metrics.ranking([], {"a"}, 10)])
    assert {
        name: figures[name].value for name in ("ndcg", "coverage", "precision", "msrpra_precision", "icafcm_mae")
    } == {
        "ndcg": 0.5,
        "coverage": 0.5,
        "precision": 0.05,
        "msrpra_precision": 0.25,
        "icafcm_mae": 0.75,
    }


def test_rmse_pools_all_ratings_and_msrpras_averages_over_users():
    figures = values([metrics.rating({"a": 4, "b": 2}, {"a": 5, "b": 3, "c": 1}), metrics.rating({"a": 1}, {"a": 5})])
    found = {name: figure.value for name, figure in figures.items()}
    assert found == approx({"rmse": 6**0.5, "mae": 2, "msrpra_rmse": 2.5, "rated": 0.75})


def test_the_interval_is_near_the_normal_one_and_the_test_is_paired():
    random = np.random.default_rng(0)
    ours = random.normal(0.5, 0.1, 400)
    theirs = ours + random.normal(0.001, 0.01, 400)
    figure = values([{"x": (v, 1)} for v in ours], [{"x": (v, 1)} for v in theirs])["x"]
    assert figure.high - figure.low == approx(2 * 1.96 * ours.std() / 20, rel=0.1)
    assert figure.p == approx(ttest_rel(ours, theirs).pvalue)


def test_the_baselines_rank_as_their_definitions_say():
    paths = {"u": "abc", "v": "abd", "w": "dea", "x": "ed", "y": "d", "ana": "a"}
    known = evidence(checkins=[(user, place) for user, path in paths.items() for place in path])
    assert ballot(PopularityRank(), known).places == ["d", "b", "e", "c"]
    assert ballot(FrequentRank(), known).places == ["b", "d", "e", "c"]
    leading = np.abs(np.linalg.svd(known.visits.toarray())[2][0])
    assert authority(known) == approx(leading / leading.max())
    assert ballot(ClassicRank(), known, revisit=True).places == [known.places.ids[p] for p in np.argsort(-leading)]


def known_places(split, trial):
    return {split.train.places.ids[place] for place in row(split.train.visits, split.train.user(trial.request.user))[0]}


def test_a_split_by_time_holds_out_the_latest_fifth_and_a_low_rating_is_not_relevant():
    ratings = [("ana", f"p{n}", 2 if n == 0 else 4, f"2026-01-{20 - n}") for n in range(10)]
    (trial,) = splits.by_time(evidence(ratings=ratings)).split(10, 0).trials
    assert (trial.stars, trial.relevant) == ({"p0": 2, "p1": 4}, {"p1"})


def test_random_splits_go_by_their_seed_and_folds_hold_out_everything_once():
    whole = town(**SMALL)
    first, again, other = (splits.at_random(whole, seed).held for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()
    assert first.mean() == approx(0.2, abs=0.03)
    assert (sum(fold.held for fold in splits.folds(whole, 3, 0)) == 1).all()


@pytest.mark.parametrize("scenario", ["split", "newcomers", "positions"])
def test_no_trial_knows_its_answer(scenario):
    split = getattr(splits.by_time(town(**SMALL)), scenario)(50, 0)
    assert all(not known_places(split, trial) & {*trial.relevant, *trial.stars} for trial in split.trials)
    assert ({len(known_places(split, trial)) for trial in split.trials} == {0, 2}) == (scenario == "newcomers")
    assert all(bool(trial.request.at) == (scenario == "positions") for trial in split.trials)


def test_ica_fcms_split_has_fifteen_places_to_train_and_five_to_test():
    hold_out = splits.fifteen_and_five(town(**SMALL))
    split = hold_out.split(100, 0)
    assert {len(known_places(split, trial)) for trial in split.trials} == {15}
    assert hold_out.held.sum() == 5 * len(split.trials)


def test_changing_the_held_out_rows_changes_no_model():
    tables = as_stored(generate(Size(users=160, places=80, ratings=2500, checkins=1500)))
    whole = Evidence.of(tables)
    history, hold_out = whole.history, splits.by_time(whole)
    pairs = set(
        zip(whole.users[history.user[hold_out.held]], whole.places.named(history.place[hold_out.held]), strict=True)
    )
    changed = dict(tables)
    for name in ("ratings", "checkins"):
        table = changed[name] = tables[name].copy()
        held = [pair in pairs for pair in zip(table["user"], table["place"], strict=True)]
        table.loc[held, "place"] = "other " + table.loc[held, "place"]
        table.loc[held, ["weather", "rating" if name == "ratings" else "count"]] = "snowy", 1
    other = splits.by_time(Evidence.of(changed)).split(10, 0)
    assert other.trials != hold_out.split(10, 0).trials

    one, two = society_of(hold_out.split(10, 0).train), society_of(other.train)
    for model, twin in [
        *zip(one.models.values(), two.models.values(), strict=True),
        (one.vote_model(SKILLS), two.vote_model(SKILLS)),
    ]:
        assert model
        np.testing.assert_equal(model, twin)


def test_a_wide_table_is_cut_into_strips_that_fit_and_lose_no_figure():
    table = pd.DataFrame({"system": ["a", "b"], "k": "10", "ndcg": "0.1234", "map": "0.1234", "rmse": ["0.9000", ""]})
    strips = list(in_strips(table, Results("", "", "a", ()), width=30))
    assert [(list(strip), len(strip)) for strip in strips] == [
        (["system", "k", "ndcg", "map"], 2),
        (["system", "k", "rmse"], 1),
    ]


VISITS = [("ana", f"p{day}", f"2026-01-0{day}T12:00") for day in range(1, 6)]


def feedback_left(split):
    rows = split.train.rows["feedback"]
    return set(zip(split.train.user_ids[rows["user"]], split.train.places.named(rows["place"]), strict=True))


def test_a_split_by_time_holds_out_the_feedback_on_its_places_and_the_users_later_feedback():
    early = [("ana", "p5", "save", "2026-01-01"), ("ana", "p1", "open", "2026-01-01"), ("ana", "undated", "open")]
    late = [("ana", "on the way", "open", "2026-01-05T11:00"), ("ana", "after", "dismiss", "2026-02-01")]
    whole = evidence(checkins=VISITS, feedback=[*early, *late, ("bo", "p5", "save", "2026-02-01")])
    assert feedback_left(splits.by_time(whole).split(10, 0)) == {("ana", "p1"), ("ana", "undated"), ("bo", "p5")}
    assert feedback_left(splits.by_time(whole).newcomers(10, 0)) == {("bo", "p5")}


def test_all_dated_feedback_is_later_than_a_held_out_row_without_a_time():
    whole = evidence(checkins=[("ana", "a"), ("ana", "b")], feedback=[("ana", "c", "save", "2020-01-01")])
    assert feedback_left(splits.by_time(whole).split(10, 0)) == set()


def test_a_random_split_holds_out_just_the_feedback_on_its_places():
    feedback = [(user, place, "save", "2026-02-01") for user in ("ana", "bo") for _, place, _ in VISITS]
    whole = evidence(places=[place for _, place, _ in VISITS], checkins=VISITS, feedback=feedback)
    everything = {row[:2] for row in feedback}
    for hold_out, users in (splits.at_random(whole, 0), ["ana"]), (splits.new_places(whole, 0), ["ana", "bo"]):
        split = hold_out.split(10, 0)
        (held,) = split.trials[0].relevant
        assert everything - feedback_left(split) == {(user, held) for user in users}
