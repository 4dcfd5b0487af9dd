"""Feedback and merging in a running society."""

import asyncio
import json

import pytest

from agents.client import Refused
from agents.common import answer_record
from agents.common.built_in import agent_class
from ontology.acl import Ontology
from ontology.errors import WaymootError
from ontology.recommendation import Request
from ontology.records import CheckIn, Feedback, Forget, Listing, Merge, Taste
from ontology.rows import RowsWanted
from tests.agents.test_access import person, read_apart
from tests.support.waiting import eventually
from waymoot.store import answers, log

VISITOR = "zebedee"


@pytest.fixture
async def operator(stage):
    stage.load(places="id\na\nb\nc")
    return await stage.start_agents("ContextAg")


def on(answer, kind="open", user="ana", position=0, **fields):
    place = answer.places[position].id
    return Feedback(user=user, place=place, kind=kind, conversation=answer.conversation, **fields)


async def counts(operator):
    return (await operator.roll(engagement=True)).engagement


async def test_feedback_sent_at_once_is_counted_by_any_replica_and_the_counts_outlast_them(stage, operator):
    replicas = [await stage.start(agent_class(name)(stage.home)) for name in ("CorAg", "ContextAg")]

    async def are_two():
        return [agent.replicas for agent in (await operator.roll()).agents] == [2, 2]

    await eventually(are_two)
    await eventually(lambda: all(agent.roster.siblings() for agent in (*replicas, *stage.agents.values())))
    ana = await person(stage, "ana")
    for _ in range(10):
        feedback = on(await ana.ask(Request(k=2, offset=1)))
        assert [receipt.note for receipt in await ana.record_all([feedback] * 2)] == [None] * 2
    for agent in (*replicas, *stage.agents.values()):
        await agent.stop()
    stage.log.create(is_new_society=False)
    await stage.start(agent_class("CorAg")(stage.home))
    found = await counts(operator)
    assert (found.answers, found.acted_on, found.by_rank[2].opened, list(found.by_rank)) == (10, 10, 10, [2, 3])


async def test_feedback_can_name_an_answer_that_has_left_the_log_and_no_other_users_of_a_batch(
    stage, operator, monkeypatch
):
    monkeypatch.setattr(log, "MAX_BYTES", 1)
    answer, _ = await operator.ask_all([Request(user="ana"), Request(user="bo")])
    await stage.logged((await operator.ask(Request(user="cy"))).conversation)
    assert not stage.log.since(0, answer.conversation)
    assert (await operator.record(on(answer))).note is None
    with pytest.raises(Refused, match="none of this user's"):
        await (await person(stage, "cy")).record(on(answer, user="cy"))


async def test_an_answer_that_cannot_be_recorded_is_given_and_its_feedback_is_kept(operator, monkeypatch):
    def fail(*_):
        raise WaymootError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(answers, "record", fail)
        answer = await operator.ask(Request(user="ana"))
    await operator.ask(Request(user="bo"))
    assert "without its conversation" in (await operator.record(on(answer))).note


async def test_a_locked_log_delays_an_answer_only_briefly(stage, operator, monkeypatch):
    monkeypatch.setattr(answer_record, "PATIENCE_S", 0.01)
    with stage.log.writing():
        answer = await operator.ask(Request(user="ana"))
    await stage.logged(answer.conversation)
    assert (await operator.record(on(answer))).note is None


async def test_a_merge_shows_in_the_very_next_answer_and_takes_accounts_and_conversations_along(stage, operator):
    stage.enrol("phone", "person", VISITOR)
    phone = await stage.client("phone")
    earlier = await phone.ask(Request())
    await phone.record(CheckIn(user=VISITOR, place="a"))
    body = json.dumps([{"act": "merge", "from": VISITOR, "into": "ana"}])
    reply = await stage.send(operator, "ContextAg", body, ontology=Ontology.RECORDS)
    assert "accounts that now act as the other user: 1" in reply.content
    assert [place.id for place in (await phone.ask(Request(user="ana"))).places] == ["b", "c"]
    assert (await phone.record(on(earlier, "save"))).note is None
    assert (await counts(operator)).saved == 1


async def test_forgetting_leaves_no_byte_of_tastes_feedback_or_an_id_that_was_merged_in(stage, operator):
    stage.enrol(VISITOR, "person", VISITOR)
    phone = await stage.client(VISITOR)
    for place in ("secret-den", "secret-gone"):
        await operator.record(Listing(id=place, particulars={"private_to": VISITOR}))
    await operator.record(Listing(id="secret-gone", remove=True))
    answer = await phone.ask(Request(candidates=["secret-den"]))
    writes = [on(answer, "save", VISITOR, key="k"), Taste(user=VISITOR, category="secret-taste", likes=True, key="k")]
    writes += [Merge(from_=VISITOR, into="go-between", key="k"), Merge(from_="go-between", into="annabel", key="k")]
    assert [receipt.version > 0 for receipt in await operator.record_all(writes)] == [True] * 4
    await operator.record(on(answer, "open", "annabel"))
    await operator.ask(Request(user=VISITOR))
    assert len((await operator.rows(RowsWanted(table="feedback", user="annabel"))).items) == 2

    await operator.record(Forget(user="annabel"))
    for write in writes:
        await operator.record(write)
    await operator.record(CheckIn(user="last", place="a"))
    await eventually(lambda: stage.log.openings(None, 1, "last"))
    kept = b"".join(read_apart(file) for file in stage.home.folder.rglob("*") if file.is_file())
    traces = "secret-", VISITOR, "go-between", "annabel", answer.conversation
    assert [trace for trace in traces if trace.encode() in kept] == []
    assert (await counts(operator)).saved == 1


async def test_the_commands_record_list_and_merge_feedback_and_status_shows_its_counts(stage, operator):
    answer = await operator.ask(Request(user=VISITOR))

    def commands():
        run = stage.society.run
        run("feedback", VISITOR, "b", "Save", "--conversation", answer.conversation)
        run("merge", VISITOR, "ana")
        listed = stage.society.json("rows", "feedback", "--user", "ana", "--place", "b")
        run("feedback", "ana", "b", "--remove")
        return listed["items"], run("status", status=None).stdout

    (row,), status = await asyncio.to_thread(commands)
    assert (row["kind"], row["conversation"]) == ("save", answer.conversation)
    assert (await operator.rows(RowsWanted(table="feedback", user="ana"))).items == []
    assert "rank 2 1 1 (100.0%) 1 0 1 (100.0%) 0" in " ".join(status.split())
