"""Where a society keeps its state, and whether it is running."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from ontology.content import Strict
from ontology.errors import NotReady, WaymootError
from waymoot.settings import Settings

Keeper = Literal["up", "server"]


class Server(Strict):
    host: str
    port: int
    pid: int | None
    """None for one that runs elsewhere."""


@dataclass(frozen=True)
class Home:
    """One society's folder. The demo is a whole society of its own, under the user's."""

    settings: Settings
    demo: bool

    @classmethod
    def find(cls) -> Self:
        """Whichever society is running, or else the one that the settings name."""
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
        """Under SQLite. The demo never touches a store that the user named."""
        named = not self.demo and (self.settings.store_url or "").partition("sqlite:///")[2]
        return Path(named) if named else self.folder / "store.db"

    @property
    def postgres_url(self) -> str | None:
        """With one, the society may also run on other machines."""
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
        """The operator's, which `status --json` shows. The store has only the hashes of tokens."""
        return self.folder / "operator.token"

    def password_file(self, name: str) -> Path:
        return self.folder / "passwords" / name.lower()

    def check_keeps_secrets(self, remedy: str) -> None:
        """Of the homes that share a store, one has the CA's key and every password."""
        if not (self.certificates / "ca.key").exists():
            raise WaymootError(f"this society's secrets are in the home where `waymoot server` first ran; {remedy}")

    def server(self) -> Server:
        """What the running server published about itself."""
        try:
            if self.is_held_by("server"):
                return Server.model_validate_json(self.server_file.read_bytes())
        except FileNotFoundError:
            pass
        raise NotReady(f"no society is running in {self.settings.home}; start one with `waymoot up`")

    def is_running(self) -> bool:
        return self.is_held_by("up") or self.is_held_by("server")

    def is_held_by(self, keeper: Keeper) -> bool:
        """Never ask this of a lock that this process holds: closing the file would release it."""
        try:
            with (self.folder / f"{keeper}.lock").open("r+") as file:
                os.lockf(file.fileno(), os.F_TEST, 0)
        except FileNotFoundError:
            return False
        except OSError as error:
            if error.filename:
                raise
            return True
        return False

    def hold(self, keeper: Keeper) -> int:
        """Take a lock that lasts until its descriptor is closed or the process ends, however it ends."""
        self.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        descriptor = os.open(self.folder / f"{keeper}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            os.lockf(descriptor, os.F_TLOCK, 0)
        except OSError:
            os.close(descriptor)
            raise self.taken() from None
        return descriptor

    def taken(self) -> WaymootError:
        return WaymootError(
            f"{self.title} is already running in {self.settings.home}; stop it, or set WAYMOOT_HOME to another folder"
        )
