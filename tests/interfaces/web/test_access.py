"""Tokens, roles, origins and limits."""

import json
import re

from agents.common.enrolment import expel
from interfaces.web.guard import MAX_BODY
from ontology.acl import Ontology
from tests.support.waiting import eventually
from waymoot.store import accounts, tickets
from waymoot.store.tickets import Ticket

OPEN = {"GET /api/health", "GET /api/ready", "POST /api/session"}
FORBIDDEN_TO_ANA = {
    "POST /api/recommendations": {"user": "bo"},
    "POST /api/recommendations?": {"user": "ana", "ballots": True},
    "POST /api/recommendations?&": {"user": "ana", "voters": ["FrAg"]},
    "POST /api/ratings": {"user": "bo", "place": "a", "rating": 1},
    "POST /api/checkins": {"user": "bo", "place": "a"},
    "POST /api/friends": {"user": "bo", "friend": "ana"},
    "POST /api/trust": {"user": "bo", "trusts": "ana"},
    "POST /api/tastes": {"user": "bo", "category": "cafe", "likes": True},
    "DELETE /api/tastes?user=bo&category=cafe": None,
    "POST /api/feedback": {"user": "bo", "place": "a", "kind": "save"},
    "DELETE /api/feedback?user=bo&place=a": None,
    "POST /api/merge": {"from": "bo", "into": "ana"},
    "POST /api/merge?": {"from": "ana", "into": "bo"},
    "DELETE /api/ratings?user=bo&place=a": None,
    "DELETE /api/checkins?user=bo&place=home": None,
    "DELETE /api/friends?user=bo&friend=cy": None,
    "DELETE /api/trust?user=bo&trusts=cy": None,
    "DELETE /api/users/bo": None,
    "PUT /api/places/home": {"private_to": "ana"},
    "PATCH /api/places/home": {"private_to": None},
    "DELETE /api/places/home": None,
    **{f"GET /api/{table}?user=bo": None for table in ("ratings", "checkins", "friends", "trust", "tastes")},
    "GET /api/consents?user=bo": None,
    "GET /api/export?user=bo": None,
    "POST /api/consents": {"user": "bo", "groups": True},
    "DELETE /api/consents?user=bo": None,
    "GET /api/feedback?user=bo": None,
    "GET /api/engagement": None,
    **{
        f"GET /api/{part}": None for part in ("users", "conversations", "conversations/c", "log", "society", "clusters")
    },
    "GET /metrics": None,
}
FOR_EVERY_TOKEN = {
    "GET /api/places",
    "GET /api/places/x",
    "GET /api/map",
    "GET /api/basemap",
    "GET /api/streets",
    "GET /api/kinds",
    "GET /api/credits",
    "GET /api/session",
    "DELETE /api/session",
}


async def operations(operator):
    paths = (await operator.get("/openapi.json")).json()["paths"]
    return {f"{method.upper()} {re.sub('{.*}', 'x', path)}" for path, methods in paths.items() for method in methods}


async def test_every_route_but_the_open_ones_answers_401_to_a_missing_or_wrong_token(stage, operator):
    closed = (await operations(operator) | {"GET /openapi.json"}) - OPEN
    code = tickets.issue(stage.store, stage.jid("operator"), Ticket.CODE)
    assert len(closed) > 25
    for token in (None, "wrong", code):
        stranger = await stage.http(token)
        replies = {route: await stranger.request(*route.split(), content="{") for route in closed}
        assert {(r.status_code, *r.json(), r.headers["www-authenticate"]) for r in replies.values()} == {
            (401, "error", "Bearer")
        }
    for path in ("/", "/page/main.js", "/api/health"):
        assert (await stranger.get(path)).status_code == 200
    assert (await stranger.get("/page/%2e%2e/app.py")).status_code == 404


