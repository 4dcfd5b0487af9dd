"""Saving, loading and using trained models. ResNet-50 is saved beside them, so that using one needs no network."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import ResNetConfig, ResNetForImageClassification, ResNetModel

from ontology.errors import WaymootError
from waymoot.home import Home
from waymoot.photos.exif import Photo
from waymoot.photos.files import Unusable, picture
from waymoot.photos.model_paths import RESNET, model_file, resnet_file
from waymoot.photos.network import DESIGNS, SIDE, TRFEMNET, Frozen, Head
from waymoot.progress import Progress


@dataclass(frozen=True)
class Classifier:
    head: Head
    classes: list[str]
    threshold: float | None

    def save(self, file: Path) -> None:
        _save(self.head, file, {"classifier": json.dumps([self.classes, self.threshold])})

    @classmethod
    def load(cls, file: Path, frozen: Frozen) -> Self:
        with _loading(file), safe_open(file, "pt") as saved:
            classes, threshold = json.loads(saved.metadata()["classifier"])
            head = Head(frozen, DESIGNS[TRFEMNET], len(classes))
            weights = load_file(file)
            if "familiarity.least" in weights:  # an earlier test of familiarity, which let strange photos through
                del weights["familiarity.least"], weights["familiarity.means"]
                weights |= head.familiarity.state_dict(prefix="familiarity.")
            head.load_state_dict(weights)
        return cls(head, classes, threshold)

    @property
    def is_outdated(self) -> bool:
        """Whether it was saved without a test of familiarity, and so fills in nothing until it is trained again."""
        return not self.head.familiarity.limits.any()

    def confident_class(self, row: Tensor) -> str | None:
        [guess], [confidence] = self.head.guess(row[None])
        return self.classes[guess] if self.threshold and confidence >= self.threshold else None


def download_resnet(home: Home) -> None:
    try:
        whole = ResNetForImageClassification.from_pretrained(RESNET, use_safetensors=True)
    except OSError as error:
        raise WaymootError(f"cannot download {RESNET}; check the connection and try again.\n{error}") from error
    _save(whole.resnet, resnet_file(home))


def load_frozen(home: Home) -> Frozen:
    with torch.device("meta"):  # spares drawing 23 million weights only to replace them
        resnet = ResNetModel(ResNetConfig())
    with _loading(resnet_file(home)):
        resnet.load_state_dict(load_file(resnet_file(home)), assign=True)
    return Frozen(resnet)


def load_classifiers(home: Home, contexts: list[str], frozen: Frozen) -> dict[str, Classifier]:
    return {context: Classifier.load(model_file(home, context), frozen) for context in contexts}


def classify(
    photos: list[Photo], frozen: Frozen, classifiers: dict[str, Classifier], progress: Progress
) -> list[Photo]:
    """The photos with their `classes` filled in. One that cannot be decoded gets none, but is kept."""
    classified = []
    for photo in photos:
        classes = {}
        with suppress(Unusable):
            row = frozen(picture(photo.path, SIDE))
            classes = {context: name for context, model in classifiers.items() if (name := model.confident_class(row))}
        classified.append(replace(photo, classes=classes))
        progress(len(classified) / len(photos))
    return classified


def _save(module: nn.Module, file: Path, metadata: dict[str, str] | None = None) -> None:
    """Save the weights atomically, so that nobody reads a half-written file."""
    with TemporaryDirectory(dir=file.parent) as folder:
        save_file(module.state_dict(), Path(folder, file.name), metadata)
        Path(folder, file.name).replace(file)


@contextmanager
def _loading(file: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, SafetensorError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise WaymootError(f"{file} is missing or damaged; delete it and run `waymoot photos train` again") from error
