"""The child process in which a proposer learns, so that its agent goes on answering."""

import inspect
import os
import sys
from threading import Thread

from ontology.errors import NotReady
from waymoot.home import Home
from waymoot.proposer import Proposer, load_proposer, tune_on_replay
from waymoot.settings import Settings
from waymoot.store import generations
from waymoot.store.backend import Trouble
from waymoot.store.database import Store
from waymoot.store.mirror import Mirror
from waymoot.tuning.replay import Replay


def command(proposer: Proposer, name: str, generation: int, home: Home) -> tuple[list[str], bytes]:
    """What to run to have a model learned and saved, and its input. It prints the message that says so.

    The settings go as input, since anyone on the machine can read a command line, and a URL may hold a password.
    """
    source = f"{inspect.getfile(type(proposer))}:{type(proposer).__name__}"
    settings = home.settings.model_copy(update={"demo": home.demo}).model_dump_json()
    return [sys.executable, "-P", "-m", __name__, source, name, str(generation)], f"{settings}\n".encode()


def _end_with_the_agent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(source: str, name: str, generation: str) -> int:
    """Trouble with the store is printed in place of the message, for the agent to report."""
    os.nice(5)  # any lower, and a first tuning starves on a busy machine
    settings = Settings.model_validate_json(sys.stdin.buffer.readline())
    Thread(target=_end_with_the_agent, daemon=True).start()
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as result:
        os.dup2(2, 1)  # whatever the proposer prints goes to the agent's output
        try:
            store = Store.open(Home(settings, settings.demo))
            model, learned = tune_on_replay(load_proposer(source)(settings), Replay(Mirror(store).latest()))
            generations.save_model(store, name, int(generation), model)
        except (NotReady, Trouble) as error:
            result.write(str(error))
            return os.EX_TEMPFAIL
        result.write(learned.model_dump_json())
    return os.EX_OK


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
