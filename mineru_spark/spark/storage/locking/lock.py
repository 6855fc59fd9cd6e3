"""One writer to an output at a time."""

import json
import logging
import os
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil
from filelock import FileLock, Timeout

from mineru_spark.core.errors import OutputBusyError
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.local import LocalFiles, plain_disk_errors
from mineru_spark.spark.files.paths import local_path, scheme_of
from mineru_spark.spark.storage.locking.fence import Fence

_log = logging.getLogger(__name__)
LEASE_SECONDS = 120
# Two runs that meet both step back, for a random time that doubles. So many meetings in a row are no chance.
_ATTEMPTS = 7
# A store drops a call now and then, which is no reason to stop a long job.
_TRIES_PER_RENEWAL = 3


@contextmanager
def writing(files: Files, root: str, fence: Fence | None = None) -> Iterator[Fence]:
    """Hold the output at `root`, and give the fence that each write must pass.

    Raises OutputBusyError if another run holds the output, or took it meanwhile.
    """
    fence = fence or Fence(files, root)
    busy = OutputBusyError(f"Another run is writing to {root}. Run again when it has ended.")
    with ExitStack() as held:
        if has_flock := isinstance(files, LocalFiles):
            held.enter_context(_flock(f"{root}/_lock", busy))
        # A Spark Connect client that reaches a disk only through tasks cannot hold its flock, so a disk has both.
        path = f"{root}/_lease" if scheme_of(root) == "file" else f"{root}/_lock"
        held.enter_context(_Lease(fence, path, busy, has_flock=has_flock).held())
        yield fence


@contextmanager
def _flock(path: str, busy: OutputBusyError) -> Iterator[None]:
    """Hold a file lock on a local disk. The system releases it however the run ends."""
    lock = FileLock(local_path(path), timeout=0)
    with plain_disk_errors(path):
        try:
            lock.acquire()
        except Timeout:
            raise busy from None
    try:
        yield
    finally:
        lock.release()


class _Lease:
    """A lock for a store that has none: a file that names the run that holds it, and that the run keeps rewriting."""

    def __init__(self, fence: Fence, path: str, busy: OutputBusyError, *, has_flock: bool) -> None:
        self._fence, self._files, self._path, self._busy, self._has_flock = fence, fence.files, path, busy, has_flock
        self._id = uuid.uuid4().hex

    @contextmanager
    def held(self) -> Iterator[None]:
        """Take the lease and the fence, renew the lease in the background, and release both at the end."""
        with self._alone():
            if self._is_held():
                raise self._busy
            self._sign()
        try:
            self._fence.take_over(self._confirm)
            with self._renewed():
                yield
            self._confirm()
        except Exception as error:
            # A run that has lost the output fails on whichever of its staged files it misses first.
            if not isinstance(error, OutputBusyError):
                self._raise_if_lost()
            raise
        finally:
            with suppress(Exception):  # what is left lapses, and the next run tidies it up
                self._fence.release()
            if self._is_ours():
                self._files.delete(self._path)

    def _confirm(self) -> None:
        """Raises OutputBusyError if this run no longer holds the output."""
        self._fence.check()
        if not self._is_ours():
            raise OutputBusyError(f"This run stalled and lost {self._path} to another. Run again when that has ended.")

    def _raise_if_lost(self) -> None:
        try:
            self._confirm()
        except OutputBusyError as lost:
            raise lost from None
        except Exception:  # the store is out of reach, which the first fault says too
            return

    @contextmanager
    def _renewed(self) -> Iterator[None]:
        ended = threading.Event()
        renewer = threading.Thread(target=self._keep_renewing, args=[ended], daemon=True)
        renewer.start()
        try:
            yield
        finally:
            ended.set()
            renewer.join()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Keep other runs from taking the lease meanwhile.

        Each writes a claim and then lists all, so of two, at least one sees the other.
        """
        folder = f"{self._path}_claims"
        claim = f"{folder}/{'flock-' if self._has_flock else ''}{self._id}"
        for attempt in range(_ATTEMPTS):
            started = time.monotonic()
            self._files.write(claim, b"")
            try:
                if not self._has_rival(folder, claim):
                    yield
                    return
            finally:
                self._files.delete(claim)
            time.sleep(random.SystemRandom().uniform(0, min(10, (time.monotonic() - started + 0.05) * 2**attempt)))
        raise self._busy

    def _has_rival(self, folder: str, claim: str) -> bool:
        """Whether another live run has a claim. Those of killed runs are deleted."""
        others = {path: written for path, _, written in self._files.walk(folder) if "/." not in path[len(folder) :]}
        now = others.pop(claim)  # by the store's clock
        for path, written in list(others.items()):
            if now - written > LEASE_SECONDS or (self._has_flock and path.startswith(f"{folder}/flock-")):
                self._files.delete(path)  # its run was killed
                del others[path]
        return bool(others)

    def _sign(self) -> None:
        """Write the lease file, with this run's id and the time."""
        holder = {"id": self._id, "host": socket.gethostname(), "pid": os.getpid(), "flock": self._has_flock}
        self._files.write(self._path, json.dumps({**holder, "time": time.time()}).encode())

    def _keep_renewing(self, ended: threading.Event) -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            if fault := self._renew(ended):
                _log.error("The run stops at its next write. %s", fault)
                return self._fence.stop(fault)

    def _renew(self, ended: threading.Event) -> str | None:
        """Sign the lease again. Returns why that could not be done, if so."""
        for _ in range(_TRIES_PER_RENEWAL):
            try:
                self._confirm()
                self._sign()
                return None
            except OutputBusyError as lost:
                return str(lost)
            except Exception as error:  # each file system has its own
                cause = str(error).partition("\n")[0] or type(error).__name__
                fault = f"The lease {self._path} could not be renewed ({cause})."
                _log.warning("%s", fault)
            if ended.wait(LEASE_SECONDS / 60):
                return None
        return f"{fault} Committed pages are kept. Run again."

    def _signature(self) -> bytes | None:
        """The lease file's bytes, or None if there is none."""
        try:
            return self._files.read(self._path) if self._files.exists(self._path) else None
        except Exception:  # each file system has its own for a file that went or changed just now
            return self._files.read(self._path) if self._files.exists(self._path) else None

    def _is_ours(self) -> bool:
        return self._id.encode() in (self._signature() or b"")

    def _is_held(self) -> bool:
        """Whether another run holds the lease, and may still be alive."""
        if (signed := self._signature()) is None:
            return False
        if not signed:  # caught in the middle of a renewal, or killed there
            return any(time.time() - modified < LEASE_SECONDS for _, _, modified in self._files.walk(self._path))
        holder = json.loads(signed)
        died_here = holder["host"] == socket.gethostname() and not psutil.pid_exists(holder["pid"])
        lost_flock = self._has_flock and holder.get("flock")
        return time.time() - holder["time"] < LEASE_SECONDS and not (died_here or lost_flock)
