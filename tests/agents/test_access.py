"""Accounts and roles, checked on every message."""

import asyncio
import json
import subprocess
from contextlib import suppress

import pytest

from agents.client import Refused
from agents.common.enrolment import expel
from ontology.acl import Ontology, Performative
from ontology.errors import WaymootError
from ontology.recommendation import Request
from ontology.records import Befriend, CheckIn, Forget, Listing, Rate
from tests.support.waiting import eventually
from waymoot.store import accounts, tickets

CALL = {"request": {"user": "ana"}, "situation": {}, "version": 0, "generation": 0}
ACTIONS = {
    "ask": ("CorAg", Ontology.RECOMMENDATION, "request", {"user": "ana"}),
    "ask for another": ("CorAg", Ontology.RECOMMENDATION, "request", {"user": "bo"}),
    "see ballots": ("CorAg", Ontology.RECOMMENDATION, "request", {"user": "ana", "ballots": True}),
    "pick voters": ("CorAg", Ontology.RECOMMENDATION, "request", {"user": "ana", "voters": ["ContextAg"]}),
    "write": ("ContextAg", Ontology.RECORDS, "request", {"act": "checkin", "user": "ana", "place": "a"}),
    "write for another": ("ContextAg", Ontology.RECORDS, "request", {"act": "checkin", "user": "bo", "place": "a"}),
    "forget another": ("ContextAg", Ontology.RECORDS, "request", {"act": "forget", "user": "cy"}),
    "merge": ("ContextAg", Ontology.RECORDS, "request", {"act": "merge", "from": "cy", "into": "ana"}),
    "tune": ("CorAg", Ontology.TUNING, "request", {}),
    "call the roll": ("CorAg", Ontology.SOCIETY, "query-ref", {}),
    "catch up": ("CorAg", Ontology.SOCIETY, "request", {"version": 1}),
    "call for proposals": ("ContextAg", Ontology.RECOMMENDATION, "cfp", CALL),
    "ask for reasons": ("ContextAg", Ontology.RECOMMENDATION, "accept-proposal", {"call": CALL, "places": ["a"]}),
    "ask the situation": ("ContextAg", Ontology.RECOMMENDATION, "query-ref", {"user": "ana"}),
    "have it learn": ("ContextAg", Ontology.TUNING, "request", {"generation": 9, "version": 1}),
}
ALLOWED = {"operator": set(list(ACTIONS)[:11]), "person": {"ask", "write"}, "proposer": {"catch up"}}


@pytest.fixture
async def operator(stage):
    stage.load(places="id,private_to\na,\nb,\nhome,bo\n")
    return await stage.start_agents("ContextAg", "FrAg")


async def person(stage, user):
    stage.enrol(user, "person", user)
    return await stage.client(user)


@pytest.mark.parametrize("role", ALLOWED)
async def test_each_role_may_do_its_part_and_no_more(stage, operator, role):
    stage.enrol("guest", role, "ana" if role == "person" else None)
    guest = await stage.client("guest")
    replies = {}
    for action, (to, ontology, performative, item) in ACTIONS.items():
        reply = await stage.send(guest, to, json.dumps([item]), performative, ontology=ontology)
        replies[action] = reply.performative
    assert replies == {action: "inform" if action in ALLOWED[role] else "refuse" for action in ACTIONS}


async def test_a_removed_account_is_refused_on_its_open_connection(stage, operator):
    ana = await person(stage, "ana")
    assert (await ana.ask(Request(user="ana"))).places
    accounts.remove(stage.store, accounts.find(stage.store, stage.jid("ana")))
    with pytest.raises(Refused, match="no such account"):
        await ana.ask(Request(user="ana"))


async def test_an_old_connection_does_not_pass_for_a_new_account_of_the_same_name(stage, operator):
    ana = await person(stage, "ana")
    expel(stage.home, stage.store, accounts.find(stage.store, stage.jid("ana")))
    stage.enrol("ana", "operator")
    assert "did not let" in str(await asyncio.wait_for(ana.lost, 60))


async def test_a_write_that_its_sender_has_given_up_on_is_not_made(stage, operator):
    body = '[{"act": "checkin", "user": "ana", "place": "a"}]'
    reply = await stage.send(operator, "ContextAg", body, ontology=Ontology.RECORDS, reply_by="2020-01-01T00:00Z")
    assert (reply.performative, stage.store.version()) == ("refuse", 1)


