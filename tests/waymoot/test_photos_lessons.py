"""What training reads, and when it trusts a model. `tests/interfaces/test_photos.py` trains one."""

import numpy as np
import pytest

from ontology.errors import WaymootError
from tests.support.photos import class_folders, photo
from waymoot.photos.confidence import Score, choose_threshold
from waymoot.photos.folders import find_examples


def marks(text):
    return np.array([mark == "+" for mark in text])


def test_the_threshold_rises_above_mistakes_that_the_model_was_sure_of():
    sure = np.array([0.6, 0.91, 0.93, 0.95, 0.99])
    assert choose_threshold(marks("-++++"), sure) == 0.9
    assert choose_threshold(marks("++-++"), sure) == 0.95
    assert Score.of(marks("++-+-"), sure, 0.95) == Score(5, right=3, confident=2, confident_and_right=1)


def test_a_model_that_is_never_sure_or_wrong_where_surest_gets_no_threshold():
    assert choose_threshold(marks("++"), np.array([0.6, 0.7])) is None
    assert choose_threshold(marks("+-"), np.array([0.95, 0.99])) is None
    assert Score.of(marks("+"), np.array([1.0]), None).confident == 0


def test_a_photo_unlike_every_class_is_unfamiliar():
    torch = pytest.importorskip("torch")
    from waymoot.photos.familiarity import Familiarity

    familiar, (skies, streets, rooms) = Familiarity(classes=2, width=3), torch.eye(3)[:, None]
    familiar.learn([skies, streets], validation=skies)
    assert familiar(torch.cat([5 * streets, skies + rooms / 2, skies + 2 * rooms])).tolist() == [True, True, False]
    familiar.learn([skies, streets], validation=skies + 3 * rooms)
    assert familiar(torch.cat([skies + 2 * rooms, rooms])).tolist() == [True, False]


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
