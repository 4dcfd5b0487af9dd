import asyncio
import json
import subprocess
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agents.client import Refused
from ontology.records import Trust
from ontology.rows import RowsWanted
from tests.support.processes import WAYMOOT
from tests.support.waiting import eventually


async def offered(http, user="ana", **fields):
    return [
        place["id"]
        for place in (await http.post("/api/recommendations", json={"user": user} | fields)).json()["places"]
    ]


async def pages(http, path, **query):
    found = []
    while True:
        page = (await http.get(path, params=query | {"limit": 2})).json()
        assert len(page["items"]) <= 2
        found += page["items"]
        if page["next"] is None:
            return found
        query["after"] = page["next"]


async def test_each_write_is_listed_and_can_be_taken_back(operator):
    writes = {
        "ratings": ({"place": "a"}, {"rating": 4.5, "mood": "happy"}),
        "checkins": ({"place": "b"}, {"time": "2026-07-04T18:30:00Z"}),
        "friends": ({"friend": "bo"}, {}),
        "trust": ({"trusts": "bo"}, {"degree": 3}),
        "tastes": ({"category": "Café & bar"}, {"likes": False}),
        "feedback": ({"place": "a", "kind": "save"}, {"time": "2026-07-04T18:30:00Z"}),
    }
    for table, (key, rest) in writes.items():
        key = key | {"user": "a/../ü?"}
        await operator.post(f"/api/{table}", json=key | rest)
        (row,) = await pages(operator, f"/api/{table}", user=key["user"])
        assert (key | rest).items() <= row.items()
        assert await pages(operator, "/api/users") == [key["user"], "bo", "cy"]
        await operator.delete(f"/api/{table}", params=key)
        assert await pages(operator, f"/api/{table}", user=key["user"]) == []
    assert await pages(operator, "/api/users", q="B") == ["bo"]
    assert [row["place"] for row in await pages(operator, "/api/ratings", user="bo")] == ["b", "a"]


async def test_a_hidden_place_is_not_offered_or_searched_but_stays_in_histories(stage, operator, ana):
    stage.load(credits="source,credit,licence\nGuide,© The Guide,CC0")
    await operator.patch("/api/places/a", json={"hidden": True, "attributes": {"wifi": "yes"}})
    answer = (await ana.post("/api/recommendations", json={})).json()
    assert [place["id"] for place in answer["places"]] == ["b", "c"]
    assert answer["credits"] == (await ana.get("/api/credits")).json() != []
    assert [[place["id"] for place in await pages(http, "/api/places", q="caf")] for http in (ana, operator)] == [
        [],
        ["a"],
    ]
    assert (await ana.get("/api/places/a")).json()["attributes"] == {"wifi": "yes"}
    assert (await ana.post("/api/ratings", json={"user": "ana", "place": "a", "rating": 4})).is_success
    await operator.patch("/api/places/a", json={"hidden": False, "name": "Sunrise Corner"})
    assert await offered(operator, None, text="sunrise") == ["a"]


async def test_a_place_is_added_changed_and_removed_and_the_very_next_answer_shows_it(operator):
    path, night = "/api/places/node/7", {"when": "2026-07-04T23:00", "at": [50, 50], "k": 1}
    await operator.put(path, json={"name": "Kiosk", "lat": 50, "lon": 50, "categories": ["shop", "cafe"]})
    assert await offered(operator, **night) == ["node/7"]
    await operator.patch(path, json={"opening_hours": "08:00-20:00"})
    assert await offered(operator, **night) != ["node/7"]
    assert "cannot be read" in (await operator.patch(path, json={"opening_hours": "late", "name": None})).json()["note"]
    place = (await operator.get(path)).json()
    assert (place["name"], place["lat"], place["categories"], place["opening_hours"]) == (
        None,
        50,
        ["shop", "cafe"],
        "late",
    )
    assert (await operator.patch(path, json={"lat": None})).status_code == 422
    assert (await operator.put(path, json=place | {"categories": None})).is_success
    await operator.put(path, json={"name": "Stall"})
    assert (await operator.get(path)).json()["lat"] is None

    for removed in (path, "/api/places/a", "/api/places/home"):
        assert [(await operator.delete(removed)).status_code for _ in range(2)] == [200, 404]
    assert await offered(operator, "bo", revisit=True) == ["b", "c"]
    assert [len(await pages(operator, f"/api/{table}", user="bo")) for table in ("ratings", "checkins")] == [2, 0]
    assert (await operator.patch(path, json={})).status_code == 404
    assert [(await operator.delete(f"/api/places/{place}")).status_code for place in "bc"] == [200, 422]


async def test_places_are_searched_by_words_category_and_box(operator):
    async def found(**query):
        return [place["id"] for place in await pages(operator, "/api/places", **query)]

    assert await found() == ["a", "b", "c", "home"]
    assert [await found(q="ETE café"), await found(category="Bar"), await found(q="%")] == [["a"], ["b"], []]
    assert await found(west=179, east=-179) == await found(west=-181, east=-179) == ["c"]


async def test_conversations_are_found_by_user_words_and_id(operator):
    ids = [(await operator.post("/api/recommendations", json={"user": user})).json()["conversation"] for user in "xyz"]
    trace = (await operator.get(f"/api/conversations/{ids[-1]}?wait=5")).json()
    assert (trace["messages"][0]["content"][0]["user"], trace["votes"][0]["tally"][0]["id"]) == ("z", "a")

    async def found(q):
        return [line["conversation"] for line in await pages(operator, "/api/conversations", q=q)]

    await eventually(lambda: found(ids[0]))
    assert [await found("bar b"), await found("for y"), await found(ids[0])] == [ids[::-1], ids[1:2], ids[:1]]


