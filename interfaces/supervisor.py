"""`waymoot up`: child processes that are restarted when they die, and never outlive their parent."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from time import monotonic
from typing import Self, cast

import psutil

GRACE_S = 4
STEADY_S = 10
"""A child that lived this long is restarted at once. One that keeps failing young waits longer each time."""
MAX_PAUSE_S = 8
FROZEN_S = 15
"""A process that has been stopped for this long is killed, since it may hold a lock that the others wait for."""
WAYMOOT = [sys.executable, "-P", "-m", "interfaces.cli"]
WATCHDOG = ["/bin/sh", "-c", "trap '' HUP TERM; read -r _; kill -s KILL 0"]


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
        self._watchdog = subprocess.Popen(WATCHDOG, stdin=subprocess.PIPE, process_group=0)
        self._group = self._watchdog.pid
        self._frozen: dict[psutil.Process, float] = {}
        self._looked = monotonic()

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
        os.killpg(self._group, signal.SIGKILL)
        for process in [*processes, self._watchdog]:
            process.wait()

    def keep(self, name: str, *words: str) -> None:
        """Run a waymoot command for as long as the society runs."""
        self.children[name] = Child(list(words), self._spawn(*words), monotonic())

    def once(self, *words: str) -> None:
        """Run one to its end, and again only if it is killed."""
        self._errands.append(self._spawn(*words))

    def tend(self) -> None:
        killed = [errand for errand in self._errands if errand.poll() == -signal.SIGKILL]
        self._errands = [errand for errand in self._errands if errand.returncode is None]
        for errand in killed:
            self.once(*cast(list[str], errand.args)[len(WAYMOOT) :])
        now = monotonic()
        if now - self._looked > 1:
            self._looked = now
            self._look_for_the_frozen(now)
        for name, child in self.children.items():
            if child.due is None and (status := child.process.poll()) is not None:
                failing = status >= 0 and now - child.started < STEADY_S
                child.pause = min(2 * child.pause or 0.25, MAX_PAUSE_S) if failing else 0
                child.due = now + child.pause
                how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
                line = f"waymoot: {name} {how}; restarting it\n".encode()
                Thread(target=os.write, args=(2, line), daemon=True).start()  # nobody may be reading
            if child.due is not None and now >= child.due:
                child.process, child.started, child.due = self._spawn(*child.words), now, None

    def _look_for_the_frozen(self, now: float) -> None:
        """The watchdog is replaced before it is reaped, as until then it keeps the group in being."""
        if psutil.Process(self._watchdog.pid).status() == psutil.STATUS_ZOMBIE:
            dead, self._watchdog = (
                self._watchdog,
                subprocess.Popen(WATCHDOG, stdin=subprocess.PIPE, process_group=self._group),
            )
            dead.communicate()
        before, self._frozen = self._frozen, {}
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.status() == psutil.STATUS_STOPPED:
                    self._frozen[process] = before.get(process, now)
                    if now - self._frozen[process] > FROZEN_S:
                        process.kill()

    def _spawn(self, *words: str) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*WAYMOOT, *words], env=self.environment, stdin=subprocess.DEVNULL, process_group=self._group
        )
