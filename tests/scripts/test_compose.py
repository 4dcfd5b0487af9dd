"""Compose, as far as it goes without a Docker engine."""

import json
import os
import re
import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
import yaml

from agents.society import FOUNDERS
from tests.support.data import write_tables
from tests.support.processes import ROOT, WAYMOOT
from tests.support.waiting import until

SERVER_ADDRESS, OTHERS_ADDRESS = "10.77.0.1", "10.77.0.2"


def services(**variables):
    text = (ROOT / "docker-compose.yml").read_text()
    return yaml.safe_load(re.sub(r"\$\{(\w+):-(\w*)\}", lambda match: variables.get(match[1], match[2]), text))[
        "services"
    ]


def test_every_service_is_checked_restarted_capped_and_unprivileged():
    assert set(services()) == {"server", "web", "log", *map(str.lower, FOUNDERS)}
    for service in services().values():
        assert service["healthcheck"]["test"][:2] == ["CMD", "waymoot"]
        assert (service["restart"], service["user"], service["image"]) == ("unless-stopped", "waymoot", "waymoot:local")
        assert service["environment"]["WAYMOOT_DEMO"] == 1
        assert service["logging"]["options"]["max-size"]
        assert service["volumes"] == [f"home:{service['environment']['WAYMOOT_HOME']}"]
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    assert (ROOT / services()["server"]["build"] / "Dockerfile").exists()


@contextmanager
def two_hosts():
    """The server's network namespace and the other services', joined by a cable."""
    names = [f"waymoot-{secrets.token_hex(3)}" for _ in range(2)]
    with ExitStack() as stack:
        for name in names:
            if os.geteuid() or not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name]).returncode:
                pytest.skip("network namespaces need Linux, root and iproute2")
            stack.callback(subprocess.run, ["ip", "netns", "delete", name])
        commands = [f"link add eth0 netns {names[0]} type veth peer name eth0 netns {names[1]}"]
        for name, address in zip(names, (SERVER_ADDRESS, OTHERS_ADDRESS), strict=True):
            commands += [
                f"-n {name} {step}"
                for step in (f"address add {address}/30 dev eth0", "link set eth0 up", "link set lo up")
            ]
        for command in commands:
            subprocess.run(["ip", *command.split()], check=True)
        yield names


def test_each_services_own_command_and_environment_make_a_society(tmp_path):
    defined = services(WAYMOOT_DEMO="0")
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost\n{SERVER_ADDRESS} server\n")

    def launch(name, command, **options):
        environment = {key: str(value) for key, value in defined[name]["environment"].items()}
        environment |= {"WAYMOOT_HOME": str(tmp_path / "volume"), "PATH": f"{WAYMOOT.parent}:{os.environ['PATH']}"}
        enter = ["ip", "netns", "exec", hosts[name != "server"]]
        named = ["sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', tmp_path / "hosts"]
        return subprocess.Popen([*enter, *named, *command], env=environment, text=True, **options)

    def run(*command):
        process = launch("log", command, stdout=subprocess.PIPE)
        output, _ = process.communicate()
        assert process.returncode == 0
        return output

    def await_health(name):
        until(lambda: launch(name, defined[name]["healthcheck"]["test"][1:]).wait() == 0)

    with two_hosts() as hosts, ExitStack() as stack, (tmp_path / "log").open("w") as log:
        assert launch("server", defined["server"]["healthcheck"]["test"][1:]).wait() != 0
        for name, service in defined.items():
            process = launch(name, service["command"], stdout=log if name == "log" else None)
            stack.callback(process.wait)
            stack.callback(process.kill)
            if name == "server":
                await_health(name)
        for name in defined:
            await_health(name)
        run("waymoot", "import", write_tables(tmp_path / "data", places="id\nmine"))
        answer = json.loads(run("waymoot", "ask", "--user", "ana", "--json"))
        assert (len(answer["places"]), answer["missing"]) == (1, [])
        assert run("waymoot", "link").startswith("http://127.0.0.1:8800/#code=")
        until(lambda: answer["conversation"] in (tmp_path / "log").read_text())
