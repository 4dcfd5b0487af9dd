"""Where a society keeps its state, and whether it is running."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from ontology.content import Strict
from ontology.errors import NotReady, WaymootError
from waymoot.settings import Settings

LockOwner = Literal["up", "server"]


class Server(Strict):
    """Where the running XMPP server listens, as it wrote to `server.json`."""

    host: str
    port: int
    pid: int | None
    """None if the server runs on another machine."""


@dataclass(frozen=True)
class Home:
    """The folder of one society. The demo is a separate society, in a subfolder of the user's own."""

    settings: Settings
    demo: bool

    @classmethod
    def find(cls) -> Self:
        """The home of whichever society is running, or else of the one that the settings name."""
        settings = Settings.load()
        named, other = cls(settings, settings.demo), cls(settings, not settings.demo)
        return other if other.is_running() and not named.is_running() else named

    @property
    def folder(self) -> Path:
        return self.settings.home / "demo" if self.demo else self.settings.home

    @property
    def title(self) -> str:
        return "the demo society (an invented town)" if self.demo else "your own society"

    @property
    def store_file(self) -> Path:
        """The SQLite store. The demo always has its own, even if the settings name another."""
        named = not self.demo and (self.settings.store_url or "").partition("sqlite:///")[2]
        return Path(named) if named else self.folder / "store.db"

    @property
    def postgres_url(self) -> str | None:
        """The URL of the PostgreSQL store, if there is one. Parts of the society may then run on other machines."""
        url = self.settings.store_url
        return url if url and url.startswith("postgres") and not self.demo else None

    @property
    def certificates(self) -> Path:
        return self.folder / "certificates"

    @property
    def ca_file(self) -> Path:
        return self.settings.ca_file or self.certificates / "ca.crt"

    @property
    def server_file(self) -> Path:
        return self.folder / "server.json"

    @property
    def token_file(self) -> Path:
        """The operator's token, which `status --json` shows. The store keeps only the hashes of tokens."""
        return self.folder / "operator.token"

    def password_file(self, name: str) -> Path:
        return self.folder / "passwords" / name.lower()

    def check_keeps_secrets(self, remedy: str) -> None:
        """Raise unless this home has the CA's key.

        Of the homes that share a store, only one has that key and every password.
        """
        if not (self.certificates / "ca.key").exists():
            raise WaymootError(f"this society's secrets are in the home where `waymoot server` first ran; {remedy}")

    def server(self) -> Server:
        """The running server's address. Raises NotReady if none is running."""
        try:
            if self.is_held_by("server"):
                return Server.model_validate_json(self.server_file.read_bytes())
        except FileNotFoundError:
            pass
        raise NotReady(f"no society is running in {self.settings.home}; start one with `waymoot up`")

    def is_running(self) -> bool:
        return self.is_held_by("up") or self.is_held_by("server")

    def is_held_by(self, owner: LockOwner) -> bool:
        """Whether a process holds that lock.

        Never call it in the process that holds the lock: closing the file would release it.
        """
        try:
            with (self.folder / f"{owner}.lock").open("r+") as file:
                os.lockf(file.fileno(), os.F_TEST, 0)
        except FileNotFoundError:
            return False
        except OSError as error:
            if error.filename:
                raise
            return True
        return False

    def hold(self, owner: LockOwner) -> int:
        """Take a lock that lasts until its descriptor is closed or the process ends, however it ends."""
        self.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        descriptor = os.open(self.folder / f"{owner}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            os.lockf(descriptor, os.F_TLOCK, 0)
        except OSError:
            os.close(descriptor)
            raise self.taken() from None
        return descriptor

    def taken(self) -> WaymootError:
        """The error for a home in which a society is already running."""
        return WaymootError(
            f"{self.title} is already running in {self.settings.home}; stop it, or set WAYMOOT_HOME to another folder"
        )
