"""Training on labelled photos, and measuring what was trained."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import torch
from torch import Tensor, nn

from waymoot.arrays import Floats, Indices, Mask
from waymoot.photos.confidence import Score, choose_threshold
from waymoot.photos.files import Skipped, Unusable, picture
from waymoot.photos.folders import Example, classes_of
from waymoot.photos.models import Classifier
from waymoot.photos.network import DEVICE, GENERAL, PARTS, SIDE, Design, Frozen, Head
from waymoot.progress import Progress

SEED = 0
VALIDATION = 0.2
BATCH, EPOCHS, FEWEST_STEPS = 32, 6, 30
DENSE_RATE, CONVOLUTION_RATE = 3e-4, 1e-4
SMOOTHING = 0.05


@dataclass(frozen=True)
class TrainingSet:
    """Labelled photos, as rows of features from the frozen layers."""

    frozen: Frozen
    rows: Tensor
    classes: list[str]
    labels: Indices
    parts: dict[str, Indices]
    """The rows for `training`, for `validation` and, if there are any, for `test`."""


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    scores: dict[str, Score]


def prepare(
    frozen: Frozen, examples: list[Example], scratch: Path, skipped: Skipped, progress: Progress
) -> TrainingSet:
    """Run the frozen layers on every photo.

    Their output is cached in an unnamed temporary file, which is gone when the process ends, however it ends.
    """
    usable = []
    with TemporaryFile(dir=scratch) as cache:
        for done, example in enumerate(examples, 1):
            try:
                cache.write(frozen(picture(example.path, SIDE)).numpy().tobytes())
                usable.append(example)
            except Unusable as reason:
                skipped[example.path] = str(reason)
            progress(done / len(examples))
        classes = classes_of(usable)
        rows = torch.from_numpy(np.memmap(cache, np.float16, shape=(len(usable), sum(PARTS))))
    labels = np.array([classes.index(example.label) for example in usable])
    return TrainingSet(frozen, rows, classes, labels, split(labels, np.array([example.for_test for example in usable])))


def split(labels: Indices, for_test: Mask) -> dict[str, Indices]:
    """Split the photos into training, validation and test parts. Validation gets a random fifth of each class."""
    random, held = np.random.default_rng(SEED), np.zeros_like(for_test)
    for label in np.unique(labels):
        members = np.flatnonzero((labels == label) & ~for_test)
        held[random.choice(members, ceil(VALIDATION * len(members)), replace=False)] = True
    parts = {"training": ~(held | for_test), "validation": held, "test": for_test}
    return {name: np.flatnonzero(part) for name, part in parts.items() if part.any()}


def train(training_set: TrainingSet, design: Design, progress: Progress) -> Trained:
    """Train a classifier.

    The validation part sets its threshold and its familiarity; the test part is only measured.
    """
    head = _fit(training_set, design, progress)
    for label in range(len(training_set.classes)):
        parts = training_set.parts["training"], training_set.parts["validation"]
        head.familiarity.learn(
            label, *(training_set.rows[part[training_set.labels[part] == label], :GENERAL] for part in parts)
        )
    results = {
        name: _evaluate(head, training_set, part) for name, part in training_set.parts.items() if name != "training"
    }
    threshold = choose_threshold(*results["validation"])
    scores = {name: Score.of(right, confidences, threshold) for name, (right, confidences) in results.items()}
    return Trained(Classifier(head, training_set.classes, threshold), scores)


def _evaluate(head: Head, training_set: TrainingSet, photos: Indices) -> tuple[Mask, Floats]:
    """Whether each guess is right, and its confidence."""
    guesses, confidences = zip(*(head.guess(training_set.rows[batch]) for batch in _batches(photos)), strict=True)
    return np.concatenate(guesses) == training_set.labels[photos], np.concatenate(confidences)


def _fit(training_set: TrainingSet, design: Design, progress: Progress) -> Head:
    """AdamW on the smoothed cross-entropy, in one cycle of the learning rate."""
    torch.manual_seed(SEED)
    random, photos = np.random.default_rng(SEED), training_set.parts["training"]
    head = Head(training_set.frozen, design, len(training_set.classes))
    head.standardise(training_set.rows[batch] for batch in _batches(photos))
    epochs = max(EPOCHS, ceil(FEWEST_STEPS / len(_batches(photos))))
    batches = [batch for _ in range(epochs) for batch in _batches(random.permutation(photos))]
    groups = [{"params": head.dense.parameters()}, {"params": head.convolutions.parameters()}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [DENSE_RATE, CONVOLUTION_RATE], len(batches))
    head.dense.train()  # the convolutions keep ImageNet's batch statistics, which a few photos would only spoil
    for done, batch in enumerate(batches, 1):
        optimiser.zero_grad()
        labels = torch.tensor(training_set.labels[batch], device=DEVICE)
        nn.functional.cross_entropy(head(training_set.rows[batch]), labels, label_smoothing=SMOOTHING).backward()
        optimiser.step()
        schedule.step()
        progress(done / len(batches))
    optimiser.zero_grad()
    return head.eval()


def _batches(photos: Indices) -> list[Indices]:
    return np.array_split(photos, ceil(len(photos) / BATCH))