async def test_a_persons_token_reaches_nothing_of_another_users(stage, operator, ana):
    def shape(route):
        return re.sub(r"(places|users|conversations)/\w+", r"\1/x", route.partition("?")[0])

    tried = {
        *map(shape, FORBIDDEN_TO_ANA),
        *FOR_EVERY_TOKEN,
        *OPEN,
        "POST /api/recommendations/batch",
        "POST /api/writes",
    }
    assert tried == await operations(operator)
    version = stage.store.version()
    for route, body in FORBIDDEN_TO_ANA.items():
        assert (await ana.request(*route.split(), json=body)).status_code == 403, route
    own, other = (await ana.post("/api/recommendations/batch", json=[{"user": "ana"}, {"user": "bo"}])).json()
    assert (len(own["places"]), other) == (3, {"error": "a person's account acts only as its own user"})
    assert stage.store.version() == version

    for path in ("/api/places", "/api/places?id=home", "/api/places?q=flat", "/api/map"):
        assert "home" not in (await ana.get(path)).text
        assert "home" in (await operator.get(path)).text
    for place in ("home", "nope"):
        assert (await ana.get(f"/api/places/{place}")).status_code == 404
        assert (await ana.post("/api/checkins", json={"user": "ana", "place": place})).status_code == 404


async def test_a_request_crosses_xmpp_under_the_callers_role_and_is_forgotten_with_them(stage, ana):
    answer = (await ana.post("/api/recommendations", json={"user": "ana"})).json()
    first = (await stage.logged(answer["conversation"]))[0]
    assert (first.sender, first.acl.x_on_behalf_of) == ("web", stage.jid("phone"))
    assert "pending" in (await ana.post("/api/friends", json={"user": "ana", "friend": "bo"})).json()["note"]
    await ana.post("/api/recommendations", json={"user": "bo"})
    assert (await ana.delete("/api/users/ana")).status_code == 200
    assert (await ana.get("/api/session")).status_code == 401
    assert not [entry for entry in stage.log.since(0, whole=True) if entry.acl.x_on_behalf_of]


async def test_only_the_gateway_speaks_for_others_and_only_for_clients(stage, operator):
    stage.enrol("phone", "person", "ana")
    phone, body = await stage.client("phone"), json.dumps([{"user": "bo"}])
    attempts = [(phone, "operator"), (stage.gateway, None), (stage.gateway, "nobody"), (stage.gateway, "operator")]
    replies = [
        await stage.send(who, "CorAg", body, **({"x_on_behalf_of": stage.jid(name)} if name else {}))
        for who, name in attempts
    ]
    assert [reply.performative for reply in replies] == ["refuse", "refuse", "refuse", "inform"]
    behalf = {"ontology": Ontology.RECOMMENDATION, "x_on_behalf_of": stage.jid("CorAg")}
    assert (await stage.send(stage.gateway, "ContextAg", body, "query-ref", **behalf)).performative == "refuse"
    proposer = await stage.http(stage.enrol("Outsider", "proposer").token)
    assert (await proposer.get("/api/places")).status_code == 403


async def test_a_code_signs_in_once_and_a_session_ends_with_its_sign_out_its_time_or_its_account(
    stage, ana, monkeypatch
):
    anybody, jid = await stage.http(), stage.jid("phone")

    async def sign_in(code):
        return (await anybody.post("/api/session", json={"code": code})).json().get("token")

    async def status(token):
        return (await (await stage.http(token)).get("/api/session")).status_code

    code = tickets.issue(stage.store, jid, Ticket.CODE)
    first, second = await sign_in(code), await sign_in(ana.headers["authorization"].split()[1])
    assert [await sign_in(code), await sign_in(first), await status(first)] == [None, None, 200]
    assert not any(first.encode() in file.read_bytes() for file in stage.home.folder.glob("*.db*"))
    await (await stage.http(first)).delete("/api/session")
    assert [await status(first), await status(second)] == [401, 200]

    with monkeypatch.context() as past:
        past.setattr(tickets.time, "time", lambda: 0)
        old_session, old_code = (tickets.issue(stage.store, jid, kind) for kind in (Ticket.SESSION, Ticket.CODE))
    assert [await status(old_session), await sign_in(old_code)] == [401, None]

    expel(stage.home, stage.store, accounts.find(stage.store, jid))
    stage.enrol("phone", "operator")
    assert await status(second) == 401


