"""Learned weights go by their signals' names, and a model says when it no longer fits the code."""

from contextlib import suppress

import numpy as np
import pytest

from ontology.recommendation import Request
from tests.support.data import answer_of, ballot, evidence, query, society_of, town
from waymoot.proposer import Abstain, Query, tune_on_replay
from waymoot.skills import SKILLS
from waymoot.store import generations
from waymoot.text.understanding import understand
from waymoot.tuned import stars
from waymoot.tuned.blend import Blend, Signals
from waymoot.tuned.taste import TunedTaste
from waymoot.tuning.replay import Replay

pytestmark = pytest.mark.xdist_group("named weights")
SITUATIONS = ({}, {"at": (35.93, 0.12), "when": "2026-07-04T12:30", "weather": "rainy"})


class NorthAg(Blend):
    WEIGHTS = {"north": 1.0}

    def signals(self, query):
        places = query.evidence.places
        return Signals(np.arange(len(places)), {"north": places.lat, "east": places.lon})


@pytest.fixture(scope="module")
def society():
    return society_of(town())


def answers(society):
    users = society.evidence.user_ids[:5]
    return [answer_of(society, user, ballots=True, **fields) for user in users for fields in SITUATIONS]


def ratag_says(society, model):
    asked = query(society.evidence, society.evidence.user_ids[5], model, method="tuned")
    scores = TunedTaste().rank(asked)
    return scores.values.tolist(), TunedTaste().predict(asked, scores.places[:5]).tolist()


def test_reordering_the_weights_in_the_code_changes_no_answer(society, monkeypatch):
    before = answers(society)
    for owner in (stars, *(skill.tuned for skill in SKILLS.values())):
        monkeypatch.setattr(owner, "WEIGHTS", dict(reversed(owner.WEIGHTS.items())))
    assert answers(society) == before
    assert all(society.proposers[name].fits(model) for name, model in society.models.items())


@pytest.mark.parametrize("name", SKILLS)
def test_an_empty_model_fits_and_so_does_a_fresh_one_from_the_store(society, store, name):
    number = generations.begin(store).number
    generations.save_model(store, name, number, society.models[name])
    generations.commit(store, number, [name])
    stored = generations.load_model(store, name)
    assert "weights regular" in stored
    assert SKILLS[name]().fits(stored)
    assert SKILLS[name]().fits({})


@pytest.mark.parametrize("name", SKILLS)
def test_a_model_does_not_fit_once_a_signal_is_added_or_removed(society, monkeypatch, name):
    skill = SKILLS[name]
    for weights in ({**skill.tuned.WEIGHTS, "new": 1.0}, dict(list(skill.tuned.WEIGHTS.items())[1:])):
        monkeypatch.setattr(skill.tuned, "WEIGHTS", weights)
        assert not skill().fits(society.models[name])


def test_ratags_model_does_not_fit_once_a_star_signal_is_added(society, monkeypatch):
    monkeypatch.setitem(stars.WEIGHTS, "new", 0.0)
    assert not SKILLS["RatAg"]().fits(society.models["RatAg"])
    with pytest.raises(KeyError, match="new"):
        ratag_says(society, society.models["RatAg"])


@pytest.mark.parametrize("names", ["missing", "different"])
def test_weights_that_do_not_fit_give_way_to_the_built_in_ones(society, names):
    fresh = society.models["RatAg"]
    stale = {key: array for key, array in fresh.items() if not key.startswith("signals of")}
    if names == "different":
        stale |= {key: np.append(fresh[key][1:], "old") for key in fresh.keys() - stale.keys()}
    assert not SKILLS["RatAg"]().fits(stale)
    scores, predicted = ratag_says(society, stale)
    assert (scores, predicted) == ratag_says(society, {key: fresh[key] for key in fresh if "weights" not in key})
    assert scores != ratag_says(society, fresh)[0]
    assert predicted != ratag_says(society, fresh)[1]


@pytest.mark.parametrize("name", SKILLS)
def test_each_of_our_proposers_measures_exactly_the_signals_in_its_weights(society, name):
    proposer, measured = SKILLS[name].tuned(), set()
    model = {key: array for key, array in society.models[name].items() if "weights" not in key}  # so none is skipped
    for user in society.evidence.user_ids[:20]:
        for fields in SITUATIONS:
            with suppress(Abstain):
                asked = query(society.evidence, user, model, method="tuned", **fields)
                measured |= proposer.signals(asked).values.keys()
    saves = [(user, "a", "save") for user in ("ana", "bo", "cy", "di")]
    places = [{"id": "a", "categories": "museum", "prominence": 1}]
    known = evidence(places, tastes=[("ana", "museum", True)], feedback=saves)
    with suppress(Abstain):  # for the signals that the demo's town has no data for
        measured |= proposer.signals(Query(known, understand(known, Request(user="ana", text="sights")))).values.keys()
    assert measured == set(proposer.WEIGHTS)


def test_an_outside_blend_with_a_signal_that_has_no_weight_still_ranks_and_is_warned_once(caplog):
    known = evidence([("south", None, 1, 9), ("north", None, 2, 0)], checkins=[("bo", "south"), ("bo", "north")])
    model, _ = tune_on_replay(NorthAg(), Replay(known))
    for stored in ({}, model):
        assert ballot(NorthAg(), known, model=stored, method="tuned").places == ["north", "south"]
    assert caplog.messages == ['NorthAg.signals() gives "east", which is ignored: add it to NorthAg.WEIGHTS']