async def test_the_list_of_conversations_and_the_stream_of_the_log_show_lines_without_their_bodies(stage, operator):
    answer = (await operator.post("/api/recommendations", json={"user": "ana"})).json()
    await stage.logged(answer["conversation"])
    listed = (await operator.get("/api/conversations")).json()["items"][0]
    events = (await operator.get("/api/log?seconds=0", headers={"Last-Event-ID": "0"})).text
    streamed = json.loads(events.split("data: ")[1].splitlines()[0])
    assert (
        list(listed) == list(streamed) == ["id", "time", "conversation", "sender", "receiver", "performative", "gist"]
    )


async def test_metrics_count_answers_and_name_no_user(operator):
    await operator.post("/api/recommendations/batch", json=[{"user": "secret"}, {"user": "secret"}, 7])
    await operator.delete("/api/users/secret")
    text = (await operator.get("/metrics")).text
    samples = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples}
    assert samples["waymoot_answers_total", "paper"] == 2
    assert (samples["waymoot_agent_ready", "FrAg"], samples["waymoot_rows", "places"]) == (1, 4)
    assert "secret" not in text


async def test_schemathesis_finds_no_server_error_and_no_reply_that_departs_from_the_schema(stage, operator, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [WAYMOOT.with_name("schemathesis"), "--config-file", Path(__file__).with_name("schemathesis.toml"), "run"]
    command += [f"{stage.gateway.url}/openapi.json", "--checks", checks]
    command += ["--header", f"Authorization: {operator.headers['authorization']}"]

    async def is_ready():
        return (await operator.get("/api/ready")).is_success

    await eventually(is_ready)
    done = await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout


async def test_the_receipt_for_a_private_place_has_only_fields_of_its_schema(operator):
    await operator.put("/api/places/den", json={"private_to": "ana"})
    receipt = (await operator.delete("/api/places/den")).json()
    schema = (await operator.get("/openapi.json")).json()["components"]["schemas"]["Receipt"]
    assert receipt["private_to"] == "ana"
    assert receipt.keys() <= schema["properties"].keys()


async def test_every_listed_row_and_place_can_be_sent_back_and_nothing_changes(stage, operator, ana):
    stage.load(
        places=f"id,categories\nmall,{';'.join(map(str, range(60)))}",
        ratings="user,place,rating,weather,model_labelled\nana,a,2.5,rain,weather\nana,unlisted,3,,",
        checkins="user,place,time,count\nana,a,,12\nana,b,2026-01-04T12:00,3",
        friends="user,friend,pending\nbo,ana,\ncy,ana,yes\nana,di,yes",
        trust="user,trusts\nana,stranger",
        feedback="user,place,kind,time,conversation\nana,a,save,,from elsewhere\nana,a,dismiss,2026-01-04T12:00,",
    )
    await operator.post("/api/checkins", json={"user": "ana", "place": "a"})
    for table in ("ratings", "checkins", "friends", "trust", "feedback"):
        before = await pages(ana, f"/api/{table}", user="ana")
        assert {
            (await http.post(f"/api/{table}", json=row)).status_code for row in before for http in (ana, operator)
        } == {200}
        assert await pages(ana, f"/api/{table}", user="ana") == before
    assert [row["count"] for row in await pages(ana, "/api/checkins", user="ana", place="a")] == [1, 12]

    before = await pages(operator, "/api/places")
    assert {(await operator.put(f"/api/places/{place['id']}", json=place)).status_code for place in before} == {200}
    assert await pages(operator, "/api/places") == before


async def test_a_person_writes_no_tie_in_anothers_name_by_passing_it_off_as_a_listed_row(stage, ana):
    await ana.post("/api/friends", json={"user": "ana", "friend": "bo"})
    version = stage.store.version()
    for table, row in (("friends", {"friend": "ana", "pending": False}), ("trust", {"trusts": "ana"})):
        assert (await ana.post(f"/api/{table}", json=row | {"user": "bo", "seq": 1})).status_code == 403
    assert stage.store.version() == version


async def test_a_user_sees_who_trusts_them_in_the_same_json_everywhere_and_can_end_it(stage, ana):
    stage.load(trust="user,trusts\nbo,ana\ncy,ana\nbo,cy")
    phone, seen = await stage.client("phone"), (await ana.get("/api/trust?trusts=ana")).json()
    assert [row["user"] for row in seen["items"]] == ["cy", "bo"]
    assert (await phone.rows(RowsWanted(table="trust", trusts="ana"))).model_dump(mode="json") == seen
    assert await asyncio.to_thread(stage.society.json, "rows", "trust", "--trusts", "ana") == seen

    assert [(await ana.get(f"/api/trust{query}")).status_code for query in ("?trusts=cy", "")] == [403, 422]
    with pytest.raises(Refused, match="its own user"):
        await phone.rows(RowsWanted(table="trust", trusts="cy"))
    assert (await ana.post("/api/trust", json={"user": "ana", "trusts": "bo"})).status_code == 403
    await ana.delete("/api/trust?user=bo&trusts=ana")
    await phone.record(Trust(user="cy", trusts="ana", remove=True))
    assert await pages(ana, "/api/trust", trusts="ana") == []


async def test_an_edit_of_a_place_that_is_retried_with_its_key_undoes_no_later_one(operator):
    for name in ("First", "Second", "First"):
        await operator.patch("/api/places/a", json={"name": name, "key": name})
    assert (await operator.get("/api/places/a")).json()["name"] == "Second"
