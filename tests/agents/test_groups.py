"""Groups in a running society."""

import asyncio
import json

import pytest

from agents.client import Refused
from agents.common import chair
from agents.delegateag import DelegateAg
from interfaces.traces import Trace
from ontology.accounts import DELEGATES
from ontology.acl import Ontology, Performative
from ontology.recommendation import Request
from ontology.records import Consent, Feedback, Forget, Listing, Taste
from tests.agents.test_access import person, read_apart
from tests.support.data import society_of
from tests.support.groups import load_town
from tests.support.waiting import eventually
from waymoot.evaluation.offline import negotiate
from waymoot.groups.strategy import Strategy
from waymoot.store.mirror import Mirror


def group(user="ana", others=("bo", "cy"), **fields):
    return Request(user=user, with_=list(others), method="tuned", **fields)


def ids(answer):
    return [place.id for place in answer.places]


@pytest.fixture
async def operator(stage):
    load_town(stage)
    operator = await stage.start_agents("ContextAg", "ClusterAg")
    stage.pool = [await stage.start(DelegateAg(stage.society.login(name))) for name in DELEGATES]
    return operator


async def minutes_of(stage, answer):
    return Trace.of(await stage.logged(answer.conversation)).groups[0]


async def seated(stage, operator, name):
    async def is_present():
        return any(each.name == name and each.ready for each in (await operator.roll()).delegates)

    await eventually(is_present)


async def test_delegates_negotiate_over_xmpp_to_a_market_and_the_answer_names_nobody(stage, operator):
    bo = await person(stage, "bo")
    answer = await bo.ask(group(None, ["cy", "ana"], k=4))
    assert (ids(answer)[0][:6], len(answer.places), answer.group.agreed) == ("market", 4, True)
    assert not any(f'"{name}"' in answer.model_dump_json() for name in ("ana", "cy"))
    offline = society_of(Mirror(stage.store).latest(), tuned=False)
    offline.proposers = {name: offline.proposers[name] for name in ("ContextAg", "ClusterAg")}
    assert ids(answer) == ids(await operator.ask(group(k=4))) == negotiate(offline, group(k=4)).order

    said = [entry for entry in await stage.logged(answer.conversation) if entry.acl.ontology == Ontology.GROUP]
    assert {entry.sender for entry in said} == {"CorAg", *DELEGATES[:3]}
    assert {"cfp", "propose", "accept-proposal", "query-ref", "inform"} <= {entry.performative for entry in said}
    for member, delegate in (await minutes_of(stage, answer)).delegates.items():
        heard = "".join(entry.acl.content for entry in said if entry.receiver == delegate)
        assert [name for name in ("ana", "bo", "cy") if f'"{name}"' in heard or f" {name}" in heard] == [member]
        assert heard.count('"utilities"') == 1


async def test_a_person_takes_along_only_friends_who_have_groups_on_and_names_no_places(stage, operator):
    ana = await person(stage, "ana")
    outcomes = await ana.ask_all([group(others=[other]) for other in ("di", "zed", "nobody")])
    assert {(each.cause, each.error.rpartition(" ")[0]) for each in outcomes} == {
        ("forbidden", "with: you can take along only friends who have turned groups on, so not")
    }
    probes = [group(candidates=["pub1"]), group(text="Pub Oak"), Request(rule="copeland"), Request(weights={"FrAg": 1})]
    assert [outcome.cause for outcome in await ana.ask_all(probes)] == ["forbidden"] * 4

    first = await ana.ask(group())
    await (await person(stage, "cy")).record(Consent(user="cy", groups=False))
    with pytest.raises(Refused, match="so not cy"):
        await ana.ask(Request(follows=first.conversation))
    assert (await operator.ask(group(others=["cy", "di", "zed"], candidates=["pub1"]))).group.size == 4
    with pytest.raises(Refused, match="acts only as its own user"):
        await ana.record(Consent(user="cy", groups=True))


