"""What it takes to reach a society."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Login:
    """The certificate must name the JID's domain, which need not be the host."""

    jid: str
    password: str = field(repr=False)
    host: str
    """Or several with commas between: the nodes of a cluster."""
    port: int
    ca_file: Path
