"""The recommendation conversation, with a real CorAg."""

import asyncio
import json

import numpy as np
import pytest
from pytest import approx

from agents.client import Refused
from agents.ratag import RatAg
from ontology.acl import Performative
from ontology.recommendation import Request
from tests.support.waiting import eventually
from waymoot.proposer import Proposer, Scores

PLACES = "id,lat,lon\n" + "".join(f"POI{n},48.{n:02},2\n" for n in range(1, 24))
TABLE_2 = {
    "RatAg": [7, 14, 16, 13, 18, 12, 20, 9, 1, 6, 8, 19, 23],
    "TrAg": [11, 12, 14, 16, 6, 10, 17, 4, 13, 9, 21, 15, 2],
    "FrAg": [18, 11, 14, 16, 12, 13, 4, 17, 10, 9, 2, 8, 1],
}


def proposing(*numbers, body=None, after=None):
    async def answer(acl):
        if acl.performative == "cfp":
            await (after.wait() if after else asyncio.sleep(0))
            return Performative.PROPOSE, body or json.dumps([{"places": [f"POI{n}" for n in numbers]}])
        if acl.performative == "accept-proposal":
            return Performative.INFORM, "[{}]"
        return (Performative.INFORM, "[{}]") if acl.performative == "request" else None

    return answer


async def society_of(stage, *built_in, **scripts):
    stage.load(places=PLACES, ratings="user,place,rating\nana,POI22,5\n")
    client = await stage.start_agents(*built_in, scripted=scripts)
    stage.voters = {name: await stage.scripted(name, script, announce=True) for name, script in scripts.items()}
    return client


def ids(answer):
    return [place.id for place in answer.places]


async def test_the_lists_of_table_2_give_its_tally(stage):
    client = await society_of(stage, **{name: proposing(*numbers) for name, numbers in TABLE_2.items()})
    answer = await client.ask(Request(user="ana", k=10))
    tally = [(14, 22), (16, 19), (11, 17), (12, 17), (18, 14), (13, 11), (7, 9), (6, 5), (10, 5), (17, 5)]
    assert [(place.id, place.points) for place in answer.places] == [(f"POI{n}", points) for n, points in tally]
    assert answer.places[0].points_by == {"RatAg": 8, "TrAg": 7, "FrAg": 7}

    await stage.logged(answer.conversation)
    (vote,) = (await asyncio.to_thread(stage.society.json, "trace", answer.conversation))["votes"]
    whole = [*tally, (4, 5), (20, 3), (9, 2), (1, 1)]  # the paper's table forgets POI20
    assert [(row["id"], row["points"]) for row in vote["tally"]] == [(f"POI{n}", points) for n, points in whole]


async def test_the_conversation_goes_as_the_protocol_says(stage):
    client = await society_of(stage, "ContextAg", "TrAg", RatAg=proposing(1, 2), FrAg=proposing(9))
    answer = await client.ask(Request(user="ana", k=1, voters=["ratag", "FrAg", "TrAg"]))
    entries = await stage.logged(answer.conversation)

    def between(name):
        return [entry.performative for entry in entries if name in (entry.sender, entry.receiver)]

    assert between("operator") == ["request", "inform"]
    assert between("ContextAg") == ["query-ref", "inform"]
    assert between("RatAg") == ["cfp", "propose", "accept-proposal", "inform"]
    assert between("FrAg") == ["cfp", "propose", "reject-proposal"]
    assert between("TrAg") == ["cfp", "refuse"]
    assert answer.refused == {"TrAg": "this user trusts nobody yet"}


async def test_a_malformed_ballot_is_void_and_ineligible_places_are_dropped(stage):
    scripts = {"RatAg": proposing(22, 99, 3), "TrAg": proposing(5, 5), "FrAg": proposing(body="{")}
    answer = await (await society_of(stage, **scripts)).ask(Request(user="ana", k=1, ballots=True))
    assert answer.ballots == {"RatAg": ["POI3"]}
    assert answer.refused["TrAg"] == "its ballot is void: a place is ranked twice"
    assert "not JSON" in answer.refused["FrAg"]


async def test_a_late_proposer_is_missing_from_the_answer_and_then_rejected(stage):
    thaw = asyncio.Event()
    client = await society_of(stage, RatAg=proposing(3), TrAg=proposing(5, after=thaw))
    answer = await client.ask(Request(user="ana", k=1))
    assert (ids(answer), answer.missing) == (["POI3"], ["TrAg"])
    thaw.set()
    heard = stage.voters["TrAg"].script.heard
    (rejection,) = await eventually(lambda: [acl for acl in heard if acl.performative == "reject-proposal"])
    assert json.loads(rejection.content) == [{"refused": "late"}]


