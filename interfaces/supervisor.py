"""`waymoot up`: child processes that are restarted when they die, and never outlive their parent."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from time import monotonic
from typing import Self

GRACE_S = 4
STEADY_S = 10
"""A child that lived this long is restarted at once. One that keeps dying young waits longer each time."""
MAX_PAUSE_S = 8


@dataclass
class Child:
    words: list[str]
    process: "subprocess.Popen[bytes]"
    started: float
    pause: float = 0
    due: float | None = None


class Supervisor:
    """All children share the process group of a watchdog, which kills the group when its pipe from us closes.

    That happens however this process ends, and reaches frozen children and grandchildren too.
    """

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self.children: dict[str, Child] = {}
        self._errands: list[subprocess.Popen[bytes]] = []
        script = "trap '' HUP TERM; read -r _; kill -s KILL 0"
        self._watchdog = subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE, process_group=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Ask, then insist: Prosody now and then ignores SIGTERM."""
        processes = [child.process for child in self.children.values()] + self._errands
        for process in processes:
            process.terminate()
            process.send_signal(signal.SIGCONT)
        deadline = monotonic() + GRACE_S
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - monotonic(), 0))
        os.killpg(self._watchdog.pid, signal.SIGKILL)
        for process in [*processes, self._watchdog]:
            process.wait()

    def keep(self, name: str, *words: str) -> None:
        """Run a waymoot command for as long as the society runs."""
        self.children[name] = Child(list(words), self._spawn(*words), monotonic())

    def once(self, *words: str) -> None:
        self._errands.append(self._spawn(*words))

    def tend(self) -> None:
        self._errands = [errand for errand in self._errands if errand.poll() is None]
        now = monotonic()
        for name, child in self.children.items():
            if child.due is None and (status := child.process.poll()) is not None:
                child.pause = 0 if now - child.started > STEADY_S else min(2 * child.pause or 0.25, MAX_PAUSE_S)
                child.due = now + child.pause
                how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
                line = f"waymoot: {name} {how}; restarting it\n".encode()
                Thread(target=os.write, args=(2, line), daemon=True).start()  # nobody may be reading
            if child.due is not None and now >= child.due:
                child.process, child.started, child.due = self._spawn(*child.words), now, None

    def _spawn(self, *words: str) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-m", "interfaces.cli", *words]
        return subprocess.Popen(
            command, env=self.environment, stdin=subprocess.DEVNULL, process_group=self._watchdog.pid
        )
