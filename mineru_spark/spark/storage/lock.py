"""One writer to an output at a time."""

import json
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from filelock import FileLock, Timeout

from mineru_spark.core.errors import OutputBusyError
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.local import LocalFiles, plain_disk_errors
from mineru_spark.spark.files.paths import local_path

LEASE_SECONDS = 120
SETTLE_SECONDS = 1.0


@contextmanager
def writing(files: Files, root: str) -> Iterator[None]:
    busy = OutputBusyError(f"Another run is writing to {root}. Run again when it has ended.")
    path = f"{root}/_lock"
    if not isinstance(files, LocalFiles):
        with _lease(files, path, busy):
            yield
        return
    # The system releases this one however the run ends.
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


@contextmanager
def _lease(files: Files, path: str, busy: OutputBusyError) -> Iterator[None]:
    """An object store has no locks, so a run signs a file, sees that its signature stays, and keeps it fresh."""
    ours = {"id": uuid.uuid4().hex, "host": socket.gethostname(), "pid": psutil.Process().pid}

    def sign() -> None:
        files.write(path, json.dumps({**ours, "time": time.time()}).encode())

    def is_ours() -> bool:
        return files.exists(path) and ours["id"].encode() in files.read(path)

    def renew() -> None:
        while not ended.wait(LEASE_SECONDS / 6):
            with suppress(Exception):  # a missed renewal is made good by the next
                if not is_ours():
                    return
                sign()

    if files.exists(path) and _is_held(files, path):
        raise busy
    sign()
    time.sleep(SETTLE_SECONDS)
    if not is_ours():
        raise busy
    ended = threading.Event()
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        ended.set()
        renewer.join()
        if kept := is_ours():
            files.delete(path)
    if not kept:
        raise OutputBusyError(f"This run stalled and lost {path} to another. Run again when that has ended.")


def _is_held(files: Files, path: str) -> bool:
    if not (signed := files.read(path)):  # caught in the middle of a renewal, or killed there
        return any(time.time() - modified < LEASE_SECONDS for _, _, modified in files.walk(path))
    holder = json.loads(signed)
    died_here = holder["host"] == socket.gethostname() and not psutil.pid_exists(holder["pid"])
    return time.time() - holder["time"] < LEASE_SECONDS and not died_here
