"""Several hosts on one machine: network namespaces, joined by a bridge in one more."""

import ctypes
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Host:
    namespace: str
    address: str

    @property
    def enter(self) -> list[str]:
        return ["ip", "netns", "exec", self.namespace]

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Move this thread to the host until the block ends. Threads and processes that it starts are there too."""
        with Path("/proc/thread-self/ns/net").open() as own, Path("/run/netns", self.namespace).open() as other:
            _set_namespace(other.fileno())
            try:
                yield
            finally:
                _set_namespace(own.fileno())


def _set_namespace(descriptor: int) -> None:
    """`os.setns` came only with Python 3.12."""
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, 0):
        raise OSError(ctypes.get_errno(), "cannot enter the network namespace")


def _ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


@contextmanager
def hosts(names: Sequence[str]) -> Iterator[dict[str, Host]]:
    """Create a host for each name. They can reach each other, and nothing else."""
    switch = f"waymoot-{secrets.token_hex(3)}"
    made = {name: Host(f"{switch}-{name}", f"10.77.0.{number}") for number, name in enumerate(names, 1)}
    with ExitStack() as stack:
        for namespace in (switch, *(host.namespace for host in made.values())):
            _ip(f"netns add {namespace}")
            stack.callback(_ip, f"netns delete {namespace}")
        _ip(f"-n {switch} link add bridge0 up type bridge")
        for name, host in made.items():
            _ip(f"-n {switch} link add to-{name} type veth peer name eth0 netns {host.namespace}")
            _ip(f"-n {switch} link set to-{name} up master bridge0")
            for step in (f"address add {host.address}/24 dev eth0", "link set eth0 up", "link set lo up"):
                _ip(f"-n {host.namespace} {step}")
        yield made
