"""Runs PDFium in a child process, so that a crash, a hang or a flood of memory costs one call."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from mineru_spark.core.errors import Code, InputError
from mineru_spark.sandbox.wire import Call, Limits, receive, send

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_log = logging.getLogger(__name__)
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Else glibc hands each page's bitmap back to the system, and the next page pays to fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


class PdfProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._loaded: bytes | None = None
        self._is_ready = False

    def start(self) -> None:
        """Without waiting for it. Otherwise the first call does."""
        with self._lock:
            self._started_child()

    def call(
        self,
        limits: Limits,
        function: Callable[Concatenate[bytes, Arguments], Result],
        pdf: bytes,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Call `function(pdf, ...)` in the child. A fault of the file's raises InputError."""
        with self._lock:
            try:
                process, connection = self._running_child()
                try:
                    # The pages of a window come one after another, so its bytes are sent once.
                    send(connection, Call(function, None if pdf is self._loaded else pdf, args, kwargs, limits))
                    self._loaded = pdf
                    result = receive(connection)
                except (EOFError, ConnectionError):
                    result = _cause_of_death(process, limits)
                    _log.warning("The PDFium process ended: %s", result.message)
            except BaseException:
                # After an interrupt the child would still answer, and the next call would take that for its own.
                self._discard_child()
                raise
        if isinstance(result, Exception):
            raise result
        return result

    def _discard_child(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            connection.close()
            process.kill()
            process.wait()

    def _running_child(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        process, connection = self._started_child()
        if not self._is_ready:
            try:
                self._is_ready = bool(receive(connection))
            except EOFError:
                raise RuntimeError("The PDFium process did not start; the executor's log has its error.") from None
        return process, connection

    def _started_child(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        if self._child is None or self._child[0].poll() is not None:
            ours, theirs = socket.socketpair()
            with theirs:
                command = [sys.executable, "-m", "mineru_spark.sandbox.child", str(theirs.fileno())]
                # A Spark worker's standard streams may be its socket to the JVM.
                process = subprocess.Popen(
                    command,
                    pass_fds=[theirs.fileno()],
                    env=os.environ | _ENVIRONMENT,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                )
            self._child, self._loaded, self._is_ready = (process, ours), None, False
        return self._child


def _cause_of_death(process: subprocess.Popen[bytes], limits: Limits) -> InputError:
    seconds, memory_mb = limits.seconds, limits.memory_mb
    _, raw_status, usage = os.wait4(process.pid, 0)
    process.returncode = status = os.waitstatus_to_exitcode(raw_status)
    peak_mb = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    if status == -signal.SIGALRM:
        return InputError(Code.TIMEOUT, f"PDFium took over {seconds:g} s (see page_timeout).")
    # PDFium aborts when it is refused memory, which may be before it has used all that it may.
    if status in (-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGILL, 127) and peak_mb > memory_mb / 3:
        return InputError(Code.TOO_LARGE, f"It needs over {memory_mb} MB (see page_memory_mb).")
    return InputError(Code.CRASHED, f"PDFium died with status {status}, under a limit of {memory_mb} MB.")


# One child a worker, kept from task to task. It ends when the worker's end of the socket closes.
PDF_PROCESS = PdfProcess()
