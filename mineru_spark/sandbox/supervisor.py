"""Starts the child process, passes calls to it, and starts another when it dies."""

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
    # Else glibc hands each large buffer back to the system, and the next call pays to fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


class Sandbox:
    """Runs functions in a child process, one at a time. The child ends when this process does.

    `initializer` names a function, as "module:function", that each new child runs before its first call.
    """

    def __init__(self, initializer: str) -> None:
        self._initializer = initializer
        self._lock = threading.Lock()
        self._child: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._loaded: bytes | None = None
        self._is_ready = False

    @property
    def pid(self) -> int | None:
        """The child's process id; None if there is no child, or its end has been noticed."""
        child = self._child
        return child[0].pid if child and child[0].returncode is None else None

    def start(self) -> None:
        """Starts the child ahead of the first call, without waiting until it is ready."""
        with self._lock:
            self._start_if_needed()

    def call(
        self,
        limits: Limits,
        function: Callable[Concatenate[bytes, Arguments], Result],
        data: bytes,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Calls `function(data, ...)` in the child. Raises InputError if it fails, crashes or passes a limit."""
        with self._lock:
            try:
                process, connection = self._wait_until_ready()
                try:
                    # Calls on the same data tend to follow one another, so it is sent only once.
                    send(connection, Call(function, None if data is self._loaded else data, args, kwargs, limits))
                    self._loaded = data
                    result = receive(connection)
                except (EOFError, ConnectionError):
                    result = _cause_of_death(process, limits)
                    _log.warning("The child process ended: %s", result.message)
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

    def _wait_until_ready(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        """Returns the child and its socket, once it is ready for calls."""
        process, connection = self._start_if_needed()
        if not self._is_ready:
            try:
                self._is_ready = bool(receive(connection))
            except EOFError:
                raise RuntimeError("The child process did not start; the executor's log has its error.") from None
        return process, connection

    def _start_if_needed(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        """Returns the child and its socket, starting a new one if there is none alive."""
        if self._child is None or self._child[0].poll() is not None:
            ours, theirs = socket.socketpair()
            with theirs:
                command = [sys.executable, "-m", "mineru_spark.sandbox.child", str(theirs.fileno()), self._initializer]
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
    """Waits for a child that has died, and tells from its exit status whether it passed a limit or crashed."""
    seconds, memory_mb = limits.seconds, limits.memory_mb
    _, raw_status, usage = os.wait4(process.pid, 0)
    process.returncode = status = os.waitstatus_to_exitcode(raw_status)
    peak_mb = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    if status == -signal.SIGALRM:
        return InputError(Code.TIMEOUT, f"The child process took over {seconds:g} s (see page_timeout).")
    # Native code aborts when it is refused memory, which may be before it has used all that it may.
    # 127 is the dynamic loader's status when it cannot allocate.
    if status in (-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGILL, 127) and peak_mb > memory_mb / 3:
        return InputError(Code.TOO_LARGE, f"It needs over {memory_mb} MB (see page_memory_mb).")
    return InputError(Code.CRASHED, f"The child process died with status {status}, under a limit of {memory_mb} MB.")