async def test_the_stream_of_the_log_is_live_resumes_and_ends_with_its_token(stage, operator):
    watcher = await stage.http(stage.enrol("watcher", "operator").token)
    async with watcher.stream("GET", "/api/log") as stream:
        lines = stream.aiter_lines()
        start = (await anext(lines)).removeprefix("id: ")
        await operator.post("/api/checkins", json={"user": "cy", "place": "b"})
        while "cy checks in at b" not in await anext(lines):
            pass
        expel(stage.home, stage.store, accounts.find(stage.store, stage.jid("watcher")))
        async for _ in lines:
            pass
    assert "cy checks in" in (await operator.get("/api/log?seconds=0", headers={"Last-Event-ID": start})).text


async def test_other_origins_are_refused_unless_the_setting_names_them(stage, operator):
    async def reply(origin, method="GET"):
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "PUT",
            "Access-Control-Request-Headers": "authorization",
        }
        got = await operator.request(method, "/api/places", headers=headers)
        return got.status_code, got.headers.get("access-control-allow-origin")

    for method in ("GET", "OPTIONS"):
        assert await reply("https://app.example", method) == (200, "https://app.example")
        for origin in ("https://app.example.evil.test", "http://127.0.0.1:1", "null"):
            assert await reply(origin, method) == (403, None)
    assert await reply(stage.gateway.url) == (200, None)


async def test_errors_have_one_shape_and_the_status_that_fits(stage, operator):
    async def chunks():
        for _ in range(5):
            yield b" " * (MAX_BODY // 4)

    as_json = {"headers": {"Content-Type": "application/json"}}
    cases = [
        ("POST /api/recommendations", {"json": {"user": "ana", "colour": 1}}, 422, "colour: unknown field"),
        ("POST /api/recommendations", {"json": {"user": "ana", "voters": ["x"]}}, 422, "voters: each should be"),
        ("POST /api/recommendations", {"content": '{"user": "ana", "\\ud800": NaN}'} | as_json, 422, ""),
        ("POST /api/recommendations", {"content": '{"user": "\\ud800"}'} | as_json, 422, "user: should hold no"),
        ("POST /api/ratings", {"json": {"user": "ana", "place": "a", "rating": True}}, 422, "should be a number"),
        ("POST /api/recommendations", {"content": "{"} | as_json, 400, "not JSON"),
        ("POST /api/recommendations", {"data": {"user": "ana"}}, 400, "Content-Type"),
        ("POST /api/recommendations", {"content": b" " * (MAX_BODY + 1)}, 413, "4,096 KiB"),
        ("POST /api/recommendations", {"content": chunks()}, 413, "4,096 KiB"),
        ("POST /api/recommendations/batch", {"json": [{"user": "ana"}] * 101}, 422, "at most 100"),
        ("POST /api/ratings", {"json": {"user": "ana", "place": "x", "rating": 5}}, 404, "no place"),
        ("DELETE /api/friends?user=a&friend=a", {}, 422, "themselves"),
        ("GET /api/places?limit=0", {}, 422, "limit: should be"),
        ("GET /api/nothing", {}, 404, "Not Found"),
        ("PUT /api/ratings", {}, 405, "Not Allowed"),
    ]
    for route, options, status, cause in cases:
        reply = await operator.request(*route.split(), **options)
        assert (reply.status_code, list(reply.json())) == (status, ["error"]), reply.text
        assert cause in reply.json()["error"]

    await stage.agents["FrAg"].stop()
    unready = await operator.get("/api/ready")
    assert (unready.status_code, "FrAg" in unready.json()["error"]) == (503, True)
    stage.society.process.kill()
    await eventually(lambda: not stage.gateway.online.is_set())
    assert (await operator.post("/api/recommendations", json={"user": "ana"})).status_code == 503
    assert (await operator.get("/api/health")).status_code == 200
