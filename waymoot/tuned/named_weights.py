"""Learned weights, kept in a model with the names of their signals, so that the order in the code does not matter."""

from collections.abc import Iterable, Mapping

import numpy as np

from waymoot.arrays import Floats
from waymoot.proposer import Model


def to_model(key: str, signals: Iterable[str], weights: Floats) -> Model:
    """Two arrays of a model: the weights under `key`, and their signals' names in the same order."""
    return {key: weights, _names_key(key): np.array(list(signals), dtype=str)}


def from_model(model: Model, key: str, built_in: Mapping[str, float]) -> Mapping[str, float]:
    """Each signal's weight: the learned ones, or `built_in` if there are none or they do not fit.

    Learned weights come in the order in which they were stored, so a sum over them is the same to the last bit.
    """
    if key not in model or not fits(model, key, built_in):
        return built_in
    return dict(zip(model[_names_key(key)].tolist(), model[key].tolist(), strict=True))


def fits(model: Model, key: str, signals: Iterable[str]) -> bool:
    """False if the model has weights under `key` that are for other signals than these, or that have no names."""
    names = model.get(_names_key(key))
    return key not in model or (names is not None and set(names.tolist()) == set(signals))


def _names_key(key: str) -> str:
    return f"signals of {key}"
