import json
import re
import shutil
import subprocess

import pytest

from tests.support.processes import ROOT, WAYMOOT, Society


def test_the_guides_commands_lead_from_an_empty_store_to_the_answer_that_it_shows(tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("it needs curl and jq")
    guide = (ROOT / "docs" / "guide.md").read_text()
    start, *steps = re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)
    assert start.strip() == "waymoot up"
    with Society(tmp_path / "home").up() as society:
        environment = society.env | {"PATH": f"{WAYMOOT.parent}:{society.env['PATH']}"}
        script = "\n".join(["set -euo pipefail", *steps])
        done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (shown,) = re.findall(r"```json\n(.*?)```", guide, re.DOTALL)
    assert json.dumps(json.loads(shown), separators=(",", ":"), ensure_ascii=False) in done.stdout
