import subprocess
import sys

import psutil

from tests.support.processes import is_alive
from tests.support.waiting import until

SUPERVISING = """
import time
from interfaces import supervisor
supervisor.FROZEN_S = 0
with supervisor.Supervisor(lambda args: time.sleep(600)) as parent:
    parent.start("sleeper", "sleep")
    while True:
        parent.check_children()
        time.sleep(0.05)
"""


def test_a_frozen_child_is_replaced_and_so_is_the_watchdog_that_ends_them_all():
    with subprocess.Popen([sys.executable, "-c", SUPERVISING]) as parent:

        def two_children_besides(old):
            children = {child for child in psutil.Process(parent.pid).children() if is_alive(child.pid)} - old
            return len(children) == 2 and children

        try:
            first = until(lambda: two_children_besides(set()))
            watchdog, child = sorted(first, key=lambda process: process.name() != "sh")
            child.suspend()
            watchdog.kill()
            second = until(lambda: two_children_besides(first))
        finally:
            parent.kill()
    until(lambda: not any(is_alive(process.pid) for process in first | second))


FAILING = """
import os, time
from interfaces import supervisor
supervisor.MAX_PAUSE_S = 0
with supervisor.Supervisor(lambda args: os._exit(3)) as parent:
    parent.start("failing")
    pids = set()
    while len(pids) < 5:
        pids.add(parent.children["failing"].process.pid)
        parent.check_children()
        time.sleep(0.05)
"""


def test_a_child_that_keeps_failing_is_reported_once():
    done = subprocess.run([sys.executable, "-c", FAILING], capture_output=True, text=True, check=True)
    assert done.stderr == "waymoot: failing exited with status 3; restarting it\n"
