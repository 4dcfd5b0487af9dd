"""The package, installed outside the checkout with only what it declares."""

import shutil
import subprocess
import sys

import httpx
import pytest

from tests.support.processes import ROOT, Society


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


def pip(environment, *words):
    subprocess.run([environment / "bin" / "pip", "--quiet", *words], check=True, capture_output=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_waymoot_answers(environment, tmp_path, way):
    if way == "wheel":
        pip(environment, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("waymoot-*.whl")
    elif (ROOT / ".git").exists() and shutil.which("git"):
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("it needs git, and a git checkout")
    pip(environment, "uninstall", "--yes", "waymoot")
    pip(environment, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source)
    with Society(tmp_path / "home", program=environment / "bin" / "waymoot").up("--demo") as society:
        answer = society.json("ask", "--user", "ana")
        site = society.json("status")["web"]["url"]
        files = [
            httpx.get(site + path, trust_env=False) for path in ("/", "/page/lib/map.js", "/page/leaflet/leaflet.css")
        ]
    assert [file.status_code for file in files] == [200, 200, 200]
    assert (len(answer["places"]), answer["refused"], answer["missing"]) == (10, {}, [])
