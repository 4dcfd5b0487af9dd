"""Where trained models are kept. It needs no torch, so that `photos import` can look without the extra."""

from pathlib import Path

from waymoot.home import Home
from waymoot.photos.labels import COLUMNS

RESNET = "microsoft/resnet-50"


def model_file(home: Home, context: str) -> Path:
    return home.settings.home / "photo-models" / f"{context}.safetensors"


def resnet_file(home: Home) -> Path:
    """The file of the frozen layers. Its name has a dot, so that it cannot clash with a context's."""
    return model_file(home, "resnet-50.frozen")


def trained_contexts(home: Home) -> list[str]:
    """The contexts that have a trained model, and a column for it to fill in."""
    return [context for context in COLUMNS if model_file(home, context).exists()]