async def test_a_person_who_announces_and_proposes_gets_no_vote(stage, operator):
    stage.enrol("mallory", "person", "mallory")
    mallory = await stage.scripted("mallory", announce=True)
    await eventually(lambda: stage.jid("mallory") in stage.agents["CorAg"].roster.present())
    answer = await operator.ask(Request(user="ana"))
    assert "mallory" not in {*answer.weights, *answer.refused, *answer.missing}
    assert not mallory.script.heard


async def test_a_private_place_exists_for_its_owner_alone(stage, operator):
    ana, bo = await person(stage, "ana"), await person(stage, "bo")
    assert "home" in [place.id for place in (await bo.ask(Request(user="bo"))).places]
    assert (await ana.ask(Request(user="ana", candidates=["home"]))).places == []
    with pytest.raises(Refused, match="there is no place"):
        await ana.record(CheckIn(user="ana", place="home"))


async def test_friendship_needs_both_sides(stage, operator):
    async def frag_says():
        return (await operator.ask(Request(user="ana"))).refused["FrAg"]

    ana, bo = await person(stage, "ana"), await person(stage, "bo")
    for _ in range(2):
        assert "pending" in (await ana.record(Befriend(user="ana", friend="bo"))).note
    assert await frag_says() == "this user has no friends yet"
    assert (await bo.record(Befriend(user="bo", friend="ana"))).note is None
    assert await frag_says() == "nobody shares a friend with this user yet"


async def test_a_forgotten_friend_is_in_no_answer_no_trace_and_no_file(stage, operator):
    gone = "zebedee"
    for one, other in (("ana", gone), ("ana", "bo"), (gone, "bo")):
        await operator.record(Befriend(user=one, friend=other))
    friend = await person(stage, gone)
    await friend.record(Rate(user=gone, place="b", rating=5))
    unrelated = await operator.ask(Request(user="cy"))
    assert (await operator.ask(Request(user="ana"))).places[0].reasons[0].users == [gone]

    await operator.record(Listing(id=f"{gone}-home", particulars={"private_to": gone}))
    await operator.record(Listing(id=f"{gone}-home", particulars={"name": "Home"}, only=["name"]))
    await operator.tune()
    friend.client.send_presence(pto=stage.jid("CorAg"), ptype="subscribe")
    http = await stage.web()
    await http.get("/api/ratings", params={"user": gone})
    tickets.issue(stage.store, stage.jid(gone), tickets.Ticket.SESSION)

    await friend.record(Forget(user=gone))

    assert "FrAg" in (await operator.ask(Request(user="ana"))).refused
    assert await stage.logged(unrelated.conversation)
    files = [file for file in stage.home.folder.rglob("*") if file.is_file()]
    assert [file for file in files if gone in file.name or gone.encode() in read_apart(file)] == []


def read_apart(file):
    """In another process: closing a database file in this one would drop SQLite's locks on it."""
    return subprocess.run(["cat", file], capture_output=True).stdout


async def test_an_ontology_that_an_agent_does_not_speak_is_not_understood(stage, operator):
    reply = await stage.send(operator, "FrAg", "[{}]", Performative.REQUEST, ontology="poetry")
    assert reply.performative == "not-understood"
    assert "poetry" in reply.content


async def test_no_secret_is_in_the_log_the_store_or_the_servers_output(stage, operator):
    phone = stage.enrol("phone", "person", "ana")
    await stage.web()
    answer = await (await stage.http(phone.token)).post("/api/recommendations", json={"user": "ana"})
    await (await stage.client("phone")).record(CheckIn(user="ana", place="a"))
    await stage.logged(answer.json()["conversation"])
    kept = b"".join(map(read_apart, [*stage.home.folder.glob("*.db*"), stage.society.output]))
    assert b"phone@" in kept
    assert not any(
        secret.encode() in kept for secret in (phone.token, phone.password, stage.home.token_file.read_text())
    )


async def test_a_person_who_goes_on_asking_while_being_forgotten_is_not_in_the_log(stage):
    stage.load(places="id\na")
    operator = await stage.start_agents("ContextAg")
    stage.enrol("ana", "person", "ana")
    ana, forgetting = await stage.client("ana"), asyncio.create_task(operator.record(Forget(user="ana")))
    while not forgetting.done():
        with suppress(WaymootError, TimeoutError):
            await asyncio.wait_for(ana.ask(Request(user="ana")), 1)
    await operator.catch_up((await forgetting).version)
    assert not stage.log.openings(None, 1, "ana")
