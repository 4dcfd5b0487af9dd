"""Our patches hold for our agents alone. Each case runs in a new interpreter, since imports are what it is about."""

import os
import subprocess
import sys

import pytest

SNAPSHOT = """
import asyncio, logging, sys
import spade, spade.agent, spade.behaviour, spade.container, spade.message, slixmpp.util.sasl.mechanisms

def snapshot():
    modules = [module for name, module in sys.modules.items() if name.split(".")[0] in ("spade", "slixmpp", "pyjabber")]
    owners = modules + [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    found = {(id(owner), name): value for owner in owners for name, value in vars(owner).items()}
    levels = {name: logging.getLogger(name).level for name in ("slixmpp", "spade")}
    return found | levels | {"policy": asyncio.get_event_loop_policy()}
"""


def run(program, **environment):
    return subprocess.run([sys.executable, "-c", program], env=os.environ | environment, capture_output=True, text=True)


def test_importing_and_making_our_agents_changes_nothing_in_spade_or_slixmpp():
    program = """
before = snapshot()
import pathlib, agents.corag, interfaces.web.gateway
from xmpp.agent import AclAgent
from xmpp.login import Login

async def make():
    assert AclAgent(Login("a@b", "c", "localhost", 1, pathlib.Path())).loop is asyncio.get_running_loop()

asyncio.run(make())
asyncio.run(make())
after = snapshot()
assert not [key for key, value in before.items() if after[key] is not value]

async def main():
    print("ran")

spade.run(main())
"""
    done = run(SNAPSHOT + program)
    assert (done.stderr, done.stdout) == ("", "ran\n")


def test_spades_embedded_server_is_whole_after_importing_us_and_its_folder_goes_at_the_exit(tmp_path):
    program = "import agents.client, spade.container as c, pyjabber.server as s; print(c.Server is s.Server, s.Server)"
    assert run(program, TMPDIR=str(tmp_path)).stdout == "True <class 'pyjabber.server.Server'>\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("target", ["agent.Agent._async_connect", "behaviour.PeriodicBehaviour._run"])
def test_a_patch_whose_target_is_gone_fails_at_the_import(target):
    done = run(f"import spade; del spade.{target}; import agents.client")
    assert f"ImportError: {target.partition('.')[2]} is gone" in done.stderr
