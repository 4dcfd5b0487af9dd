"""Writes in bulk, merging, and the counts of feedback."""

import asyncio
import json

from prometheus_client.parser import text_string_to_metric_families

from ontology.accounts import PERSONS_BURST
from ontology.content import MAX_ITEMS

SAVE = {"act": "feedback", "user": "ana", "place": "a", "kind": "save"}


async def statuses(http, writes):
    return [outcome.get("status", 200) for outcome in (await http.post("/api/writes", json=writes)).json()]


async def test_writes_in_bulk_are_made_in_order_and_each_has_its_outcome_under_the_callers_role(operator, ana):
    writes = [
        {"act": "place", "id": "new", "particulars": {"name": "New"}},
        {"act": "rate", "user": "ana", "place": "new", "rating": 5},
        {"act": "rate", "user": "ana", "place": "a", "rating": 9},
        SAVE | {"user": "bo"},
        SAVE | {"place": "home"},
        SAVE,
        SAVE | {"remove": True},
        {"act": "merge", "from": "bo", "into": "ana"},
        {"user": "ana"},
        7,
    ]
    assert await statuses(ana, writes) == [403, 404, 422, 403, 404, 200, 200, 403, 422, 422]
    assert await statuses(operator, writes) == [200, 200, 422, 200, 404, 200, 200, 200, 422, 422]
    assert len((await ana.get("/api/feedback?user=ana")).json()["items"]) == 1
    assert await statuses(ana, [7]) == [422]


async def test_writes_in_bulk_that_are_retried_with_their_keys_are_made_once(operator):
    writes = [{"act": "checkin", "user": "ana", "place": "a", "key": str(number)} for number in range(3)]
    assert [await statuses(operator, writes) for _ in range(2)] == [[200] * 3] * 2
    assert len((await operator.get("/api/checkins?user=ana")).json()["items"]) == 3


async def test_writes_in_bulk_have_a_limit_and_each_counts_toward_a_persons_rate(stage, ana):
    version = stage.store.version()
    refused = await ana.post("/api/writes", json=[SAVE] * (MAX_ITEMS + 1))
    assert (refused.status_code, "at most 100" in refused.text, stage.store.version()) == (422, True, version)
    calls = [ana.post("/api/writes", json=[SAVE] * MAX_ITEMS) for _ in range(PERSONS_BURST // MAX_ITEMS + 2)]
    assert {reply.status_code for reply in await asyncio.gather(*calls)} == {200, 429}


async def test_the_counts_of_feedback_are_the_same_in_the_api_the_metrics_and_status(stage, operator):
    answer = (await operator.post("/api/recommendations", json={"user": "visitor"})).json()
    assert (await operator.post("/api/merge", json={"from": "visitor", "into": "ana"})).is_success
    await operator.post("/api/feedback", json=SAVE | {"conversation": answer["conversation"]})
    counts = (await operator.get("/api/engagement")).json()
    status = await asyncio.to_thread(stage.society.run, "status", "--json", status=None)
    assert json.loads(status.stdout)["engagement"] == counts
    assert counts["saved"] == counts["by_rank"]["1"]["saved"] == counts["by_voter"]["ContextAg"]["saved"] == 1

    families = text_string_to_metric_families((await operator.get("/metrics")).text)
    saved = next(family.samples for family in families if family.name == "waymoot_engagement_saved")
    assert {(sample.labels["by"], sample.labels["group"]) for sample in saved if sample.value} == {
        ("all", "all"),
        ("rank", "1"),
        ("voter", "ContextAg"),
        ("tuning", "0"),
    }
