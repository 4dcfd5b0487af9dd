import os
import signal

from interfaces import supervisor
from interfaces.supervisor import Supervisor
from tests.support.processes import is_alive
from tests.support.waiting import until


def test_a_frozen_child_is_replaced_and_so_is_the_watchdog_that_ends_them_all(monkeypatch):
    monkeypatch.setattr(supervisor, "WAYMOOT", ["sleep"])
    monkeypatch.setattr(supervisor, "FROZEN_S", 0)
    with Supervisor(dict(os.environ)) as keeper:
        keeper.keep("sleeper", "600")
        child, watchdog = keeper.children["sleeper"], keeper._watchdog
        frozen = child.process
        frozen.send_signal(signal.SIGSTOP)
        watchdog.kill()
        until(lambda: keeper.tend() or (child.process is not frozen and keeper._watchdog is not watchdog))
        keeper._watchdog.stdin.close()  # as when `up` dies
        until(lambda: not is_alive(child.process.pid))
