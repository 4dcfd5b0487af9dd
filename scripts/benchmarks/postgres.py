"""A PostgreSQL server in a temporary folder, for the benchmarks and the tests."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory


def programs() -> Path | None:
    """The folder of PostgreSQL's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


@dataclass(frozen=True)
class Postgres:
    folder: Path
    address: str
    """Empty for a server that has only its socket in the folder."""
    enter: Sequence[str]
    """The command that enters its network namespace."""
    password: str

    def run(self, program: str, *words: object, text: str | None = None) -> None:
        """Run one of PostgreSQL's programs. They refuse to run as root, so root runs them as `postgres`."""
        user = [] if os.geteuid() else ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]
        command = [*self.enter, *user, f"{programs()}/{program}", *map(str, words)]
        subprocess.run(command, cwd=self.folder, input=text, text=True, check=True, stdout=subprocess.DEVNULL)

    def control(self, action: str) -> None:
        """Run `pg_ctl`. Its `stop` acts like a crash: nothing more is written."""
        options = f"-k {self.folder} -h '{self.address}'"
        self.run("pg_ctl", action, "-D", "data", "-l", "log", "-m", "immediate", "-o", options)

    def sql(self, text: str, database: str = "postgres") -> None:
        self.run("psql", "-h", self.folder, "-U", "postgres", "-v", "ON_ERROR_STOP=1", database, text=text)

    def new_database(self, name: str) -> str:
        """Create a database, and return its URL for a role that owns it and has no other right."""
        self.sql(f"CREATE DATABASE {name} OWNER waymoot")
        where = f"{self.address}/{name}" if self.address else f"/{name}?host={self.folder}"
        return f"postgresql://waymoot:{self.password}@{where}"


@contextmanager
def postgres(address: str = "", enter: Sequence[str] = ()) -> Iterator[Postgres]:
    with TemporaryDirectory() as folder:
        server = Postgres(Path(folder), address, enter, secrets.token_hex(12))
        if not os.geteuid():
            shutil.chown(folder, "postgres")
        server.run("initdb", "data", "--no-sync", "-U", "postgres", "-E", "UTF8", "--locale=C", "-A", "trust")
        rules = ("local all postgres trust", "local all all scram-sha-256", "host all all samenet scram-sha-256")
        (server.folder / "data" / "pg_hba.conf").write_text("\n".join(rules))
        server.control("start")
        try:
            server.sql(f"CREATE ROLE waymoot LOGIN PASSWORD '{server.password}'")
            yield server
        finally:
            server.control("stop")
