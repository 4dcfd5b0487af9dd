import ast
import json
import subprocess
import sys

import pytest

from tests.support.processes import ROOT
from tests.support.waiting import until
from waymoot.store import generations
from waymoot.store.database import Store

SCRIPTS = ROOT / "scripts"


def printed_ids(demo, script, *arguments):
    command = [sys.executable, SCRIPTS / script, *map(str, arguments)]
    lines = subprocess.run(command, env=demo.env, capture_output=True, text=True, check=True, timeout=120).stdout
    return [line.split()[0] for line in lines.splitlines()]


def libraries_of(script):
    nodes = list(ast.walk(ast.parse((SCRIPTS / script).read_text())))
    modules = [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {module.split(".")[0] for module in modules} - sys.stdlib_module_names


def asked_ids(demo, k=3, method="tuned"):
    return [place["id"] for place in demo.json("ask", "--user", "ana", "--k", k, "--method", method)["places"]]


def test_the_spade_client_gets_the_same_answer_as_ask(demo):
    assert printed_ids(demo, "spade_client.py", "ana") == asked_ids(demo)


def test_the_aioxmpp_client_gets_the_same_answer_with_nothing_of_ours(demo, tmp_path):
    pytest.importorskip("aioxmpp", reason="aioxmpp does not install on Python 3.13")
    assert libraries_of("aioxmpp_client.py") == {"aioxmpp"}

    (tmp_path / "app.json").write_text(json.dumps(demo.json("account", "add", "app", "--role", "operator")))
    server = demo.home.server()
    assert printed_ids(demo, "aioxmpp_client.py", tmp_path / "app.json", server.host, server.port, "ana") == asked_ids(
        demo
    )
    demo.run("account", "remove", "app")


def test_an_outside_proposer_joins_is_tuned_and_changes_the_winner(demo):
    source = f"{SCRIPTS}/gem_proposer.py:GemAg"
    winner = asked_ids(demo, 10, "paper")[0]
    assert "waymoot account add GemAg --role proposer" in demo.run("agent", source, status=1).stderr
    demo.run("account", "add", "GemAg", "--role", "proposer")
    try:
        with demo.background("agent", source):
            until(lambda: "GemAg" in demo.json("ask", "--user", "ana")["weights"])
            after = demo.json("ask", "--user", "ana", "--method", "paper")["places"]
        assert after[0]["id"] != winner
        assert "GemAg" in after[0]["ranks"]
        assert "little known" in [reason["text"][:12] for place in after for reason in place["reasons"]]
        assert demo.json("ask", "--user", "ana")["missing"] == ["GemAg"]
        assert demo.json("status")["ready"]
    finally:
        demo.run("account", "remove", "GemAg")
    assert demo.json("ask", "--user", "ana")["missing"] == []


def test_the_plain_spade_proposer_votes_explains_and_is_tuned_with_nothing_of_ours(demo, tmp_path):
    assert libraries_of("spade_proposer.py") == {"spade"}
    pick = asked_ids(demo, 10)[-1]
    (account := tmp_path / "editor.json").write_text(
        json.dumps(demo.json("account", "add", "EditorAg", "--role", "proposer"))
    )
    editor = subprocess.Popen(
        [sys.executable, SCRIPTS / "spade_proposer.py", account, str(demo.home.server().port), pick]
    )
    try:
        until(lambda: "EditorAg" in generations.current(Store.open(demo.home)).proposers)
        (place,) = [place for place in demo.json("ask", "--user", "ana")["places"] if place["id"] == pick]
        assert place["ranks"]["EditorAg"] == 1
        reason = {"kind": "pick", "text": "an editor's pick", "values": {}, "users": [], "by": "EditorAg"}
        assert reason in place["reasons"]
        demo.run("tune")  # it fails if any proposer does
    finally:
        editor.kill()
        editor.wait()
        demo.run("account", "remove", "EditorAg")
