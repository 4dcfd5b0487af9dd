"""Binds a server's port in advance, so that a taken port is an error. Prosody would carry on without listening."""

import socket

from ontology.errors import WaymootError
from waymoot.settings import Settings

WEB_PORT = 8800


def reserve(interface: str, wanted: int | None, standard: int, setting: str) -> socket.socket:
    """Listen on the port `wanted`. 0 picks any free port; None picks `standard`, or a free port if that is taken.

    `setting` is the environment variable that the error tells the user to change.
    """
    family = socket.AF_INET6 if ":" in interface else socket.AF_INET
    try:
        return socket.create_server((interface, standard if wanted is None else wanted), family=family)
    except OSError as error:
        if wanted is None:
            return reserve(interface, 0, standard, setting)
        raise WaymootError(
            f"cannot listen on {interface}:{wanted}: {error.strerror}. "
            f"Set {setting} to another port, or to 0 for any free one."
        ) from None


def reserve_for_web(settings: Settings) -> socket.socket:
    return reserve(settings.web_listen, settings.web_port, WEB_PORT, "WAYMOOT_WEB_PORT")
