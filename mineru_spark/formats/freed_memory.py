"""Gives freed memory back to the system, for a process that lives on after large work."""

import ctypes


def return_freed_memory() -> None:
    """glibc keeps what a process has freed until it is told not to. With another C library this does nothing."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
