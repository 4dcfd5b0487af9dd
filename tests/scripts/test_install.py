"""The package, installed outside the checkout with only what it declares."""

import shutil
import subprocess
import sys
import venv
from functools import cache
from importlib.metadata import distribution

import httpx
import pytest
from packaging.requirements import Requirement

from tests.support.processes import ROOT, Society


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """With links to just the packages that Waymoot declares, since fetching them all again would take a minute."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for needed in needs("waymoot"):
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(needed.locate_file(top))
    return folder


@cache
def needs(name, *extras):
    found = set()
    for wanted in map(Requirement, distribution(name).requires or ()):
        if not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            found |= {distribution(wanted.name), *needs(wanted.name, *wanted.extras)}
    return found


def pip(environment, *words):
    command = [sys.executable, "-m", "pip", "--python", environment, "--quiet", *words]
    subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize(("way", "flags", "places"), [("wheel", ["--demo"], 10), ("git", [], 0)])
def test_an_installed_waymoot_answers(environment, tmp_path, way, flags, places):
    if way == "wheel":
        pip(environment, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("waymoot-*.whl")
    elif (ROOT / ".git").exists() and shutil.which("git"):
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("it needs git, and a git checkout")
    pip(environment, "uninstall", "--yes", "waymoot")
    pip(environment, "install", "--constraint", ROOT / "constraints.txt", source)
    with Society(tmp_path / "home", program=environment / "bin" / "waymoot").up(*flags) as society:
        answer = society.json("ask", "--user", "ana")
        site = society.json("status")["web"]["url"]
        files = [
            httpx.get(site + path, trust_env=False) for path in ("/", "/page/lib/map.js", "/page/leaflet/leaflet.css")
        ]
    assert [file.status_code for file in files] == [200, 200, 200]
    assert (len(answer["places"]), len(answer["refused"]), answer["missing"]) == (places, 0 if places else 5, [])
