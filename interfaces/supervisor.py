"""Starts a society's processes, restarts those that die, and stops them all at the end."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from threading import Thread
from time import monotonic, sleep
from typing import Self

import psutil
from setproctitle import setproctitle

from xmpp.repeats import is_news

GRACE_S = 4
"""How long children get to exit after SIGTERM, before they are killed."""
STABLE_S = 10
"""A child that lived this long, or was killed, is restarted at once. One that keeps failing waits longer each time."""
MAX_PAUSE_S = 8
FROZEN_S = 15
"""A process that has been stopped for this long is killed, since it may hold a lock that the others wait for."""
WATCHDOG = ["/bin/sh", "-c", "trap '' HUP TERM; read -r _; kill -s KILL 0"]
FORKS = sys.platform == "linux"
"""A fork shares what this process has imported, which saves each child seconds and 100 MB. Elsewhere it is unsafe."""
Program = Callable[[list[str]], None]


@dataclass
class Child:
    args: list[str]
    keep_alive: bool
    process: BaseProcess
    started: float
    pause: float = 0
    restart_at: float | None = None


class Supervisor:
    """Runs `program` in child processes, and leaves none behind.

    All children share the process group of a watchdog, a shell that kills the group when its pipe from us closes.
    The pipe closes however this process ends, and the signal reaches frozen children and grandchildren too.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.children: dict[str, Child] = {}
        self._watchdog = subprocess.Popen(WATCHDOG, stdin=subprocess.PIPE, process_group=0)
        self._group = self._watchdog.pid
        self._stopped_since: dict[psutil.Process, float] = {}
        self._last_scan = monotonic()
        gc.freeze()  # otherwise a child's first garbage collection would copy every shared page

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Stop all children with SIGTERM and then SIGKILL, since Prosody sometimes ignores SIGTERM."""
        processes = [child.process for child in self.children.values()]
        for process in processes:
            process.terminate()
        os.killpg(self._group, signal.SIGCONT)
        deadline = monotonic() + GRACE_S
        while monotonic() < deadline and any(process.is_alive() for process in processes):
            sleep(0.02)
        os.killpg(self._group, signal.SIGKILL)
        for process in processes:
            process.kill()
            process.join()
        self._watchdog.communicate()

    def start(self, name: str, *args: str, keep_alive: bool = True) -> None:
        """Start a child. With `keep_alive` it is restarted whenever it ends; without, only after a SIGKILL."""
        self.children[name] = Child(list(args), keep_alive, self._spawn(list(args)), monotonic())

    def check_children(self) -> None:
        """Restart the children that have died, and kill those that are frozen. Call it several times a second."""
        now = monotonic()
        if now - self._last_scan > 1:
            self._last_scan = now
            self._replace_dead_watchdog()
            self._kill_frozen(now)
        for name, child in self.children.items():
            status = child.process.exitcode
            if child.restart_at is None and status is not None and (child.keep_alive or status == -signal.SIGKILL):
                failing = status >= 0 and now - child.started < STABLE_S
                child.pause = min(2 * child.pause or 0.25, MAX_PAUSE_S) if failing else 0
                child.restart_at = now + child.pause
                how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
                line = f"waymoot: {name} {how}; restarting it\n"
                if not failing or is_news(line):
                    # In a thread, because the write blocks if nobody reads standard error.
                    Thread(target=os.write, args=(2, line.encode()), daemon=True).start()
            elif child.restart_at is not None and now >= child.restart_at:
                child.process, child.started, child.restart_at = self._spawn(child.args), now, None

    def _replace_dead_watchdog(self) -> None:
        """Start the new one before reaping the old, whose zombie keeps the process group in existence."""
        if psutil.Process(self._watchdog.pid).status() == psutil.STATUS_ZOMBIE:
            with self._watchdog:
                self._watchdog = subprocess.Popen(WATCHDOG, stdin=subprocess.PIPE, process_group=self._group)

    def _kill_frozen(self, now: float) -> None:
        before, self._stopped_since = self._stopped_since, {}
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.status() == psutil.STATUS_STOPPED:
                    self._stopped_since[process] = before.get(process, now)
                    if now - self._stopped_since[process] > FROZEN_S:
                        process.kill()

    def _spawn(self, args: list[str]) -> BaseProcess:
        assert self._watchdog.stdin
        watchdog_pipe = self._watchdog.stdin.fileno() if FORKS else None
        context = multiprocessing.get_context("fork") if FORKS else multiprocessing.get_context("spawn")
        process = context.Process(target=_run_child, args=(self.program, args, self._group, watchdog_pipe))
        process.start()
        return process


def _run_child(program: Program, args: list[str], group: int, watchdog_pipe: int | None) -> None:
    """Join the process group, and run the program.

    The child closes its copy of the watchdog's pipe only once it is in the group, so it cannot be left behind.
    """
    os.setpgid(0, group)
    if watchdog_pipe is not None:
        os.close(watchdog_pipe)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    setproctitle(" ".join(["waymoot", *args]))
    program(args)
