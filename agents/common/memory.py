"""Giving freed memory back to the system."""

import ctypes


def release() -> None:
    """glibc keeps what a load or a tuning freed, a fifth of an agent's memory. Other C libraries lack the call."""
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
