"""A live page count and rate. Tasks on the driver's machine report each page; others, each commit."""

import os
import sys
import tempfile
import threading
import time
from datetime import timedelta
from types import TracebackType
from typing import Self

_LOG_EVERY_SECONDS = 15


class Progress:
    """Shows how many of the `total` pages are done, from a thread of its own, until its `with` block ends."""

    def __init__(self, shown: bool) -> None:
        self.total = 0
        self.committed = 0
        self._shown = shown
        self._started = self._logged = time.monotonic()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_showing, daemon=True)
        descriptor, self.file = tempfile.mkstemp(prefix="mineru-spark-progress-")
        os.close(descriptor)
        # A notebook redraws a line after a carriage return, as a terminal does; a log does not.
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._redraws = in_notebook or sys.stderr.isatty()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._ended.set()
        self._thread.join()
        self._show("\n")
        os.unlink(self.file)

    def _keep_showing(self) -> None:
        while not self._ended.wait(0.5):
            if self._redraws:
                self._show("")
            elif time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
                self._logged = time.monotonic()
                self._show("\n")

    def _show(self, end: str) -> None:
        if self._shown and self.total:
            done = min(self.total, max(self.committed, os.path.getsize(self.file)))
            seconds = time.monotonic() - self._started
            line = f"{done}/{self.total} pages, {done / seconds:.2f} pages/s, {timedelta(seconds=round(seconds))}"
            print(f"\r{line}  " if self._redraws else line, end=end, file=self._stream, flush=True)
