"""Ten thousand generated faults. Each is made by breaking one part of something sound, so its cause is known."""

import asyncio
import json
from random import Random

from ontology.acl import PROTOCOLS, Ontology, Performative
from ontology.recommendation import Request

TEXT = ["", " ", "\0", "a\nb", "x" * 257]
JUNK = [[[]], {"a": {}}, [None, None, None]]
NOT_TEXT, NOT_NUMBER, NOT_LIST = (
    [1.5, True, *JUNK],
    ["many", float("nan"), float("inf"), *JUNK],
    ["a", 7, [[]], [""], {}],
)
WRONG = {
    "user": [*TEXT, *NOT_TEXT],
    "place": [None, *TEXT, *NOT_TEXT],
    "k": [0, 101, -1, 10**30, 2.5, "3", None, *NOT_NUMBER],
    "at": [[91, 0], [0, 181], [1], [1, 2, 3], "here", [float("nan"), 0], ["a", "b"], *JUNK],
    "when": ["today", "2026-02-30", "1899-12-31", "9999-01-01", 2026, "2026-07-04T25:00", *TEXT, *JUNK],
    "time": ["today", "2026-13-01", "0001-01-01", 1.5, *TEXT, *JUNK],
    "weather": ["nice", "<b>&amp;", *TEXT, *NOT_TEXT],
    "mood": ["hangry", "\u202e", *TEXT, *NOT_TEXT],
    "rating": [0, 5.01, -3, *NOT_NUMBER],
    "temperature": [61, -273, *NOT_NUMBER],
    "radius_km": [0, -1, *NOT_NUMBER],
    "method": ["best", "", *NOT_TEXT],
    "revisit": ["perhaps", 2, None, *JUNK],
    "exclude": NOT_LIST,
    "candidates": NOT_LIST,
    "voters": [[], ["NoAg"], *NOT_LIST],
    "text": ["x" * 201, "a\0", *NOT_TEXT],
    "where": [{"a": []}, {"": "x"}, ["a"], "a=b"],
    "colour": [1, None, "red"],
}
ASKED = [name for name in WRONG if name in (*Request.model_fields, "colour")]
RATED = ["user", "place", "time", "weather", "mood", "rating", "temperature", "colour"]
RATING = {"act": "rate", "user": "ana", "place": "a", "rating": 5}
AGENTS = ["CorAg", "ContextAg", "RatAg", "FrAg", "TrAg", "ClusterAg"]


def broken(random, sound, fields):
    name = random.choice(fields)
    return name, sound | {name: random.choice(WRONG[name])}


def unreadable(random):
    whole = json.dumps([{"user": "ana", "at": [1, 2], "exclude": ["<a>", "&"]}])
    return random.choice(
        [
            whole[: random.randrange(1, len(whole))],
            whole[random.randrange(1, len(whole) - 1) :] + ",",
            "[" * random.randrange(300, 3000),
            json.dumps([{}] * random.randrange(101, 200)),
            random.choice(["[]", "null", "7", '"text"', "{}", '["\\ud800"]', "]]>"]),
        ]
    )


async def test_no_agent_crashes_and_each_fault_is_answered_with_its_cause(stage, caplog):
    random = Random(0)
    stage.load(places="id\na")
    client = await stage.start_agents(*AGENTS[1:])
    http, version = await stage.web(), stage.store.version()

    async def batch(to, ontology, sound, fields):
        names, items = zip(*(broken(random, sound, fields) for _ in range(100)), strict=True)
        reply = await stage.send(client, to, json.dumps(items), ontology=ontology)
        assert reply.performative == "refuse"
        return [name in outcome["error"] for name, outcome in zip(names, json.loads(reply.content), strict=True)]

    async def message():
        performative, ontology = random.choice(list(PROTOCOLS)), random.choice([*Ontology, "poetry"])
        reply = await stage.send(client, random.choice(AGENTS), unreadable(random), performative, ontology=ontology)
        (outcome,) = json.loads(reply.content)
        return [
            reply.performative == Performative.NOT_UNDERSTOOD
            and any(w in outcome["error"] for w in ("JSON", "takes no"))
        ]

    async def call():
        path, sound, fields = random.choice([("recommendations", {"user": "ana"}, ASKED), ("ratings", RATING, RATED)])
        name, body = broken(random, sound, fields)
        reply = await http.post(f"/api/{path}", content=json.dumps(body), headers={"Content-Type": "application/json"})
        return [reply.status_code == 422 and name in reply.json()["error"]]

    named = []
    for _ in range(40):
        asks = batch("CorAg", Ontology.RECOMMENDATION, {"user": "ana"}, ASKED)
        writes = batch("ContextAg", Ontology.RECORDS, RATING, RATED)
        outcomes = await asyncio.gather(asks, writes, *(message() for _ in range(40)), *(call() for _ in range(10)))
        named += [has_its_cause for outcome in outcomes for has_its_cause in outcome]
    assert (len(named), all(named), stage.store.version()) == (10_000, True, version)
    assert (await client.ask(Request(user="ana"))).missing == []
    assert "unforeseen" not in caplog.text
