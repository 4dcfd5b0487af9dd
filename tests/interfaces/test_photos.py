"""`photos import` and `photos train`. Most commands run in this process, which imports torch only once."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from interfaces.cli import app
from ontology.errors import WaymootError
from ontology.recommendation import Request
from tests.support.photos import ROME, class_folders, cut_short, north_of, photo, scene
from waymoot.clustering.features import place_features
from waymoot.store.mirror import Mirror

WITHOUT_EXTRA = """
import sys
sys.modules.update(torch=None, transformers=None, safetensors=None)
from interfaces.cli import main
main()
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WAYMOOT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def waymoot(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def weather_model(home, tmp_path):
    """Trained for real, beside the three simpler models."""
    pytest.importorskip("transformers")
    class_folders(tmp_path / "Weather" / "train", 4)
    class_folders(tmp_path / "Weather" / "test", 2, seed=100)
    cut_short(photo(tmp_path / "Weather" / "train" / "rain" / "cut.jpg"))
    training = waymoot("photos", "train", tmp_path / "Weather", "--compare", "--json")
    trained = json.loads(training.stdout)
    assert "downloads ResNet-50" in training.stderr
    assert "will fill in nothing: sunrise" in training.stderr
    assert [model["model"] for model in trained["models"]] == ["Model 1", "Model 2", "Model 3", "TrFEMNet"]
    assert {(m["validation"]["photos"], m["test"]["photos"], m["test"]["right"]) for m in trained["models"]} == {
        (3, 6, 6)
    }
    assert trained["skipped"] == [{"file": "train/rain/cut.jpg", "reason": "truncated"}]
    assert {path.name for path in (home / "photo-models").iterdir()} == {
        "resnet-50.frozen.safetensors",
        "weather.safetensors",
    }
    yield home / "photo-models" / "weather.safetensors"
    shutil.rmtree(home / "photo-models")  # 130 MB, which pytest would keep for three runs


def as_first_released(file):
    """Rewrite a model with the tensors that the earlier test of familiarity had, here admitting any photo."""
    import torch
    from safetensors import safe_open
    from safetensors.torch import save_file

    with safe_open(file, "pt") as saved:
        names, metadata = saved.keys(), saved.metadata()
        weights = {name: saved.get_tensor(name).clone() for name in names if not name.startswith("familiarity.")}
    save_file(
        weights | {"familiarity.means": torch.ones(3, 2048), "familiarity.least": torch.zeros(())}, file, metadata
    )


async def test_from_photos_to_checkins_clusters_and_a_recommendation(weather_model, stage, tmp_path, monkeypatch):
    metres = {f"{side}{n}": start + 400 * n for side, start in (("south", 0), ("north", 30_000)) for n in range(5)}
    at = {place: north_of(ROME, far) for place, far in metres.items()}
    places = "id,lat,lon\n" + "".join(f"{place},{lat},{lon}\n" for place, (lat, lon) in at.items())
    others = "user,place,weather\n" + "".join(f"cy,south{n},rainy\ncy,north{n},sunny\n" for n in (2, 3, 4))
    stage.load(places=places, checkins=others)
    trip = tmp_path / "trip"
    photo(trip / "1.jpg", at["south0"], "2026:07:04 12:00:00", image=scene("rain", 200))
    photo(trip / "2.jpg", north_of(at["south0"], 20), "2026:07:04 12:03:00", image=scene("rain", 201))
    photo(trip / "3.heic", at["south1"], "2026:07:05 12:00:00", image=scene("rain", 202))
    photo(trip / "4.jpg", north_of(ROME, -900), "2026:07:06 12:00:00", image=scene("sunrise", 203))
    cut_short(photo(trip / "cut.jpg", at["north0"]))
    photo(trip / "nowhere.jpg", at=None)
    (trip / "notes.jpg").write_text("no picture")

    with monkeypatch.context() as offline:
        calls = []
        offline.setattr(socket, "getaddrinfo", lambda *address, **_: calls.append(address))
        offline.setattr(socket.socket, "connect", lambda _, address: calls.append(address))
        rehearsed = json.loads(waymoot("photos", "import", trip, "--user", "ana", "--dry-run", "--json").stdout)
        assert not calls

    operator = await stage.start_agents("ContextAg", "ClusterAg")
    for name, value in stage.society.env.items():
        monkeypatch.setenv(name, value)
    imported = await asyncio.to_thread(waymoot, "photos", "import", trip, "--user", "ana", "--json")
    report = json.loads(imported.stdout)
    assert "You can ask at once" in imported.stderr
    assert report == rehearsed | {"dry_run": False}
    [private] = [place["id"] for place in report["new_places"]]
    assert [(visit["place"], visit["photos"], visit["model_labelled"]) for visit in report["visits"]] == [
        ("south0", 2, {"weather": "rainy"}),
        ("south1", 1, {"weather": "rainy"}),
        (private, 1, {}),
    ]
    assert {skip["file"]: skip["reason"] for skip in report["skipped"]} == {
        "cut.jpg": "truncated",
        "notes.jpg": "not an image",
        "nowhere.jpg": "no position",
    }
    known = Mirror(stage.store).latest()
    assert place_features(known, known.places.find(["south0", "north2"]))["weather"].tolist() == [1, 0]

    await operator.tune()
    clusters = json.loads((await asyncio.to_thread(waymoot, "clusters", "--json")).stdout)["clusters"]
    (own,) = (cluster for cluster in clusters if "south0" in cluster["places"])
    assert (own["usual"]["weather"]["word"], "north2" in own["places"]) == ("rainy", False)
    anas, bos = await operator.ask_all([Request(user="ana", ballots=True), Request(user="bo", k=20)])
    assert set(anas.ballots["ClusterAg"]) == {"south2", "south3", "south4"}
    assert anas.places[0].id in anas.ballots["ClusterAg"]
    assert {place.id for place in bos.places} == set(at)

    as_first_released(weather_model)
    outdated = waymoot("photos", "import", trip, "--user", "di", "--dry-run", "--json")
    assert [visit["model_labelled"] for visit in json.loads(outdated.stdout)["visits"]] == [{}] * 3
    assert "fills in nothing until you train it again" in " ".join(outdated.stderr.split())

    weather_model.write_bytes(b"damaged")
    with pytest.raises(WaymootError, match=r"weather\.safetensors is missing or damaged"):
        waymoot("photos", "import", trip, "--user", "ana")


def test_a_dry_run_makes_no_home_and_a_second_run_no_change(home, tmp_path):
    words = "photos", "import", photo(tmp_path / "trip" / "a.jpg").parent, "--user", "ana"
    rehearsed = waymoot(*words, "--dry-run").stdout
    assert not home.exists()
    assert "2026-07-04 12:00" in rehearsed
    assert waymoot(*words).stdout == rehearsed
    assert "0 new, 0 filled in, 1 already known" in waymoot(*words).stdout
    assert not any(b"JFIF" in content or b"a.jpg" in content for content in contents(home).values())

    photo(tmp_path / "trip" / "b.jpg", time="2026:07:05 12:00:00")
    for _ in range(2):
        assert "1 new, 0 filled in, 1 already known" in waymoot(*words, "--dry-run").stdout


def test_skips_are_grouped_and_their_names_stay_text(home, tmp_path):
    for name in [*(f"{n}.mov" for n in range(40)), "\x1b[2J.jpg", os.fsdecode(b"caf\xe9.jpg")]:
        (tmp_path / name).write_text("no picture")
    shown = waymoot("photos", "import", tmp_path, "--user", "ana").stdout
    assert len(shown.splitlines()) < 10
    assert r"\x1b[2J.jpg, caf\xe9.jpg" in shown
    assert len(json.loads(waymoot("photos", "import", tmp_path, "--user", "ana", "--json").stdout)["skipped"]) == 42


def test_the_demo_a_missing_folder_a_blank_user_and_a_path_for_a_context_are_refused(home, tmp_path, monkeypatch):
    with pytest.raises(WaymootError, match="is not a folder"):
        waymoot("photos", "import", tmp_path / "nowhere", "--user", "ana")
    with pytest.raises(WaymootError, match="--user should not be empty"):
        waymoot("photos", "import", tmp_path, "--user", " ")
    with pytest.raises(WaymootError, match="cannot name a context"):
        waymoot("photos", "train", class_folders(tmp_path / "weather", 3), "--context", "../weather")
    monkeypatch.setenv("WAYMOOT_DEMO", "1")
    with pytest.raises(WaymootError, match="the demo takes no imports"):
        waymoot("photos", "import", tmp_path, "--user", "ana")
    assert not home.exists()


def test_without_the_extra_import_works_and_train_says_how_to_install_it(home, tmp_path):
    def run(*words):
        return subprocess.run([sys.executable, "-c", WITHOUT_EXTRA, "photos", *words], capture_output=True, text=True)

    folder = class_folders(tmp_path / "weather", 3)
    refused = run("train", folder)
    assert refused.returncode == 1
    assert "-m pip install" in refused.stderr
    assert "[photos]" in refused.stderr

    (home / "photo-models").mkdir(parents=True)
    (home / "photo-models" / "weather.safetensors").touch()
    imported = run("import", folder, "--user", "ana")
    assert "Visits: 1 new" in imported.stdout
    assert "fill in nothing without the photos extra" in imported.stderr
