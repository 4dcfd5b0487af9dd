"""Failures that a person can act on."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError


class WaymootError(Exception):
    """Its text names the cause and the remedy, and is shown without a traceback."""


class NotReady(WaymootError):
    """The server has not yet started, or not yet made what was needed. Trying again may help."""


class NoReply(WaymootError):
    """The message bounced, the deadline passed or the connection was lost."""


def describe(error: ValidationError) -> str:
    return describe_faults(error.errors())


def describe_faults(found: Sequence[Mapping[str, Any]]) -> str:
    """Name each faulty field and its fault. Values are left out, as they may be private or huge."""
    faults = []
    for fault in found[:5]:
        field = ".".join(str(step)[:60] for step in fault["loc"])
        text = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if fault["type"] == "extra_forbidden":
            text = "unknown field"
        elif fault["type"] in ("model_type", "model_attributes_type"):
            text = "should be a JSON object"
        faults.append(f"{field}: {text}" if field else text)
    return "; ".join(faults)
