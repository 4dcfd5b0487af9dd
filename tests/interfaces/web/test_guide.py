import json
import re
import shutil
import subprocess

import pytest

from tests.support.osm import node, write_pbf
from tests.support.processes import ROOT, WAYMOOT, Society

KINDS = [{"amenity": "cafe"}, {"tourism": "museum"}, {"amenity": "cafe"}, {"leisure": "park"}]
TOWN = [node(number, f"Invented {number}", number % 5, number // 5, **KINDS[number % 4]) for number in range(1, 25)]


def test_the_guides_commands_lead_from_a_town_through_sign_up_to_the_output_that_it_shows(tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("it needs curl and jq")
    guide = (ROOT / "docs" / "guide.md").read_text()
    start, *steps = re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)
    assert start.splitlines() == ["waymoot import town.osm.pbf", "waymoot up"]
    society = Society(tmp_path / "home")
    society.run("import", write_pbf(tmp_path / "town.osm.pbf", TOWN))
    with society.up():
        environment = society.env | {"PATH": f"{WAYMOOT.parent}:{society.env['PATH']}"}
        script = "\n".join(["set -euo pipefail", *steps])
        done = subprocess.run(["bash", "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not re.search('"error"|done, but', done.stdout)
    for shown in re.findall(r"```json\n(.*?)```", guide, re.DOTALL):
        assert json.dumps(json.loads(shown), separators=(",", ":")) in done.stdout

    offered = [json.loads(line)["id"] for line in done.stdout.splitlines() if line.startswith('{"id"')]
    coffee, more_coffee, alike, answer, later, signed_up = (offered[at : at + 3] for at in range(0, 18, 3))
    assert len({*coffee, *more_coffee}) == 6
    assert coffee[0] not in alike
    assert answer[0] not in later + signed_up
