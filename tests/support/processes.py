"""A society run as its users run it: by the `waymoot` command."""

import json
import multiprocessing
import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from agents.client import connect
from agents.login import login_as
from interfaces.cli import main
from tests.support.waiting import until
from waymoot.home import Home
from waymoot.settings import Settings

ROOT = Path(__file__).parents[2]
WAYMOOT = Path(sys.executable).with_name("waymoot")
ANY_PORTS = {"WAYMOOT_XMPP_PORT": "0", "WAYMOOT_WEB_PORT": "0"}
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__, "interfaces.server", "alembic.command", "pytest"])


class Society:
    def __init__(self, folder, program=WAYMOOT, **environment):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.program = program
        self.env = {**os.environ, "WAYMOOT_HOME": str(folder), **ANY_PORTS, **environment}
        self.output = folder.with_name(f"{folder.name}.out")
        self.demo = False
        self.process = None

    @property
    def home(self):
        names = {name: f"WAYMOOT_{name.upper()}" for name in ("home", "xmpp_domain", "method", "store_url")}
        return Home(Settings(**{name: self.env[key] for name, key in names.items() if key in self.env}), self.demo)

    def run(self, *words, status=0, stdin=None):
        command = [self.program, *map(str, words)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, input=stdin, timeout=300
        )
        assert status is None or done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *words, status=0):
        return json.loads(self.run(*words, "--json", status=status).stdout)

    def ask_batch(self, requests):
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        return [json.loads(line) for line in self.run("ask", "--batch", "-", stdin=lines).stdout.splitlines()]

    def pids(self):
        status = self.json("status", status=None)
        return {"Prosody": status["server"]["pid"]} | {agent["name"]: agent["pid"] for agent in status["agents"]}

    def login(self, name="operator"):
        return login_as(name, self.home)

    def client(self, name="operator"):
        return connect(self.login(name))

    @contextmanager
    def background(self, *words):
        with self.output.open("a") as output:
            process = subprocess.Popen(
                [self.program, *words], env=self.env, cwd=self.folder, stdout=output, stderr=output
            )
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()

    @contextmanager
    def up(self, *flags):
        self.demo = "--demo" in flags
        with self.background("up", *flags) as self.process:
            assert self.run("status", "--wait", 120, status=None).returncode == 0, self.output.read_text()
            yield self

    @contextmanager
    def serve(self):
        """`waymoot server`, forked from a process that has done its imports, as a hundred tests need one each."""
        server = FORKS.Process(target=_server, args=(self.env, self.output))
        server.start()
        try:
            self.process = psutil.Process(server.pid)
            until(lambda: not server.is_alive() or self._listens())
            assert server.is_alive(), self.output.read_text()
            self.env["WAYMOOT_XMPP_PORT"] = str(self.home.server().port)
            yield self
        finally:
            server.kill()
            server.join()

    def _listens(self):
        """Prosody itself, and not the socket that reserved its port, answers a stream's end."""
        with suppress(Exception), socket.create_connection(("127.0.0.1", self.home.server().port), 1) as probe:
            probe.sendall(b"<nonsense/>")
            return probe.recv(1)
        return False


def _server(env, output):
    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    main(["server"])


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
