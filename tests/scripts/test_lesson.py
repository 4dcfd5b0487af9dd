import re
import subprocess

from tests.support.processes import ROOT, WAYMOOT

REMEMBERING_THE_CONVERSATION = """
set -euo pipefail
ask() { waymoot ask "$@" | tee answer; CONVERSATION=$(grep -o 'c-[0-9a-f]*$' answer); }
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
"""


def test_the_lessons_commands_lead_from_one_vote_to_a_negotiation_and_a_strategic_voter(demo, tmp_path):
    steps = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "lesson.md").read_text(), re.DOTALL))
    script = steps.replace("waymoot ask", "ask").replace("CONVERSATION", "$CONVERSATION")
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    environment = demo.env | {"PATH": f"{WAYMOOT.parent}:{demo.env['PATH']}"}
    command = ["bash", "-c", REMEMBERING_THE_CONVERSATION + script]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr

    _, lone, objected, _, group, vetoed, bluffed = re.split(r"^Where .*\?\n", done.stdout, flags=re.MULTILINE)
    assert "; p61)" in lone.partition("See the")[0] and "restaurant;" not in objected.partition("See the")[0]
    assert "plurality (used)" in done.stdout
    assert re.search(r"^1 .*\(theatre; ", group, re.MULTILINE) and "(theatre; " not in vetoed
    assert "eli gives way" in group and "Bluffer stands for eli" in bluffed
    bent = dict(re.findall(r"(\d+) under (\w+)", done.stdout))
    assert len(re.findall(r"\d+ under \w+", done.stdout)) == 5 and max(map(int, bent)) > 0
