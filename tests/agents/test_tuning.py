"""Tuning, and catching up with writes."""

import asyncio
from unittest.mock import Mock

import numpy as np
import pytest
from sqlalchemy import update

from agents.client import Refused
from agents.common import learner
from agents.outside import agent_for
from ontology.errors import WaymootError
from ontology.recommendation import Request
from ontology.records import Befriend, CheckIn, Rate, Trust
from ontology.society import Learned
from tests.support.waiting import eventually
from waymoot.demo.town import Size, generate
from waymoot.proposer import load_proposer
from waymoot.store import generations, mirror, schema
from waymoot.store.importing import import_tables
from waymoot.store.mirror import Mirror
from waymoot.tuning.replay import Replay
from waymoot.vote.learning import learn_weights

pytestmark = pytest.mark.tunes
PLACES = "id,lat,lon\n" + "".join(f"p{n},{10 * (n % 2)}.0{n},5\n" for n in range(10))
SLOW = """
import time
from pathlib import Path
import numpy as np
from waymoot.proposer import Abstain, Proposer

class Slow(Proposer):
    def learn(self, evidence):
        gate = Path(__file__).with_name("gate")
        gate.with_name("learning").touch()
        while not gate.exists():
            time.sleep(0.02)
        assert gate.read_text() != "fail"
        return {"version": np.array(evidence.version)}

    def rank(self, query):
        raise Abstain(f"model of version {query.model.get('version')}")
"""


@pytest.fixture
async def slow(stage, tmp_path):
    """An outsider that learns for as long as the file `gate` is absent."""
    (tmp_path / "slow.py").write_text(SLOW)
    stage.load(places=PLACES)
    stage.operator = await stage.start_agents("ContextAg")
    agent = await stage.outsider(load_proposer(f"{tmp_path}/slow.py:Slow"))
    await eventually((tmp_path / "learning").exists)
    return agent


async def said_by(client, name, user="ana"):
    return (await client.ask(Request(user=user))).refused.get(name)


async def test_clustering_starts_by_itself_after_an_import(stage):
    client = await stage.start_agents("ClusterAg")
    visits = "".join(f"{'ana' if n in (1, 3) else 'bo'},p{n}\n" for n in range(10))
    imported = stage.load(places=PLACES, checkins="user,place\n" + visits)
    await eventually(lambda: generations.current(stage.store).version == imported.version)
    answer = await client.ask(Request(user="ana", voters=["ClusterAg"]))
    assert {place.id for place in answer.places} == {"p5", "p7", "p9"}


async def test_the_old_generation_answers_while_an_outsider_learns(stage, slow, tmp_path):
    client, gate = stage.operator, tmp_path / "gate"
    assert await said_by(client, "Slow") == "model of version None"
    gate.touch()
    first = await client.tune()
    assert await said_by(client, "Slow") == "model of version 1"

    gate.unlink()
    (tmp_path / "learning").unlink()
    await client.record(CheckIn(user="ana", place="p1"))
    tuning = asyncio.create_task(client.tune())
    await eventually((tmp_path / "learning").exists)
    assert await said_by(client, "Slow") == "model of version 1"
    gate.touch()
    assert (await tuning).generation == first.generation + 1
    assert await said_by(client, "Slow") == "model of version 2"


async def test_a_failure_to_learn_is_reported_and_not_tried_for_ever(stage, slow, tmp_path):
    (tmp_path / "gate").write_text("fail")
    assert "learning ended with status 1" in (await stage.operator.tune()).failed["Slow"]
    assert not generations.is_due(stage.store, ["ContextAg", "Slow"])


async def test_a_first_tuning_that_fails_is_followed_by_a_pause_in_which_corag_is_not_ready(stage, monkeypatch):
    monkeypatch.setattr(generations, "SHARE", 1e-9)
    monkeypatch.setattr(generations, "commit", Mock(side_effect=WaymootError("the disk is full")))
    stage.load(places=PLACES)
    await stage.start_agents()
    await eventually(lambda: not generations.is_due(stage.store, []))
    await (tuner := stage.agents["CorAg"].tuner).tune_if_due()
    assert (generations.commit.call_count, tuner.first_tuning) == (1, True)


