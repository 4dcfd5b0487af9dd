"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share that is done, from 0 to 1."""


def quietly(_share: float) -> None:
    pass
