"""The commands, against `waymoot up --demo`."""

import json
import os
import re
import signal
from math import log

import psutil
import pytest

from agents.common.built_in import BUILT_IN_AGENTS
from ontology.recommendation import Request
from tests.support.data import answer_of, society_of
from tests.support.processes import Society, is_alive
from tests.support.waiting import eventually, until
from waymoot.store.database import Store
from waymoot.store.mirror import Mirror

PROPOSERS = BUILT_IN_AGENTS[1:]


def test_status_names_the_demo_and_a_process_for_each_agent(demo):
    status = demo.json("status")
    assert (status["ready"], status["demo"], status["server"]["host"]) == (True, True, "127.0.0.1")
    assert {agent["name"] for agent in status["agents"] if agent["ready"]} == set(BUILT_IN_AGENTS)
    assert len(set(demo.pids().values())) == 7
    assert "invented" in demo.run("status").stdout


def test_the_society_listens_on_loopback_alone(demo):
    family = psutil.Process(demo.process.pid).children(recursive=True)
    listening = [c.laddr.ip for process in family for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert set(listening) == {"127.0.0.1"}


def test_up_shows_a_first_negotiation_in_aligned_lines(demo):
    until(lambda: "ask --user ana" in demo.output.read_text())
    lines = re.findall(r"^\d\d:\d\d:\d\d\.\d{3} c-.*", demo.output.read_text(), re.MULTILINE)
    assert any(re.search(r"RatAg > CorAg +propose +p\d+ > p\d+", line) for line in lines)
    assert len({line.index(" > ") for line in lines}) == 1


def test_the_readmes_three_users_get_what_it_says(demo):
    regular, newcomer, stranger = demo.ask_batch([{"user": user} for user in ("ana", "noor", "sam")])
    assert set(regular["weights"]) == set(PROPOSERS)
    assert {"FrAg", "TrAg"} <= set(newcomer["weights"])
    assert newcomer["refused"]["RatAg"] == "this user has rated and visited nothing yet"
    assert "not personal" in stranger["notes"][0]
    assert [len(answer["places"]) for answer in (regular, newcomer, stranger)] == [10, 10, 10]


@pytest.mark.parametrize("when", ["2026-07-04T13:00", "2027-01-01T02:00"])
def test_ask_prints_place_distance_rating_voters_and_reasons(demo, when):
    options = ["ask", "--user", "ana", "--at", "35.925,0.125", "--when", when, "--k", 3]
    first, table = demo.json(*options)["places"][0], demo.run(*options).stdout
    row = next(line for line in table.splitlines() if line.startswith("1 "))
    assert all(part in row for part in (first["name"], f"{first['rating']:.1f}", first["reasons"][0]["text"]))
    assert re.search(r"\d k?m .* \w+Ag #\d", row)
    assert "invented" in table


def test_ask_shows_closing_times_and_why_a_place_suits_the_hour(demo):
    table = demo.run("ask", "--user", "ana", "--when", "2026-07-04T22:30", "-k", 3).stdout
    assert re.search(r"\(\w+; p\d+\) until (23|00):00", table)
    assert "people tend to come here at night" in table


def test_clusters_are_described_in_words_as_json_and_on_a_plot(demo, tmp_path):
    found, words = demo.json("clusters"), demo.run("clusters", "--plot", tmp_path / "clusters.svg").stdout
    assert sorted(place for cluster in found["clusters"] for place in cluster["places"]) == sorted(
        f"p{number}" for number in range(1, 73)
    )
    assert all(cluster["typical"][0]["name"] in words for cluster in found["clusters"])
    best = [step["best"] for step in found["convergence"]]
    assert best == sorted(best, reverse=True) and best[-1] < best[0]
    assert "ICA's convergence" in (tmp_path / "clusters.svg").read_text()


def test_options_mirror_the_fields_of_a_request(demo):
    fields = {
        "user": "ana",
        "k": 4,
        "at": [35.92, 0.12],
        "radius_km": 1.5,
        "categories": ["cafe", "bar"],
        "revisit": True,
    }
    fields |= {"when": "2026-07-04T18:30", "weather": "rainy", "exclude": ["p1"], "voters": ["TrAg"], "ballots": True}
    fields |= {"open_now": False}
    words = "--user ana -k 4 --at 35.92,0.12 --radius-km 1.5 --categories cafe --categories bar --revisit"
    words += " --when 2026-07-04T18:30 --weather Rain --exclude p1 --voters TrAg --ballots --no-open-now"
    by_options, (by_fields,) = demo.json("ask", *words.split()), demo.ask_batch([fields])
    assert by_options["places"]
    assert by_options | {"conversation": ""} == by_fields | {"conversation": ""}


def test_a_batch_keeps_its_order_and_a_bad_line_gets_its_error(demo):
    lines = [json.dumps({"user": "ana", "k": 1 + number % 7}) for number in range(150)]
    lines[3], lines[120] = "{oops", '{"user": "ana", "colour": 1}'
    done = demo.run("ask", "--batch", "-", stdin="\ufeff" + "\r\n".join(lines) + "\n\n", status=1)
    answers = list(map(json.loads, done.stdout.splitlines()))
    assert [len(answer["places"]) for answer in answers] == [0 if n in (3, 120) else 1 + n % 7 for n in range(150)]
    assert answers[120] == {"error": "line 121: colour: unknown field", "places": []}
    assert "2 of 150" in done.stderr


@pytest.mark.parametrize("method", ["paper", "tuned"])
def test_a_reader_can_check_the_vote_from_its_trace(demo, method):
    answer = demo.json("ask", "--user", "ana", "--k", 3, "--method", method)
    trace = until(lambda: demo.run("trace", answer["conversation"], status=None).stdout)
    exchange, ballots, tally, rules, *steps = trace.split("\n\n")
    assert exchange.count(" cfp ") == 5
    assert rules.startswith("Rules.")
    by_rank = {line.split()[0]: line for line in ballots.splitlines()}
    rows = {row[1]: row for row in map(str.split, tally.splitlines()) if row[0].isdigit()}
    for place in answer["places"]:
        for voter, rank in place["ranks"].items():
            assert f"{place['id']} ({place['points_by'][voter]})" in by_rank[str(rank)]
        assert sum(place["points_by"].values()) == place["points"]
        cells = [place["id"], *place["points_by"].values(), place["points"]]
        cells += [f"{place['rating']:.3f}"] if method == "tuned" else []
        assert rows[place["id"]][1:] == list(map(str, cells))
    ids = [place["id"] for place in answer["places"]]
    if method == "paper":
        assert ([rows[place][0] for place in ids], steps) == (["1", "2", "3"], [])
        return
    steepness = float(re.search(r"sorted by (\S+) ln", steps[0])[1])
    keys = {place: steepness * log(int(row[0]) + 2) + max(4 - float(row[-1]), 0) for place, row in rows.items()}
    assert sorted(keys, key=keys.get)[:3] == ids
    assert f"The list: {', '.join(ids)}." in steps[-1]


def test_evaluate_and_the_running_society_give_the_same_lists(demo):
    requests = [
        {"user": user, "method": method} | where
        for user in ("ana", "noor", "sam", "bo", "dara")
        for method in ("tuned", "paper")
        for where in ({}, {"at": [35.92, 0.12], "when": "2026-07-04T18:30"})
    ]
    society = society_of(Mirror(Store.open(demo.home)).latest())
    for request, answer in zip(requests, demo.ask_batch(requests), strict=True):
        expected = [(place.id, place.points, place.rating) for place in answer_of(society, **request).places]
        assert [(place["id"], place["points"], place["rating"]) for place in answer["places"]] == expected


def test_trace_follows_the_log_and_users_text_stays_text(demo, tmp_path):
    watcher = Society(tmp_path / "watcher", WAYMOOT_HOME=str(demo.folder))
    with watcher.background("trace", "-f"):
        until(watcher.output.read_text)
        demo.run("ask", "--user", "[red]x\u202e")
        until(lambda: "top 10 for [red]x\\u202e" in watcher.output.read_text())
    assert json.loads(demo.run("trace", "--json", "--last", 1).stdout)["performative"] == "inform"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ask --where wifi", "--where wheelchair=yes"),
        ("ask --user ana --k 0", "k: should be greater than or equal to 1"),
        ("ask --user ana --at 35.9", "latitude and a longitude"),
        ("rate ana atlantis 4", "there is no place with the id atlantis"),
        ("rate ana p1 6", "rating: should be less than or equal to 5"),
        ("trace c-nothing", "no conversation"),
        ("import .", "start your own society with `waymoot up`"),
        ("up", "already running"),
        ("agent BobAg", "one of CorAg"),
        ("account add a/b --role person", "ASCII letters"),
        ("account add corag --role proposer", "already an account"),
        ("account remove RatAg", "built in"),
    ],
)
def test_a_mistake_gets_its_cause_and_a_failing_status(demo, words, cause):
    done = demo.run(*words.split(), status=1)
    assert cause in done.stderr
    assert not done.stdout