async def test_corags_child_process_learns_the_weights_that_the_ballots_give(stage):
    import_tables(stage.store, generate(Size(users=20, places=30, ratings=100, checkins=50)))
    replay = Replay(Mirror(stage.store).latest())
    reports = {
        name: Learned(places=replay.whole.places.ids, ballots={case.key: cast(case) for case in replay.cases})
        for name, cast in (("RatAg", lambda case: case.truth.tolist()), ("FrAg", lambda _: [0, 1, 2]))
    }
    number = generations.begin(stage.store).number
    await learner.weigh_voters(reports, number, stage.home)
    generations.commit(stage.store, number, reports)
    expected = learn_weights(replay, reports)
    assert expected
    np.testing.assert_equal(generations.load_model(stage.store, "CorAg"), expected)


async def test_a_proposer_that_dies_while_learning_is_tuned_on_its_return(stage, slow, tmp_path):
    await slow.stop()
    assert (await stage.operator.tune()).missing == ["Slow"]
    (tmp_path / "gate").touch()
    await stage.start(agent_for(slow.skill)(stage.home))
    await eventually(lambda: "Slow" in generations.current(stage.store).proposers)
    assert await said_by(stage.operator, "Slow") == "model of version 1"


async def test_a_proposer_whose_stored_model_no_longer_fits_its_code_is_tuned_again_when_it_starts(
    stage, slow, tmp_path
):
    (tmp_path / "gate").touch()
    first = await stage.operator.tune()
    await slow.stop()
    await (await stage.start(agent_for(slow.skill)(stage.home))).stop()
    assert "Slow" in generations.current.__wrapped__(stage.store).proposers

    (tmp_path / "slow.py").write_text(SLOW + "\n    def fits(self, model):\n        return 'version' not in model\n")
    await stage.start(agent_for(load_proposer(f"{tmp_path}/slow.py:Slow"))(stage.home))
    await eventually(lambda: generations.current(stage.store).number > first.generation)
    assert not generations.is_due(stage.store, ["ContextAg", "Slow"])


@pytest.mark.parametrize("learning_ends", [True, False])
async def test_a_tuning_is_given_up_once_its_lease_has_passed_to_another(stage, slow, tmp_path, learning_ends):
    (gate := tmp_path / "gate").touch()
    first = await stage.operator.tune()
    gate.unlink()
    (tmp_path / "learning").unlink()
    tuning = asyncio.create_task(stage.operator.tune())
    await eventually((tmp_path / "learning").exists)
    with stage.store.writing() as connection:
        connection.execute(update(schema.lease).values(holder="another"))
    if learning_ends:
        gate.touch()
    with pytest.raises(Refused, match="taken over"):
        await tuning
    assert generations.current(stage.store).number == first.generation


@pytest.mark.parametrize("small", [0, 2000], ids=["by the overlay", "compacted at once"])
async def test_a_write_and_its_removal_show_in_the_very_next_answer(stage, monkeypatch, small):
    monkeypatch.setattr(mirror, "SMALL", small)
    monkeypatch.setattr(mirror, "LAG_PER_ROW_S", 100)
    stage.load(places=PLACES, ratings="user,place,rating\nbo,p7,5\nbo,p8,2\n", friends="user,friend\nbo,cy\n")
    client = await stage.start_agents("ContextAg", "TrAg", "FrAg")

    async def top(voter):
        return [place.id for place in (await client.ask(Request(user="ana", k=1, voters=[voter]))).places]

    for write, voter, before, after in (
        (Rate(user="ana", place="p7", rating=4), "ContextAg", ["p7"], ["p8"]),
        (CheckIn(user="ana", place="p7"), "ContextAg", ["p7"], ["p8"]),
        (Trust(user="ana", trusts="bo"), "TrAg", [], ["p7"]),
        (Befriend(user="ana", friend="cy"), "FrAg", [], ["p7"]),
    ):
        assert await top(voter) == before
        await client.record(write)
        assert await top(voter) == after
        await client.record(write.model_copy(update={"remove": True}))
        assert await top(voter) == before


async def test_agents_compact_when_it_is_due_and_after_a_tuning(stage, monkeypatch):
    monkeypatch.setattr(generations, "is_due", lambda *_: False)
    monkeypatch.setattr(mirror, "SMALL", 0)
    monkeypatch.setattr(mirror, "LAG_PER_ROW_S", 100)
    stage.load(places=PLACES)
    client = await stage.start_agents("ContextAg")

    def have_compacted(version):
        return [agent.mirror.at(version).base.version == version for agent in stage.agents.values()]

    version = (await client.record(CheckIn(user="ana", place="p1"))).version
    assert have_compacted(version) == [False, False]
    await client.tune()
    assert have_compacted(version) == [True, True]
    version = (await client.record(CheckIn(user="ana", place="p2"))).version
    monkeypatch.setattr(mirror, "LAG_PER_ROW_S", 0)
    await eventually(lambda: all(have_compacted(version)))
