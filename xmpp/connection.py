"""Connecting to the server, with an error that says why it failed. Left alone, slixmpp retries in silence for ever."""

import asyncio
import random
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from slixmpp import ClientXMPP

from ontology.errors import NotReady, WaymootError
from xmpp.login import Login

CONNECT_S = 10
UNACKNOWLEDGED_S = 15
"""Left alone, TCP takes a quarter of an hour to notice a server whose machine has vanished."""


def configure(client: ClientXMPP, login: Login) -> None:
    try:
        client.ssl_context = ssl.create_default_context(cafile=login.ca_file)  # that CA alone, not the system's
    except OSError as error:
        raise WaymootError(f"cannot read the CA file {login.ca_file}: {error}; check WAYMOOT_CA_FILE") from None
    client.auto_authorize = None  # or anyone may subscribe to this agent's presence
    client["xep_0199"].disable_keepalive()  # it would reconnect by itself, beside us
    client.del_event_handler("session_start", client.session_start)  # it would go online before the agent listens


async def connect(client: ClientXMPP, login: Login) -> None:
    """Log in at the first host that answers. They are tried in random order, which spreads agents over a cluster."""
    hosts = [host.strip() for host in login.host.split(",")]
    random.shuffle(hosts)
    for host in hosts[:-1]:
        with suppress(NotReady):
            return await _connect_to(host, client, login)
    return await _connect_to(hosts[-1], client, login)


async def _connect_to(host: str, client: ClientXMPP, login: Login) -> None:
    server = f"the XMPP server at {host}:{login.port}"
    absent = NotReady(f"{server} does not answer; start the society with `waymoot up`")
    untrusted = WaymootError(
        f"{server} has no certificate for {client.boundjid.domain} from {login.ca_file}; "
        "check that WAYMOOT_HOME and WAYMOOT_XMPP_PORT belong to the same society"
    )
    outcomes = {
        "session_start": None,
        "connection_failed": absent,
        "disconnected": absent,
        "ssl_invalid_chain": absent,
        "failed_all_auth": WaymootError(
            f"{server} did not let {login.jid} in; check the password and `waymoot account list`"
        ),
    }
    first: asyncio.Queue[WaymootError | None] = asyncio.Queue()

    def report(outcome: WaymootError | None) -> Callable[[Any], None]:
        return lambda cause: first.put_nowait(untrusted if isinstance(cause, ssl.SSLCertVerificationError) else outcome)

    handlers = {event: report(outcome) for event, outcome in outcomes.items()}
    for event, handler in handlers.items():
        client.add_event_handler(event, handler)
    failure: WaymootError | None = absent
    try:
        client.connect(host, login.port)
        async with asyncio.timeout(CONNECT_S):
            failure = await first.get()
    except TimeoutError:
        pass
    finally:
        for event, handler in handlers.items():
            client.del_event_handler(event, handler)
        if failure:
            client.cancel_connection_attempt()
            client.abort()
    if failure:
        raise failure
    if sys.platform == "linux" and client.transport:
        wire = client.transport.get_extra_info("socket")
        wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * UNACKNOWLEDGED_S)
