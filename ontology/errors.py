"""Failures that a person can act on."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

log = logging.getLogger(__name__)


class WaymootError(Exception):
    """Its text names the cause and the remedy, and is shown without a traceback."""


class NotReady(WaymootError):
    """The server has not yet started, or not yet made what was needed. Trying again may help."""


class NoReply(WaymootError):
    """The message bounced, the deadline passed or the connection was lost."""


class Silence(NoReply):
    """The message was delivered, as far as is known, and its receiver said nothing in time."""


def report(error: Exception) -> str:
    """Log a failure, and give the text for whoever asked. That tells nothing private of an unforeseen one."""
    if isinstance(error, WaymootError):
        log.error("%s", error)
        return str(error)
    log.error("unforeseen failure", exc_info=error)
    return f"an unforeseen {type(error).__name__}; the agent's output has the details"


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
