"""What leaves the machine."""

import re
import shutil
import subprocess

import psutil
import pytest

from tests.support.data import write_tables
from tests.support.processes import Society
from tests.support.waiting import until


@pytest.fixture
def society(tmp_path, meteo):
    return Society(tmp_path / "home", WAYMOOT_WEATHER_URL=meteo.url)


def test_without_online_no_process_of_a_society_addresses_anything_but_its_own_prosody(society, meteo, tmp_path):
    """Seen at the system calls, which also shows Prosody, name look-ups, and libraries with their own sockets."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("it needs strace, and the right to trace a child")
    calls = tmp_path / "calls"
    strace = ["strace", "-fqq", "--seccomp-bpf", "-s0", "-o", calls, "--trace=connect,sendto,sendmsg,sendmmsg"]
    society.run("import", write_tables(tmp_path / "tables", places="id,lat,lon\na,10,10\nb,20,20\n"))
    with subprocess.Popen([*strace, society.program, "up"], env=society.env) as tracer:
        try:
            society.run("status", "--wait", 120)
            society.run("checkin", "ana", "a")
            assert society.json("ask", "--user", "ana", "--at", "20,20")["situation"]["weather"] is None
            port = society.home.server().port
        finally:
            psutil.Process(tracer.pid).children()[0].terminate()
    addressed = set(re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', calls.read_text()))
    assert (addressed, meteo.calls) == ({(str(port), "127.0.0.1")}, [])


def test_with_online_an_answer_has_the_weather(society):
    with society.up("--online"):
        until(lambda: society.json("ask", "--user", "ana", "--at", "20,20")["situation"]["weather"] == "rainy")