async def test_a_late_explanation_costs_only_its_reasons(stage):
    async def tongue_tied(acl):
        return None if acl.performative == "accept-proposal" else await proposing(3)(acl)

    answer = await (await society_of(stage, RatAg=tongue_tied)).ask(Request(user="ana", k=1))
    assert (ids(answer), answer.places[0].reasons, answer.missing) == (["POI3"], [], [])


async def test_without_contextag_the_requests_own_fields_serve(stage):
    client = await society_of(stage, "ContextAg", "TrAg")
    request = Request(user="ana", k=2, at=(48.05, 2), when="2026-07-04T17:30Z", weather="rain")
    with_it = await client.ask(request)
    assert with_it.situation.words() == ["summer", "saturday", "evening", "rainy"]
    await stage.agents["ContextAg"].stop()
    without = await client.ask(request)
    assert (without.situation.words(), without.missing, ids(without)) == (["rainy"], ["ContextAg"], ids(with_it))


async def test_two_replicas_of_a_proposer_cast_one_vote(stage):
    client = await society_of(stage, "RatAg")
    replica = await stage.start(RatAg(stage.home))
    answer = await client.ask(Request(user="ana"))
    assert [entry.performative for entry in await stage.logged(answer.conversation)].count("refuse") == 1
    await stage.agents["RatAg"].stop()
    await stage.present(client, "RatAg")
    assert replica.online.is_set()
    assert (await client.ask(Request(user="ana"))).missing == []


async def test_a_proposer_that_fails_on_one_request_still_votes_on_the_others(stage):
    class Fussy(Proposer):
        def rank(self, query):
            assert query.request.user != "bo", "secret"
            return Scores(np.array([0]), np.array([1.0]))

    client = await society_of(stage)
    await stage.outsider(Fussy)
    await stage.present(client, "Fussy")
    for_ana, for_bo = await client.ask_all([Request(user="ana", k=1), Request(user="bo", k=1)])
    assert for_ana.places[0].ranks == {"Fussy": 1}
    assert "AssertionError" in for_bo.refused["Fussy"]
    assert "secret" not in for_bo.refused["Fussy"]


@pytest.mark.parametrize(
    ("body", "performative", "outcomes"),
    [
        ('[{"user": "ana"}, {"usr": "bo"}]', "inform", ["places", "usr: unknown field"]),
        ('[{"user": "ana", "k": 0}]', "refuse", ["k: should be greater"]),
        ('{"user": "ana"}', "not-understood", ["JSON list"]),
    ],
)
async def test_a_reply_has_an_outcome_for_each_request(stage, body, performative, outcomes):
    reply = await stage.send(await society_of(stage, "ContextAg"), "CorAg", body)
    assert reply.performative == performative
    assert all(part in json.dumps(outcome) for part, outcome in zip(outcomes, json.loads(reply.content), strict=True))


async def test_an_unknown_voter_is_refused_with_the_known_ones(stage):
    with pytest.raises(Refused, match="one of ContextAg"):
        await (await society_of(stage, "ContextAg")).ask(Request(user="ana", voters=["RatAgg"]))


async def test_the_largest_batch_is_answered_in_full(stage):
    places = [f"{number:064}" for number in range(250)]
    ratings = "".join(f"{user:064},{place},{4 + n % 2}\n" for user in (0, 5) for n, place in enumerate(places))
    stage.load(ratings="user,place,rating\n" + ratings)
    client = await stage.start_agents("ContextAg", "RatAg")
    answers = await client.ask_all([Request(user=f"{0:064}", k=100, ballots=True, revisit=True, method="tuned")] * 100)
    assert {(len(a.places), len(a.ballots["RatAg"]), len(a.ballots["ContextAg"])) for a in answers} == {(100, 100, 100)}


async def test_under_tuned_ratag_rates_the_places_that_have_ratings_and_without_it_the_biases_do(stage):
    client = await society_of(stage, "ContextAg", "RatAg")
    request = Request(user="bo", k=3, method="tuned")
    answer = await client.ask(request)
    assert [place.rating for place in answer.places] == [approx(3.6, abs=0.1), None, None]
    asked = [entry.performative for entry in await stage.logged(answer.conversation) if entry.receiver == "RatAg"]
    assert asked == ["cfp", "query-ref"]
    await stage.agents["RatAg"].stop()
    assert [place.rating for place in (await client.ask(request)).places] == [approx(3.6, abs=0.1), None, None]
