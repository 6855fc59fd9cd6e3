"""Finds or starts the engine that all of an executor's tasks share on one device."""

import contextlib
import fcntl
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from dataclasses import asdict, replace
from pathlib import Path

import psutil
from filelock import FileLock

from mineru_spark.core.environment.folders import private_folder
from mineru_spark.core.errors import EngineError
from mineru_spark.core.options import Options, digest
from mineru_spark.engine.chat import mask_key
from mineru_spark.engine.diagnosis import failure_report, ran_out_of_memory
from mineru_spark.engine.host.sharing import exclusive_start
from mineru_spark.engine.spec import EngineFolder, EngineSpec

# Spark retries a failed task within seconds; those retries get the first failure, not another load.
FAILURE_MEMORY_SECONDS = 120
SECONDS_TO_DIE = 15
_log = logging.getLogger(__name__)
_WORKER_ONLY_VARIABLES = ("PYTHON_WORKER_FACTORY_SECRET", "OMP_NUM_THREADS")
_ADVICE = (
    "Point `model` at a local folder from `mineru-spark prepare`, or `server_url` at a server that runs the model, "
    "or use the small model with pipeline 'granite-docling'."
)


class ResidentEngine:
    """A task's handle on a shared engine. Until `detach`, the engine counts as in use and does not end as idle."""

    def __init__(self, options: Options, revision: str | None, device: str | None, job_id: str) -> None:
        executor, self._owner = executor_and_owner()
        # Counted from boot, because a process's time of creation moves whenever the clock is set.
        started = round(executor.create_time() - psutil.boot_time(), 2)
        self.spec = EngineSpec(
            backend=options.backend,
            checkpoint=options.checkpoint,
            revision=revision,
            python=options.engine_python or sys.executable,
            args=list(options.engine_args),
            device=device,
            idle_timeout=options.engine_idle_timeout,
            stall_timeout=options.engine_stall_timeout,
            vllm_flags=list(options.registered.vllm_flags),
            is_small=options.registered.is_small,
            dtype_on_old_cards=options.registered.dtype_on_old_cards,
            executor=f"{executor.pid} {started}",
            package=options.package.backend if options.package else None,
            tier=options.package.tier if options.package else None,
            server_url="".join(options.server_url),  # at most one, which a parser package calls
            served_model_name=(options.server_url and options.served_model_name) or "",
        )
        self.server_key = options.api_key.get_secret_value().strip() if options.api_key and options.server_url else ""
        spec = self.spec
        name = digest(
            spec.executor,
            (spec.backend, spec.checkpoint, spec.revision, spec.python, spec.args, device),
            (spec.vllm_flags, spec.package, spec.tier, spec.server_url, spec.served_model_name, self.server_key),
        )
        self.folder = EngineFolder(private_root() / name)
        self.folder.path.mkdir(exist_ok=True)
        self._start_timeout = options.engine_start_timeout
        self._job_id = job_id
        self._title = f"stack of {options.package.title}" if options.package else options.checkpoint
        self._use = self.folder.use_lock.open("a")
        fcntl.flock(self._use, fcntl.LOCK_SH)

    def detach(self) -> None:
        self._use.close()

    def ensure_running(self) -> int:
        """Return the host's process id once the engine listens. A new id means that it was restarted."""
        with FileLock(self.folder.start_lock):
            while self.folder.host_is_alive():
                if self._listens():
                    return int(self.folder.alive_lock.read_text())
                if not self._owner.is_running():
                    raise EngineError("The executor is shutting down.")
                # Either it is on its way out, or the task that was starting it was cancelled.
                if time.time() - self.folder.spec.stat().st_mtime > self._start_timeout + 30:
                    self._kill_leftovers()
                time.sleep(0.1)
            self._raise_recent_failure()
            with exclusive_start(self.folder, self.spec):
                return self._start()

    def runs(self, host: int) -> bool:
        """Whether the host with this process id is still the one that runs the engine."""
        return self.folder.host_is_alive() and self.folder.alive_lock.read_text() == str(host)

    def _failure_report(self, log: Path) -> str:
        return failure_report(log, lambda line: mask_key(line, self.server_key))

    def wait_for_end(self, host: int) -> str:
        """Wait for a failing engine to end, or end it. Returns what its log says of the cause."""
        deadline = time.monotonic() + SECONDS_TO_DIE
        while self.runs(host):
            if time.monotonic() > deadline:
                self._kill_leftovers()
            time.sleep(0.05)
        with FileLock(self.folder.start_lock):
            is_replaced = self.folder.alive_lock.read_text() != str(host)
            return self._failure_report(self.folder.previous_log if is_replaced else self.folder.log)

    def _halvings(self) -> int:
        """How many times to halve the engine's batch: once for each time that it ran out of memory on this executor."""
        if not self.folder.log.exists():
            return 0
        return self.folder.read_spec().halvings + ran_out_of_memory(self.folder.log)

    def _start(self) -> int:
        """Starts a host, waits until its engine listens, and returns the host's process id."""
        self._kill_leftovers()
        self.folder.socket.unlink(missing_ok=True)
        self.folder.spec.write_text(json.dumps(asdict(replace(self.spec, halvings=self._halvings()))))
        with contextlib.suppress(FileNotFoundError):
            self.folder.log.replace(self.folder.previous_log)
        environment = {name: value for name, value in os.environ.items() if name not in _WORKER_ONLY_VARIABLES}
        if threads := os.environ.get("MINERU_SPARK_ENGINE_THREADS"):
            environment["OMP_NUM_THREADS"] = threads
        environment["MINERU_VL_API_KEY"] = self.server_key
        command = [sys.executable, "-m", "mineru_spark.engine.host", str(self.folder.path), str(self._owner.pid)]
        with self.folder.log.open("w") as log, self.folder.alive_lock.open("w") as alive:
            # The host inherits this lock, so it counts as alive from its first instant.
            fcntl.flock(alive, fcntl.LOCK_EX)
            host = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[alive.fileno()],
                start_new_session=True,
            )
            alive.write(str(host.pid))
        threading.Thread(target=host.wait, daemon=True).start()
        _log.info(
            "Starting an engine for %s on device %s. Its log is %s", self._title, self.spec.device, self.folder.log
        )
        started = time.monotonic()
        deadline = started + self._start_timeout
        while not self._listens():
            if host.returncode is not None:
                raise self._failed("could not be loaded")
            if time.monotonic() > deadline:
                self._kill_leftovers()
                raise self._failed(f"was not loaded within engine_start_timeout ({self._start_timeout:g} s)")
            time.sleep(0.1)
        _log.info("The engine for %s is ready after %.0f s.", self._title, time.monotonic() - started)
        return host.pid

    def _failed(self, what: str) -> EngineError:
        """The error for a failed start. It is also saved, so that the job's other tasks do not load the model again."""
        message = f"The model {self._title} {what}.\n{self._failure_report(self.folder.log)}\n{_ADVICE}"
        self.folder.failure.write_text(json.dumps({"job": self._job_id, "time": time.time(), "message": message}))
        return EngineError(message)

    def _raise_recent_failure(self) -> None:
        """Raises the saved error if this job failed to start the engine a short while ago."""
        if self.folder.failure.exists():
            failure = json.loads(self.folder.failure.read_text())
            if failure["job"] == self._job_id and time.time() - failure["time"] < FAILURE_MEMORY_SECONDS:
                raise EngineError(failure["message"])

    def _listens(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.folder.socket)) == 0

    def _kill_leftovers(self) -> None:
        """Kills the last host's process group. A host that was killed leaves its server behind, holding the device."""
        for process in psutil.process_iter(["cmdline"]):
            if {str(self.folder.path), str(self.folder.socket)} & set(process.info["cmdline"] or ()):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    if str(group := os.getpgid(process.pid)) == self.folder.alive_lock.read_text():
                        os.killpg(group, signal.SIGKILL)


def private_root() -> Path:
    """The folder in which this user's engines keep their sockets, locks and logs."""
    # Not TMPDIR: Spark points that at folders too long for a socket's 107 bytes.
    return private_folder(Path(os.environ.get("MINERU_SPARK_RUNTIME_DIR", "/tmp")), "set MINERU_SPARK_RUNTIME_DIR")


def executor_and_owner() -> tuple[psutil.Process, psutil.Process]:
    """The JVM whose tasks share the engine, and the process whose end ends it.

    In local mode `spark.stop()` leaves the JVM alive but ends its Python daemon, so the daemon is the owner.
    """
    this = psutil.Process()
    if "PYTHON_WORKER_FACTORY_SECRET" not in os.environ:
        return this, this
    parents = this.parents()
    return next((parent for parent in parents if parent.name() == "java"), parents[0]), parents[0]
