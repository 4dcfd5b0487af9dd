"""Second rounds in a running society."""

import json

import pytest

from agents.client import Refused
from agents.common.built_in import agent_class
from ontology.recommendation import Request
from ontology.records import Listing
from tests.agents.test_access import person
from tests.agents.test_groups import ids
from tests.support.groups import load_town
from tests.support.waiting import eventually
from waymoot.store import memos

AT = 60, 25


@pytest.fixture
async def operator(stage):
    load_town(stage)
    return await stage.start_agents("ContextAg")


def objecting(answer, place, because, **fields):
    return Request(follows=answer.conversation, objections=[{"place": place, "because": because}], **fields)


@pytest.mark.parametrize("method", ["tuned", "paper"])
async def test_objections_add_up_and_the_proposers_hear_them_through_a_restart(stage, operator, method):
    ana = await person(stage, "ana")
    first = await ana.ask(Request(at=AT, k=12, method=method, open_now=False))
    km = {place.id: place.distance_km for place in first.places}
    assert set(ids(await ana.ask(objecting(first, "vegan1", "this")))) == set(km) - {"vegan1"}

    def ballots():
        return [each for each in stage.log.since(0, first.conversation, whole=True) if each.performative == "propose"]

    await eventually(lambda: len(ballots()) == 2)  # the log is written after the answer
    for name, agent in stage.agents.items():
        await agent.stop()
        await stage.start(agent_class(name)(stage.home))
    await stage.present(operator, "ContextAg")
    await ana.ask(objecting(first, "steak2", "kind"))
    last = await ana.ask(objecting(first, "market3", "far"))
    assert set(ids(last)) == {"vegan2", "vegan3", "market1", "market2", "pub1", "pub2"}
    assert (last.conversation, last.method) == (first.conversation, method)

    await eventually(lambda: len(ballots()) == 4)
    assert set(json.loads(ballots()[-1].acl.content)[0]["places"]) == set(ids(last))


async def test_a_round_changes_only_what_it_states_and_one_that_leaves_nothing_is_dropped(stage, operator):
    first = await operator.ask(Request(user="ana", at=AT, k=2, offset=1, categories=["pub"], open_now=False))
    assert ids(await operator.ask(Request(follows=first.conversation))) == ["pub1", "pub2"]
    nothing = await operator.ask(objecting(first, "pub1", "far"))
    assert (nothing.places, nothing.notes) == ([], ["the objections leave no place; ask afresh, without `follows`"])
    assert ids(await operator.ask(Request(follows=first.conversation, k=10))) == ["pub1", "pub2", "pub3"]


async def test_only_the_first_asker_can_follow_and_only_for_an_hour(stage, operator, monkeypatch):
    ana, bo = await person(stage, "ana"), await person(stage, "bo")
    first = await ana.ask(Request())
    refusals = [await client.ask_all([Request(follows=first.conversation)]) for client in (bo, operator)]
    assert refusals == [await bo.ask_all([Request(follows="c-never")])] * 2
    assert refusals[0][0].cause == "unknown"
    assert (await ana.ask(Request(follows=first.conversation))).places
    now = memos.time()
    monkeypatch.setattr(memos, "time", lambda: now + memos.KEPT_S + 1)
    assert await ana.ask_all([Request(follows=first.conversation)]) == refusals[0]


async def test_an_objection_that_cannot_hold_says_why_and_tells_nothing_of_a_private_place(stage, operator):
    await operator.record(Listing(id="hideaway", particulars={"private_to": "bo"}))
    ana = await person(stage, "ana")
    first = await ana.ask(Request())
    for place in ("hideaway", "nowhere"):
        with pytest.raises(Refused, match=f"^objections: the store lists no place {place}$"):
            await ana.ask(objecting(first, place, "kind"))
    with pytest.raises(Refused, match="needs a position"):
        await ana.ask(objecting(first, "pub3", "far"))
    assert "pub3" not in ids(await ana.ask(objecting(first, "pub3", "far", at=AT, open_now=False)))


async def test_one_request_of_a_batch_is_followed_by_its_user(stage, operator):
    requests = [Request(user="ana", k=1), Request(user="bo", k=2), Request(user="cy", k=3), Request(user="cy", k=4)]
    follows = (await operator.ask_all(requests))[0].conversation
    outcomes = await operator.ask_all([Request(follows=follows, user=user) for user in ("bo", "cy", None)])
    assert (len(outcomes[0].places), outcomes[1].cause, outcomes[2].cause) == (2, "invalid", "invalid")


async def test_a_client_keeps_its_own_conversation_id_in_the_reply(stage, operator):
    first = await operator.ask(Request(user="ana", k=1))
    reply = await stage.send(operator, "CorAg", json.dumps([{"follows": first.conversation}]))
    assert json.loads(reply.content)[0]["conversation"] == first.conversation != reply.conversation_id


async def test_a_persons_limits_hold_for_what_a_round_takes_over_and_only_the_latest_round_is_kept(stage, operator):
    ana, long_ids = await person(stage, "ana"), [f"{number:0100}" for number in range(6000)]
    follows = (await ana.ask(Request(exclude=long_ids))).conversation
    with pytest.raises(Refused, match="over 1 MiB"):
        await ana.ask(Request(follows=follows, candidates=long_ids))
    outcomes = await ana.ask_all([Request(follows=follows)] * 10)
    assert (len(outcomes[0].places), outcomes[-1].cause) == (10, "too much")
    await eventually(lambda: len(memos.recall(stage.log, stage.jid("ana"), follows, 10)) == 1)
