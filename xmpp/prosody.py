"""A closed Prosody server, all of whose files lie in one folder."""

import re
import shlex
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from ontology.errors import WaymootError
from xmpp import scram
from xmpp.files import write_private

STANDARD_PORT = 5222
RENEW_S = 365 * 86400
EVICTION_S = 0.01
"""For this long, mod_evict.lua goes by what it last read of an account."""

CONFIG = """\
-- Written by Waymoot at every start.
run_as_root = true
data_path = {data}
certificates = {certificates}
log = {{ {{ levels = {{ min = "error" }}, to = "console" }} }}

c2s_interfaces = {{ {interface} }}
c2s_ports = {{ {port} }}
c2s_require_encryption = true
authentication = "internal_hashed"
allow_registration = false

-- No "limits": it allows a client two conversations a second.
modules_enabled = {{ "tls", "saslauth", "roster", "disco", "ping", "evict", "renew", "contact" }}
contact = {contact}
renew_command = {renew}
renew_after = {renew_after}
-- A roster on disk could name an account that has been forgotten.
storage = {{ roster = "memory" }}
plugin_paths = {{ {plugins} }}
-- "offline" would deliver stale calls, where a bounce tells at once that an agent is gone.
modules_disabled = {{ "offline", "s2s", "s2s_auth_certs" }}
-- Nagle's algorithm adds 40 ms to a request, and the stock collector nearly doubles the server's work.
network_settings = {{ nagle = false }}
gc = {{ mode = "incremental", threshold = 400, speed = 200 }}

ssl = {{ certificate = {certificate}, key = {key} }}
VirtualHost {domain}
"""


def executable() -> str:
    if path := shutil.which("prosody"):
        return path
    raise WaymootError(
        "Prosody, the XMPP server, is not installed. On Debian or Ubuntu: sudo apt-get install prosody lua-unbound. "
        "In a checkout, scripts/run does this for you. On macOS, use `docker compose up`."
    )


@dataclass(frozen=True)
class Prosody:
    folder: Path
    domain: str

    def command(self, interface: str, port: int, certificates: Path, contact: str) -> list[str]:
        """Write the config, and return the command that serves it in the foreground. `contact` is on every roster."""
        texts = {
            "data": self.folder / "data",
            "certificates": certificates,
            "certificate": certificates / "server.crt",
            "key": certificates / "server.key",
            "plugins": Path(__file__).parent,
            "interface": interface,
            "domain": self.domain,
            "contact": contact,
            "renew": shlex.join([sys.executable, "-P", "-m", "xmpp.certificates", str(certificates), self.domain]),
        }
        config = self.folder / "prosody.cfg.lua"
        quoted = {name: _lua(str(text)) for name, text in texts.items()}
        write_private(config, CONFIG.format(port=port, renew_after=RENEW_S, **quoted))
        return [executable(), "-F", "--config", str(config)]

    def register(self, name: str, keys: scram.Keys) -> None:
        """Write what Prosody reads at each login. `prosodyctl register` would show the password in the process list."""
        salt, stored, server = keys.salt.decode(), keys.stored_key.hex(), keys.server_key.hex()
        fields = f'iteration_count = {scram.ROUNDS}, salt = "{salt}", stored_key = "{stored}", server_key = "{server}"'
        write_private(self._file(name), f"return {{ {fields} }};\n")
        time.sleep(EVICTION_S)

    def unregister(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def _file(self, name: str) -> Path:
        return self.folder / "data" / _file_name(self.domain) / "accounts" / f"{_file_name(name.lower())}.dat"


def _file_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]", lambda match: f"%{ord(match[0]):02x}", text)


def _lua(text: str) -> str:
    """A Lua string, whatever characters a path holds."""
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03d}" for b in text.encode()) + '"'
