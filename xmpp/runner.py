"""Runs one agent as a process. `spade.run` skips `stop()` on SIGTERM, and exits 0 after an exception."""

import asyncio
import logging
import signal
import sys
import time
from collections.abc import Callable

import uvloop

from ontology.errors import NotReady
from xmpp.agent import AclAgent
from xmpp.repeats import without_repeats

PATIENCE_S = 120


def run(make: Callable[[], AclAgent]) -> None:
    """Wait for the server, then serve until SIGINT or SIGTERM. A failure is raised."""
    for handler in logging.getLogger().handlers:
        handler.addFilter(without_repeats)
    sys.setswitchinterval(0.001)  # each array operation of an answer may wait this long for a thread in the background
    uvloop.run(_until_signal(make))


async def _until_signal(make: Callable[[], AclAgent]) -> None:
    serving = asyncio.create_task(_serve(make))
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    await asyncio.wait([serving])
    if not serving.cancelled():
        serving.result()


async def _serve(make: Callable[[], AclAgent]) -> None:
    agent = await _started(make)
    try:
        raise await agent.lost
    finally:
        await agent.stop()


async def _started(make: Callable[[], AclAgent]) -> AclAgent:
    deadline = time.monotonic() + PATIENCE_S
    while True:
        try:
            agent = make()
            await agent.start()
        except NotReady:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.25)
        else:
            return agent
