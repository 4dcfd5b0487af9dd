"""A society of one's own, beside the demo."""

import os
import pty
import shlex
import signal
import socket
import subprocess

import pytest

from tests.support.data import write_tables
from tests.support.osm import LAT, LON, node, write_pbf
from tests.support.processes import Society, is_alive
from tests.support.waiting import until

REQUESTS = [
    {"user": user, "ballots": True} | where
    for user in ("ana", "noor", "sam", "bo", "cy", "dara")
    for where in ({}, {"at": [35.92, 0.12], "when": "2026-07-04T18:30", "k": 20})
]


def answers(society):
    return [answer | {"conversation": ""} for answer in society.ask_batch(REQUESTS)]


def test_from_an_empty_store_to_the_demos_answers_and_on_to_writes(demo, tmp_path):
    with Society(tmp_path / "own").up() as own:
        assert own.json("status")["demo"] is False
        assert "waymoot import" in own.json("ask", "--user", "ana")["notes"][0]

        bad = write_tables(tmp_path / "bad", places="id\na", ratings="user,place,rating\nana,a,five")
        assert "ratings.csv, line 2, column rating" in own.run("import", bad, status=1).stderr
        assert own.json("status")["version"] == 0

        demo.run("export", tmp_path / "town")
        assert "invented" in (tmp_path / "town" / "INVENTED.txt").read_text()
        own.run("import", tmp_path / "town")
        assert len(own.json("ask", "--user", "ana")["places"]) == 10
        own.run("tune")
        demo.run("tune")
        assert answers(own) == answers(demo)

        def offered():
            return [place["id"] for place in own.json("ask", "--user", "sam", "--k", 3)["places"]]

        first, second, _ = before = offered()
        own.run("rate", "sam", first, "4,5", "--weather", "sunny")
        own.run("checkin", "sam", second)
        assert not {first, second} & set(offered())
        own.run("rate", "sam", first, "--remove")
        own.run("checkin", "sam", second, "--remove")
        assert offered() == before
        own.run("befriend", "sam", "ana")
        own.run("trust", "sam", "ana", 4)
        assert {"FrAg", "TrAg"} <= set(own.json("ask", "--user", "sam")["weights"])
        own.run("forget", "sam")
        assert not {"FrAg", "TrAg"} & set(own.json("ask", "--user", "sam")["weights"])
    assert demo.json("status")["ready"]


def test_from_a_towns_file_to_answers_in_words(tmp_path):
    town = [
        node(1, "Mill \x1b[31mCafé", amenity="cafe", wheelchair="yes"),
        node(2, "Green Table", 1, amenity="restaurant", diet__vegan="only", opening_hours="11:00-22:00"),
        node(3, "Town Museum", 2, tourism="museum"),
        node(4, "Bank of Mills", amenity="bank"),
    ]
    with Society(tmp_path / "own").up() as own:
        said = own.run("import", write_pbf(tmp_path / "town.osm.pbf", town)).stderr
        assert "3 places to go out to" in said and "(bank 1)" in said
        suggested = shlex.split(said.rpartition("Try: waymoot")[2])
        printed = own.run(*suggested, "--no-open-now").stdout
        assert "Town Museum" in printed and "Understood: things to see" in printed and "OpenStreetMap" in printed
        assert "did not vote" not in printed

        noon = "--at", f"{LAT},{LON}", "--when", "2026-07-08T12:30"
        (table,) = own.json("ask", *noon, "--text", "vegan lunch")["places"]
        assert (table["id"], table["open"], table["attributes"]["diet:vegan"]) == ("node/2", "yes", "only")
        printed = own.run("ask", *noon, "--where", "wheelchair=yes,limited", "--not-categories", "museum").stdout
        assert "Café" in printed and "Table" not in printed and "\x1b" not in printed
        own.run("taste", "ana", "museums", "like")
        assert own.json("ask", "--user", "ana", *noon)["places"][0]["id"] == "node/3"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_running_however_up_ends(tmp_path, number):
    society = Society(tmp_path / "home")
    with society.up():
        pids = society.pids() | {"web": society.json("status")["web"]["pid"]}
        os.kill(pids["TrAg"], signal.SIGSTOP)
        society.process.send_signal(number)
        assert society.process.wait(30) == (-number if number == signal.SIGKILL else 0)
    until(lambda: not any(map(is_alive, pids.values())))
    assert "no society is running" in society.run("status", status=1).stderr
    assert "Traceback" not in society.output.read_text()


def test_data_may_be_imported_before_the_first_start_with_a_bar_on_a_terminal(tmp_path):
    society = Society(tmp_path / "home")
    tables = write_tables(tmp_path / "tables", checkins="user,place\nana,p1")
    screen, terminal = pty.openpty()
    subprocess.run(
        [society.program, "import", tables], env=society.env | {"TERM": "xterm"}, stderr=terminal, check=True
    )
    shown = b""
    while b"waymoot up" not in shown:
        shown += os.read(screen, 65536)
    assert b"Storing" in shown
    assert "Exporting" not in society.run("export", tmp_path / "out").stderr
    assert "ana,p1" in (tmp_path / "out" / "checkins.csv").read_text()


def test_without_prosody_up_says_how_to_install_it(tmp_path):
    assert "apt-get install prosody" in Society(tmp_path / "home", PATH=str(tmp_path)).run("up", status=1).stderr


def test_a_taken_port_and_a_wrong_setting_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        society = Society(tmp_path / "home", WAYMOOT_XMPP_PORT=str(taken.getsockname()[1]))
        assert "Set WAYMOOT_XMPP_PORT" in society.run("up", status=1).stderr
        society = Society(tmp_path / "home", WAYMOOT_WEB_PORT=str(taken.getsockname()[1]))
        assert "Set WAYMOOT_WEB_PORT" in society.run("up", status=1).stderr
    assert "paper.cost" in Society(tmp_path / "home", WAYMOOT_PAPER_COST="dunn").run("up", status=1).stderr


def test_the_demo_never_touches_a_store_that_the_user_named(tmp_path):
    society = Society(tmp_path / "home", WAYMOOT_STORE_URL=f"sqlite:///{tmp_path}/mine.db", WAYMOOT_DEMO="1")
    society.run("account", "add", "app", "--role", "operator")
    assert not (tmp_path / "mine.db").exists()
    society.env["WAYMOOT_DEMO"] = "0"
    society.run("account", "add", "app", "--role", "operator")
    assert (tmp_path / "mine.db").exists()


def test_up_stops_even_when_nobody_reads_its_log(tmp_path):
    society = Society(tmp_path / "home")
    with subprocess.Popen([society.program, "up"], env=society.env, stdout=subprocess.PIPE) as up:
        try:
            society.run("status", "--wait", 120)
            society.ask_batch([{"user": "x" * 200}] * 3000)
        finally:
            up.terminate()
        assert up.wait(30) == 0
