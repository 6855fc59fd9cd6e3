"""Lets several engines share one device."""

import fcntl
import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock

from mineru_spark.core.options import digest
from mineru_spark.engine.spec import EngineFolder, EngineSpec

_log = logging.getLogger(__name__)
# A host gives its server four seconds to end.
_SECONDS_TO_END = 15


@contextmanager
def exclusive_start(folder: EngineFolder, spec: EngineSpec) -> Iterator[None]:
    """A context in which no other engine starts on the device, so that this one sees how much memory is really free.

    This executor's idle engines on the device are ended first.
    """
    if spec.device is None:
        yield
        return
    with FileLock(folder.path.with_name(f"device-{digest(spec.device)}.lock")):
        for other in map(EngineFolder, folder.path.parent.glob("*/")):
            # It is in use, has just gone, or is another release's.
            with suppress(OSError, ValueError, TypeError):
                theirs = other.read_spec()
                if other.path != folder.path and (theirs.executor, theirs.device) == (spec.executor, spec.device):
                    _end_if_idle(other)
        yield


def _end_if_idle(folder: EngineFolder) -> None:
    """Ends the engine in this folder, and waits for that. Raises OSError if a task is using it."""
    with folder.use_lock.open("a") as use:
        fcntl.flock(use, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if folder.host_is_alive():
            _log.info("Ending the idle engine in %s, to make room for another.", folder.path)
            os.kill(int(folder.alive_lock.read_text()), signal.SIGTERM)
            deadline = time.monotonic() + _SECONDS_TO_END
            while folder.host_is_alive() and time.monotonic() < deadline:
                time.sleep(0.05)
