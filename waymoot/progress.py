"""The callback by which long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share that is done, from 0 to 1."""


def quietly(_share: float) -> None:
    pass