def test_a_person_asks_with_their_own_account_until_it_is_removed(demo, tmp_path):
    account = demo.json("account", "add", "Phone", "--role", "person", "--user", "noor")
    assert set(account) == {"jid", "password", "token", "ca_file", "host", "port", "guide"}
    assert re.search(r"Phone +phone@localhost +person +noor", demo.run("account", "list").stdout)
    (tmp_path / "password").write_text(account["password"] + "\n")
    elsewhere = Society(
        tmp_path / "elsewhere",
        WAYMOOT_JID=account["jid"],
        WAYMOOT_PASSWORD_FILE=str(tmp_path / "password"),
        WAYMOOT_CA_FILE=account["ca_file"],
        WAYMOOT_XMPP_PORT=str(demo.home.server().port),
    )
    assert elsewhere.json("ask", "--user", "noor")["places"]
    assert "its own user" in elsewhere.run("ask", "--user", "ana", status=1).stderr
    demo.run("account", "remove", "phone")
    assert "did not let" in elsewhere.run("ask", "--user", "noor", status=1).stderr
    assert account["password"] not in demo.output.read_text()


@pytest.mark.parametrize("name", PROPOSERS)
async def test_with_a_proposer_frozen_or_killed_the_answer_comes_and_names_it(demo, name):
    async def missing():
        answer = await client.ask(Request(user="ana"))
        assert len(answer.places) == 10
        return answer.missing

    async def nobody_is_missing():
        return not await missing()

    pid = demo.pids()[name]
    async with demo.client() as client:
        os.kill(pid, signal.SIGSTOP)
        demo.process.send_signal(signal.SIGSTOP)  # or it might restart the agent in time to vote
        try:
            assert await missing() == [name]
            os.kill(pid, signal.SIGKILL)
            assert await missing() == [name]
        finally:
            os.kill(pid, signal.SIGKILL)
            demo.process.send_signal(signal.SIGCONT)
        await eventually(nobody_is_missing)
    assert f"{name} was killed by signal 9; restarting it" in demo.output.read_text()


@pytest.mark.parametrize("name", ["Prosody", "CorAg"])
def test_the_society_recovers_unaided_when_its_centre_dies(demo, name):
    before, port = demo.pids(), demo.home.server().port
    os.kill(demo.process.pid, signal.SIGSTOP)  # so that `status` is sure to see the gap
    try:
        os.kill(before[name], signal.SIGKILL)
        until(lambda: not is_alive(before[name]))
        assert demo.json("status", status=1)["ready"] is False
    finally:
        os.kill(demo.process.pid, signal.SIGCONT)
    demo.run("status", "--wait", 90)
    assert {other for other, pid in demo.pids().items() if pid != before[other]} == {name}
    assert (demo.home.server().port, demo.json("ask", "--user", "ana")["missing"]) == (port, [])
