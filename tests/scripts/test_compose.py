"""Compose, as far as it goes without a Docker engine."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
import yaml

from agents.common.built_in import PROCESSES
from tests.support.data import write_tables
from tests.support.processes import ROOT, WAYMOOT
from tests.support.waiting import until
from waymoot.settings import Paper, Settings

SERVER_ADDRESS, OTHERS_ADDRESS = "10.77.0.1", "10.77.0.2"
AS_WAYMOOT = ["setpriv", "--reuid=waymoot", "--regid=waymoot", "--clear-groups"]
SETTINGS = {f"WAYMOOT_{name.upper()}" for name in Settings.model_fields.keys() - {"paper"}}
SETTINGS |= {f"WAYMOOT_PAPER_{name.upper()}" for name in Paper.model_fields}
HOST_ONLY = {
    "WAYMOOT_HOME": "/home/ana/waymoot",
    "WAYMOOT_XMPP_HOST": "127.0.0.1",
    "WAYMOOT_XMPP_LISTEN": "192.0.2.1",
    "WAYMOOT_XMPP_PORT": "5333",
    "WAYMOOT_WEB_LISTEN": "192.0.2.2",
    "WAYMOOT_WEB_PORT": "9000",
    "WAYMOOT_JID": "app@localhost",
    "WAYMOOT_PASSWORD_FILE": "/home/ana/password",
    "WAYMOOT_CA_FILE": "/home/ana/ca.crt",
}


def services(file="docker-compose.yml", **variables):
    """As compose reads them where the shell, or .env, has these variables."""
    text, count = (ROOT / file).read_text().replace("!override", ""), 1
    while count:
        text, count = re.subn(r"\$\{(\w+):[-?]([^${}]*)\}", lambda match: variables.get(match[1], match[2]), text)
    defined = yaml.safe_load(text)["services"]
    for service in defined.values():
        given = {
            name: variables.get(name) if value is None else value for name, value in service["environment"].items()
        }
        service["environment"] = {name: str(value) for name, value in given.items() if value is not None}
    return defined


def test_every_service_is_checked_restarted_capped_and_unprivileged():
    assert set(services()) == {"server", "web", "log", *map(str.lower, PROCESSES)}
    for service in services().values():
        prefix = [] if service["user"] == "waymoot" else AS_WAYMOOT
        assert service["command"][: len(prefix)] == prefix
        assert service["healthcheck"]["test"][: len(prefix) + 2] == ["CMD", *prefix, "waymoot"]
        assert (service["restart"], service["image"]) == ("unless-stopped", "waymoot:local")
        assert service["environment"]["WAYMOOT_DEMO"] == "1"
        assert service["logging"]["options"]["max-size"]
        assert service["volumes"][0] == f"home:{service['environment']['WAYMOOT_HOME']}"
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    assert (ROOT / services()["server"]["build"] / "Dockerfile").exists()


def test_every_setting_reaches_every_container():
    given = {name: f"my-{name}" for name in SETTINGS - HOST_ONLY.keys() | {"PGPASSWORD"}}
    for service in services(**given).values():
        assert given.items() <= service["environment"].items()


def test_the_hosts_paths_and_addresses_only_move_what_is_published():
    usual, moved = services(), services(**HOST_ONLY)
    for name, service in moved.items():
        assert service["environment"] == usual[name]["environment"] | {"WAYMOOT_WEB_URL": "http://127.0.0.1:9000"}
    assert moved["server"]["ports"] + moved["web"]["ports"] == ["192.0.2.1:5333:5222", "192.0.2.2:9000:8800"]


def test_the_replicas_share_one_store_and_keep_every_other_setting():
    override = services("docker-compose.replicas.yml", **HOST_ONLY)
    assert override.keys() == {*services(), "web2", "postgres"}
    for name in override.keys() - {"postgres"}:
        assert override[name]["environment"].keys() == {"WAYMOOT_DEMO", "WAYMOOT_STORE_URL", "PGPASSWORD"}
    assert "ports" not in override["web"]
    assert (override["web2"]["extends"]["service"], override["web2"]["ports"]) == ("web", ["192.0.2.2:8801:8800"])


def test_commands_run_in_a_folder_that_comes_with_the_checkout():
    log = services()["log"]
    shared = log["volumes"][-1]
    assert (ROOT / shared["source"] / ".gitignore").exists()
    assert shared["target"] == log["working_dir"]
    assert f" EXCHANGE={shared['target']} " in (ROOT / "Dockerfile").read_text()


@pytest.mark.skipif(os.geteuid() or not shutil.which("setpriv"), reason="changing users needs Linux and root")
def test_private_files_go_in_and_come_out_as_the_host_users_own(tmp_path):
    home, exchange, host_user, agents = tmp_path / "home", tmp_path / "exchange", (1234, 4321), (1000, 1000)
    home.mkdir()
    exchange.mkdir()
    write_tables(exchange / "data", places="id\nmine")
    (exchange / "another's").touch()
    os.chown(exchange / "another's", *agents)
    os.chown(home, *agents)
    for path in (exchange, exchange / "data", exchange / "data/places.csv"):
        os.chown(path, *host_user)
        path.chmod(0o700 if path.is_dir() else 0o600)
    environment = os.environ | {"WAYMOOT_HOME": str(home), "EXCHANGE": str(exchange)}
    environment["PATH"] = f"{ROOT / 'deploy/compose'}:{WAYMOOT.parent}:{os.environ['PATH']}"

    def run(*words):
        return subprocess.run(["waymoot", *words], env=environment, cwd=exchange).returncode

    def owners(*paths):
        return {(path.stat().st_uid, path.stat().st_gid) for path in paths}

    assert [run("import", "data"), run("export", "out"), run("backup", "kept"), run("backup", "kept")] == [0, 0, 0, 1]
    assert "mine" in (exchange / "out/places.csv").read_text()
    assert owners(exchange / "kept", exchange / "out", *exchange.glob("out/*")) == {host_user}
    assert (exchange / "kept").stat().st_mode & 0o777 == 0o600
    assert owners(exchange / "another's", *home.rglob("*")) == {agents}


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
        environment = defined[name]["environment"] | {"WAYMOOT_HOME": str(tmp_path / "volume")}
        environment |= {"PATH": f"{WAYMOOT.parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
        command = [word for word in command if word not in AS_WAYMOOT]  # a user whom only the image has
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
            output = log if name == "log" else None
            process = launch(name, service["command"], stdout=output, stderr=output, process_group=0)
            stack.callback(process.wait)
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
            if name == "server":
                await_health(name)
        for name in defined:
            await_health(name)
        until(lambda: "`docker compose exec log waymoot link`" in (tmp_path / "log").read_text())
        assert "Or in a browser: http://127.0.0.1:8800/#code=" in (tmp_path / "log").read_text()
        run("waymoot", "import", write_tables(tmp_path / "data", places="id\nmine"))
        answer = json.loads(run("waymoot", "ask", "--user", "ana", "--json"))
        assert (len(answer["places"]), answer["missing"]) == (1, [])
        assert run("waymoot", "link").startswith("http://127.0.0.1:8800/#code=")
        until(lambda: answer["conversation"] in (tmp_path / "log").read_text())
