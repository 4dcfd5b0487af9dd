"""Labelled photos: a folder for each class, by themselves or under train/ and test/."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ontology.errors import WaymootError
from waymoot.photos.files import CAMERA_SUFFIXES, Skipped, find_images

SUFFIXES = CAMERA_SUFFIXES | {".png", ".webp"}
FEWEST = 3
"""The fewest photos that a class needs: two for training, and one for validation."""


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    for_test: bool


def find_examples(folder: Path, skipped: Skipped) -> list[Example]:
    paths = find_images(folder, skipped, SUFFIXES)
    is_split = any(path.relative_to(folder).parts[0].lower() == "train" for path in paths)
    examples = []
    for path in paths:
        folders = path.relative_to(folder).parts[:-1]
        split, *below = folders if is_split and folders else ("train", *folders)
        if split.lower() not in ("train", "test"):
            skipped[path] = "in neither train nor test"
        elif not below:
            skipped[path] = "in no class folder"
        else:
            examples.append(Example(path, below[0], split.lower() == "test"))
    classes_of(examples)
    return examples


def classes_of(examples: Iterable[Example]) -> list[str]:
    """The sorted class names. Raises unless there are two or more, each with enough photos."""
    counts: Counter[str] = Counter()
    for example in examples:
        counts[example.label] += not example.for_test
    if len(counts) < 2:
        raise WaymootError(
            "training needs two or more folders of photos, named for their classes: rain/ and sunny/, say"
        )
    if scarce := sorted(label for label, count in counts.items() if count < FEWEST):
        raise WaymootError(
            f"too few usable photos to train on in {', '.join(scarce)}; give each class {FEWEST} or more"
        )
    return sorted(counts)
