import json
import subprocess
import sys

from tests.support.processes import ROOT


def test_a_short_run_under_faults_loses_nothing_and_recovers():
    """This seed kills ContextAg and Prosody, and freezes CorAg."""
    command = [sys.executable, ROOT / "scripts" / "chaos.py", "--seconds", "0", "--faults", "4", "--seed", "285"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert (report["faults"], report["violations"]) == (4, [])
    assert report["acknowledged"] > 5 < report["ask done"]
