"""The child process in which an agent learns, so that it goes on answering and keeps none of the replay's memory."""

import asyncio
import inspect
import os
import sys
from collections.abc import Mapping
from itertools import compress
from subprocess import PIPE
from threading import Thread

from pydantic import TypeAdapter

from ontology.accounts import CORAG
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
from waymoot.vote.learning import learn_weights

REPORTS = TypeAdapter(dict[str, Learned])


async def learn(proposer: Proposer, name: str, generation: int, home: Home) -> Learned:
    """Have a child process learn and save a proposer's model."""
    source = f"{inspect.getfile(type(proposer))}:{type(proposer).__name__}"
    return await _in_child([name, str(generation), source], home, {})


async def weigh_voters(reports: Mapping[str, Learned], generation: int, home: Home) -> None:
    """Have a child process learn and save CorAg's model, from the voters' ballots on the replay."""
    await _in_child([CORAG, str(generation)], home, reports)


async def _in_child(arguments: list[str], home: Home, reports: Mapping[str, Learned]) -> Learned:
    """Run `main`. If the child is killed, or the store fails, it is tried once more."""
    command = [sys.executable, "-P", "-m", __name__, *arguments]
    settings = home.settings.model_copy(update={"demo": home.demo})
    lines = b"%b\n%b\n" % (settings.model_dump_json().encode(), REPORTS.dump_json(dict(reports)))
    status, output = await _run(command, lines)
    if status < 0 or status == os.EX_TEMPFAIL:
        status, output = await _run(command, lines)
    if status == os.EX_TEMPFAIL:
        raise WaymootError(output.decode())
    if status:
        raise WaymootError(f"learning ended with status {status}; the agent's output has the details")
    return Learned.model_validate_json(output)


async def _run(command: list[str], lines: bytes) -> tuple[int, bytes]:
    """The child's exit status and output. Its input stays open while this agent lives, and it ends when that closes.

    The settings go as input, since anyone on the machine can read a command line, and a URL may hold a password.
    """
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    assert child.stdin and child.stdout
    try:
        if not child.stdin.is_closing():  # else it has died already, and its status says so
            child.stdin.write(lines)
        output = await child.stdout.read()
        return await child.wait(), output
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()


def _end_with_the_agent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(name: str, generation: str, source: str | None = None) -> int:
    """The child. It learns for the proposer in `source`, or else for CorAg.

    It prints a `Learned` message or, for the agent to report, its trouble with the store.
    """
    os.nice(5)  # any lower, and a first tuning starves on a busy machine
    settings = Settings.model_validate_json(sys.stdin.buffer.readline())
    reports = REPORTS.validate_json(sys.stdin.buffer.readline())
    Thread(target=_end_with_the_agent, daemon=True).start()
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as result:
        os.dup2(2, 1)  # whatever the proposer prints goes to the agent's output
        try:
            store = Store.open(Home(settings, settings.demo))
            evidence = Mirror(store).latest()
            if source:
                model, learned = tune_on_replay(load_proposer(source)(settings), Replay(evidence))
            else:
                model, learned = learn_weights(Replay(evidence), reports), Learned()
            private = compress(evidence.places.ids, evidence.places.private)
            generations.save_model(store, name, int(generation), model, private)
        except (NotReady, Trouble) as error:
            result.write(str(error))
            return os.EX_TEMPFAIL
        result.write(learned.model_dump_json())
    return os.EX_OK


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
