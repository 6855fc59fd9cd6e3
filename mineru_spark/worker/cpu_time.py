"""Counts the CPU time of a Python worker and its supervised child, and charges each second to one piece of work.

The child does one call at a time, so its time goes to the caller. The worker handles many pages at once, on several
threads, so its own time is divided evenly among the work that is under way.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

import psutil

from mineru_spark.formats.process import SANDBOX
from mineru_spark.sandbox.supervisor import Sandbox


@dataclass(eq=False)
class Cost:
    """The CPU seconds that have been charged to one piece of work."""

    seconds: float = 0.0


_PAYER: ContextVar[Cost | None] = ContextVar("payer", default=None)


@contextmanager
def child_cost() -> Iterator[Cost]:
    """Counts the child's time for the calls made inside. An enclosing count does not get that time too."""
    token = _PAYER.set(cost := Cost())
    try:
        yield cost
    finally:
        _PAYER.reset(token)


class ChildMeter:
    """Reads the supervised child's CPU time, which includes that of the programs it runs, such as Tesseract."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._lock = threading.Lock()
        self._sandbox = sandbox

    @contextmanager
    def call(self) -> Iterator[None]:
        """Goes around one call to the child, and charges it to the enclosing `child_cost`, even if the child dies."""
        with self._lock:
            before = self._seconds()
            try:
                yield
            finally:
                if payer := _PAYER.get():
                    payer.seconds += max(self._seconds() - before, 0)

    def _seconds(self) -> float:
        """Returns the CPU seconds of the living child, and of all children that have ended."""
        # When a child has died and been waited for, its time moves to this process's account of its children.
        own = os.times()
        seconds = own.children_user + own.children_system
        with suppress(psutil.Error):
            if pid := self._sandbox.pid:
                live = psutil.Process(pid).cpu_times()
                seconds += live.user + live.system + live.children_user + live.children_system
        return seconds


class WorkerMeter:
    """Divides this process's own CPU time among the work that is under way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way: set[Cost] = set()
        self._charged_until = time.process_time()

    def start_task(self) -> None:
        """Starts counting anew. Spark reuses a worker, and earlier tasks' time must not be charged to this one."""
        with self._lock:
            if not self._under_way:
                self._charged_until = time.process_time()

    @contextmanager
    def cost(self) -> Iterator[Cost]:
        """Counts the child's time for the calls made inside, and a share of the worker's. Read it afterwards."""
        share = Cost()
        with self._lock:
            self._divide()
            self._under_way.add(share)
        try:
            with child_cost() as cost:
                yield cost
        finally:
            with self._lock:
                self._divide()
                self._under_way.remove(share)
        cost.seconds += share.seconds

    def _divide(self) -> None:
        """Shares the time since the last call among the work under way. With none, it is kept for the next work."""
        if self._under_way:
            now = time.process_time()
            for share in self._under_way:
                share.seconds += (now - self._charged_until) / len(self._under_way)
            self._charged_until = now


# One of each for a process, as a query may run several UDFs in one worker.
CHILD_METER = ChildMeter(SANDBOX)
WORKER_METER = WorkerMeter()
