"""Tests wait on conditions, never on sleeps."""

import asyncio
import inspect
import time

PATIENCE_S = 90


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(condition).strip()}"
        time.sleep(0.05)
    return result


async def eventually(condition):
    async with asyncio.timeout(PATIENCE_S):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.05)
