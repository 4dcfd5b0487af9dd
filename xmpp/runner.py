"""Runs agents as a process. `spade.run` skips `stop()` on SIGTERM, and exits 0 after an exception."""

import asyncio
import logging
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack

import uvloop

from ontology.errors import NotReady
from xmpp.agent import AclAgent
from xmpp.repeats import without_repeats

PATIENCE_S = 120


def run(*makers: Callable[[], AclAgent]) -> None:
    """Wait for the server, then serve until SIGINT or SIGTERM. A failure is raised."""
    for handler in logging.getLogger().handlers:
        handler.addFilter(without_repeats)
    sys.setswitchinterval(0.001)  # each array operation of an answer may wait this long for a thread in the background
    uvloop.run(_until_signal(makers))


async def _until_signal(makers: Sequence[Callable[[], AclAgent]]) -> None:
    serving = asyncio.create_task(_serve(makers))
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    await asyncio.wait([serving])
    if not serving.cancelled():
        serving.result()


async def _serve(makers: Sequence[Callable[[], AclAgent]]) -> None:
    async with AsyncExitStack() as running:
        lost = []
        for make in makers:
            agent = await _started(make)
            running.push_async_callback(agent.stop)
            lost.append(agent.lost)
        raise await next(asyncio.as_completed(lost))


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
