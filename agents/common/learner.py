"""The child process in which a proposer learns, so that its agent goes on answering."""

import asyncio
import inspect
import os
import sys
from itertools import compress
from subprocess import PIPE
from threading import Thread

from ontology.errors import NotReady, WaymootError
from ontology.society import Learned
from waymoot.home import Home
from waymoot.proposer import Proposer, load_proposer, tune_on_replay
from waymoot.settings import Settings
from waymoot.store import generations
from waymoot.store.backend import Trouble
from waymoot.store.database import Store
from waymoot.store.mirror import Mirror
from waymoot.tuning.replay import Replay


async def learn(proposer: Proposer, name: str, generation: int, home: Home) -> Learned:
    """Have a child process learn and save a model. If it is killed, or the store fails, it is tried once more."""
    source = f"{inspect.getfile(type(proposer))}:{type(proposer).__name__}"
    command = [sys.executable, "-P", "-m", __name__, source, name, str(generation)]
    settings = home.settings.model_copy(update={"demo": home.demo})
    status, output = await _run(command, settings)
    if status < 0 or status == os.EX_TEMPFAIL:
        status, output = await _run(command, settings)
    if status == os.EX_TEMPFAIL:
        raise WaymootError(output.decode())
    if status:
        raise WaymootError(f"learning ended with status {status}; the agent's output has the details")
    return Learned.model_validate_json(output)


async def _run(command: list[str], settings: Settings) -> tuple[int, bytes]:
    """The child's exit status and output. Its input stays open while this agent lives, and it ends when that closes.

    The settings go as input, since anyone on the machine can read a command line, and a URL may hold a password.
    """
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    assert child.stdin and child.stdout
    try:
        if not child.stdin.is_closing():  # else it has died already, and its status says so
            child.stdin.write(f"{settings.model_dump_json()}\n".encode())
        output = await child.stdout.read()
        return await child.wait(), output
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()


def _end_with_the_agent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(source: str, name: str, generation: str) -> int:
    """The child. It prints a `Learned` message or, for the agent to report, its trouble with the store."""
    os.nice(5)  # any lower, and a first tuning starves on a busy machine
    settings = Settings.model_validate_json(sys.stdin.buffer.readline())
    Thread(target=_end_with_the_agent, daemon=True).start()
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as result:
        os.dup2(2, 1)  # whatever the proposer prints goes to the agent's output
        try:
            store = Store.open(Home(settings, settings.demo))
            evidence = Mirror(store).latest()
            model, learned = tune_on_replay(load_proposer(source)(settings), Replay(evidence))
            private = compress(evidence.places.ids, evidence.places.private)
            generations.save_model(store, name, int(generation), model, private)
        except (NotReady, Trouble) as error:
            result.write(str(error))
            return os.EX_TEMPFAIL
        result.write(learned.model_dump_json())
    return os.EX_OK


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
