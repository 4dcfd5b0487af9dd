"""What training reads, and when it trusts a model. `tests/interfaces/test_photos.py` trains one."""

import numpy as np
import pytest

from ontology.errors import WaymootError
from tests.support.data import public_data
from tests.support.photos import class_folders, photo
from waymoot.photos.confidence import Score, choose_threshold
from waymoot.photos.files import picture
from waymoot.photos.folders import find_examples


def results(text):
    return np.array([mark == "+" for mark in text])


def test_the_threshold_rises_above_mistakes_that_the_model_was_sure_of():
    sure = np.array([0.6, 0.91, 0.93, 0.95, 0.99])
    assert choose_threshold(results("-++++"), sure) == 0.9
    assert choose_threshold(results("++-++"), sure) == 0.95
    assert Score.of(results("++-+-"), sure, 0.95) == Score(5, right=3, confident=2, confident_and_right=1)


def test_a_model_that_is_never_sure_or_wrong_where_surest_gets_no_threshold():
    assert choose_threshold(results("++"), np.array([0.6, 0.7])) is None
    assert choose_threshold(results("+-"), np.array([0.95, 0.99])) is None
    assert Score.of(results("+"), np.array([1.0]), None).confident == 0


@pytest.fixture
def streets():
    """Invented features in two stages, for light and for content, and a test that has learned them as class 0."""
    torch = pytest.importorskip("torch")
    from waymoot.photos.familiarity import Familiarity

    torch.manual_seed(0)
    usual = torch.randn(3, 80)

    def drawn(count, light=0.0, content=0.0):
        unusual = torch.randn(count, 2, 40) * torch.tensor([[0.2 + light], [0.2 + content]])
        return 1 + torch.randn(count, 3) @ usual + unusual.flatten(1)

    def familiar(features, label=0):
        return test(features, torch.full((len(features),), label)).float().mean().item()

    test = Familiarity(classes=2, stages=(40, 40))
    test.learn(0, drawn(100), drawn(100))
    return drawn, familiar


def test_most_new_photos_that_vary_as_their_class_does_are_familiar(streets):
    drawn, familiar = streets
    assert 0.6 < familiar(drawn(500)) < 0.8


def test_a_photo_that_is_unusual_in_light_alone_or_content_alone_is_unfamiliar(streets):
    drawn, familiar = streets
    assert familiar(drawn(100, light=0.4)) == familiar(drawn(100, content=0.4)) == 0


def test_likeness_to_another_class_than_the_one_guessed_makes_no_photo_familiar(streets):
    drawn, familiar = streets
    assert familiar(drawn(100), label=1) == 0


def test_dry_streets_and_parks_are_not_familiar_as_rain_and_new_photos_of_rain_are():
    photos, transformers = public_data("photos"), pytest.importorskip("transformers")
    import torch

    from waymoot.photos.familiarity import Familiarity
    from waymoot.photos.model_paths import RESNET
    from waymoot.photos.network import GENERAL, SIDE, STAGES, Frozen

    frozen = Frozen(transformers.ResNetForImageClassification.from_pretrained(RESNET).resnet)

    def features(folder, count):
        return torch.stack([frozen(picture(path, SIDE))[:GENERAL] for path in sorted(folder.iterdir())[:count]])

    rain, held = features(photos / "weather/train/rain", 50), torch.arange(50) % 5 == 0
    familiar = Familiarity(1, STAGES)
    familiar.learn(0, rain[~held], rain[held])
    dry, wet = features(photos / "geotagged", 4), features(photos / "weather/test/rain", 10)
    assert not familiar(dry, torch.zeros(4, dtype=int)).any()
    assert familiar(wet, torch.zeros(10, dtype=int)).sum() >= 5


def test_class_folders_stand_by_themselves_or_under_train_and_test(tmp_path):
    class_folders(tmp_path / "Train", 3, ["rain", "shine"])
    class_folders(tmp_path / "test", 1, ["rain"])
    strays = {photo(tmp_path / "Train" / "a.jpg"): "in no class folder"}
    assert {(e.label, e.for_test) for e in find_examples(tmp_path / "Train", {})} == {("rain", False), ("shine", False)}
    strays[photo(tmp_path / "old" / "rain" / "a.jpg")] = "in neither train nor test"
    examples = find_examples(tmp_path, skipped := {})
    assert ([e.label for e in examples if e.for_test], len(examples), skipped) == (["rain"], 7, strays)


def test_too_few_classes_or_photos_are_refused_by_name(tmp_path):
    class_folders(tmp_path / "train", 3, ["rain"])
    with pytest.raises(WaymootError, match="two or more folders"):
        find_examples(tmp_path, {})
    class_folders(tmp_path / "test", 3, ["shine"])
    with pytest.raises(WaymootError, match="in shine; give each class 3"):
        find_examples(tmp_path, {})