async def test_a_seated_delegate_plays_its_own_strategy_and_can_have_no_other_ranking(stage, operator):
    class Stubborn(Strategy):
        def risk(self, table):
            return 1

    stage.enrol("Stubborn", "delegate", "cy")
    stubborn = await stage.start(DelegateAg(stage.society.login("Stubborn"), Stubborn))
    await seated(stage, operator, "Stubborn")
    minutes = await minutes_of(stage, await operator.ask(group()))
    assert minutes.delegates == {"ana": "delegate1", "bo": "delegate2", "cy": "Stubborn"}
    assert not any("cy" in each.offers for each in minutes.rounds[1:])

    for body in ('[{"seat": "guess"}]', '[{"user": "ana"}]'):
        reply = await stage.send(stubborn, "CorAg", body, Performative.QUERY_REF, Ontology.GROUP)
        assert reply.performative == "refuse"
    assert json.loads((await stage.send(stubborn, "CorAg", '[{"user": "cy"}]')).content)[0]["cause"] == "forbidden"


async def test_a_seat_is_of_no_use_to_another_delegate(stage, operator):
    stage.enrol("Slow", "delegate", "cy")
    replies = []

    async def lend_seat(acl):
        body = json.dumps([{"seat": json.loads(acl.content)[0]["seat"]}])
        for agent in (stage.pool[0], slow) if acl.performative == "cfp" else ():
            replies.append(await stage.send(agent, "CorAg", body, Performative.QUERY_REF, Ontology.GROUP))
        return "refuse", '[{"refused": "no"}]'

    slow = await stage.scripted("Slow", lend_seat, announce=True)
    await seated(stage, operator, "Slow")
    await operator.ask(group())
    assert [reply.performative for reply in replies] == ["refuse", "inform"]


@pytest.mark.parametrize("fault", ["stalls", "fails", "offers a veto"])
async def test_a_faulty_delegate_costs_its_voice_but_not_its_members_vetoes(stage, operator, monkeypatch, fault):
    monkeypatch.setattr(chair, "REPLY_S", 1)
    await operator.record(Taste(user="cy", category="steak_house", likes=False))
    await operator.record(Feedback(user="cy", place="market1", kind="dismiss"))
    stage.enrol("Faulty", "delegate", "cy")

    async def answer(acl):
        return {"fails": ("failure", "nonsense"), "offers a veto": ("propose", '[{"places": ["steak1"]}]')}.get(fault)

    await stage.scripted("Faulty", answer, announce=True)
    await seated(stage, operator, "Faulty")
    answer = await operator.ask(group(k=12))
    assert (len(answer.places), answer.group.absent) == (8, 1)
    assert not {"steak1", "steak2", "steak3", "market1"} & set(ids(answer))
    assert (await minutes_of(stage, answer)).rounds[0].lost == ["cy"]


async def test_without_any_delegate_the_fair_rule_decides(stage, operator):
    await operator.record(Taste(user="cy", category="steak_house", likes=False))
    await asyncio.gather(*(delegate.stop() for delegate in stage.pool))
    answer = await operator.ask(group())
    assert (answer.group.agreed, answer.group.absent, ids(answer)[0][:6]) == (False, 3, "market")
    assert not any(place.startswith("steak") for place in ids(answer))


async def test_twenty_groups_at_once_all_get_answers_and_so_does_a_batch_of_all_kinds(stage, operator):
    answers = await asyncio.gather(*(operator.ask(group(others=["bo", "cy", f"u{n}"])) for n in range(20)))
    assert {(len(answer.places), answer.group.size) for answer in answers} == {(10, 4)}

    objection = {"place": ids(answers[0])[0], "because": "kind"}
    again = Request(follows=answers[0].conversation, objections=[objection])
    eight = group(others=list("bcdefgh"))
    batch = await operator.ask_all([group(), Request(user="bo"), again, eight, group(None), Request(user="cy")])
    assert [each.group and each.group.size for each in batch[:4] + batch[5:]] == [3, None, 4, 8, None]
    assert batch[4].cause == "invalid"
    assert batch[2].conversation == answers[0].conversation != batch[0].conversation
    assert not any(place.startswith("market") for place in ids(batch[2]))


async def test_forgetting_a_member_erases_the_groups_conversation_and_ends_it(stage, operator):
    await operator.record(Listing(id="hideaway", particulars={"private_to": "zebedee"}))
    answer = await operator.ask(group(others=["zebedee"], k=20))
    assert "hideaway" not in ids(answer)
    await operator.ask_all([Request(follows=answer.conversation), Request(user="bo")])
    await stage.logged(answer.conversation)
    await operator.record(Forget(user="zebedee"))
    with pytest.raises(Refused, match="no such conversation"):
        await operator.ask(Request(follows=answer.conversation))
    assert not any(b"zebedee" in read_apart(file) for file in stage.home.folder.rglob("*") if file.is_file())
