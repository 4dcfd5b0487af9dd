import runpy

import numpy as np
import pytest

from boosted import LightGBM, fit
from tests.support.data import ballot, evidence, load, public_data, town
from tests.support.processes import ROOT
from waymoot.evaluation import splits
from waymoot.evaluation.baselines import PopularityRank


@pytest.fixture
def peers_extra():
    for module in ("lightgbm", "implicit"):
        pytest.importorskip(module, reason="it needs the extra `peers`")


def test_the_boosted_ranker_learns_what_no_feature_tells_alone(peers_extra):
    cases = np.random.default_rng(0).random((400, 30, 3))
    worth = cases[:, :, 1:].min(axis=2)
    examples = list(zip(cases, worth == worth.max(axis=1, keepdims=True), strict=True))
    ranker = fit(examples[:300])
    assert np.mean([liked[ranker(rows).argmax()] for rows, liked in examples[300:]]) > 0.7


def test_the_boosted_peer_finds_more_held_out_places_than_popularity(peers_extra):
    split = splits.by_time(town(users=160, places=200, ratings=1500, checkins=5000)).split(150, 0)

    def hits(proposer):
        proposer.learn(split.train)
        lists = (ballot(proposer, split.train, trial.user).places for trial in split.trials)
        return sum(len(trial.relevant.intersection(places)) for trial, places in zip(split.trials, lists, strict=True))

    assert hits(LightGBM()) > 1.1 * hits(PopularityRank())


def test_the_boosted_peer_learns_that_people_walk_to_the_next_place_along_the_street(peers_extra):
    places = [{"id": f"p{n}", "lat": 50, "lon": n / 100} for n in range(200)]
    walks = [
        (f"u{n}", f"p{n + step}", f"{2000 + n // 9}-0{n % 9 + 1}-01T1{step}:00")
        for n in range(190)
        for step in range(4)
    ]
    known, peer = evidence(places=places, checkins=walks), LightGBM()
    peer.learn(known)
    assert set(ballot(peer, known, "stranger", at=(50, 1.0), exclude=["p100"]).places[:4]) >= {"p99", "p101"}


def test_the_boosted_peer_answers_without_a_case_to_learn_from(peers_extra):
    known, peer = evidence(checkins=[("ana", "a"), ("bo", "b")]), LightGBM()
    peer.learn(known)
    assert ballot(peer, known).places == ["b"]
    assert "none of the eligible" in ballot(peer, known, exclude=["b"]).refused


def test_the_public_files_convert_to_tables_that_import(store):
    converters = runpy.run_path(ROOT / "scripts" / "public_data.py")["CONVERTERS"]
    for name in ("melbourne", "filmtrust", "yelp-core"):
        tables = converters[name](public_data(name))
        imported = load(store, replace=True, **{table: rows.to_csv(index=False) for table, rows in tables.items()})
        assert all(any(imported.changes[table]) for table in tables)
