"""An engine's settings, the private folder that its processes share, and its environment variables.

The engine's own environment imports this module, so it may use no library that `environment_for` does not link.
"""

import fcntl
import json
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import lazy_loader

from mineru_spark.core.environment.folders import home_variables

SERVED_NAME = "mineru-spark"
# These make malloc keep freed memory. Otherwise each large image or activation is paged in from the kernel anew.
_ALLOCATOR_DEFAULTS = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "THP_MEM_ALLOC_ENABLE": "1",
}


@dataclass(frozen=True)
class EngineSpec:
    """The settings of one engine. The task that starts the engine saves them as JSON in the engine's folder."""

    backend: str
    checkpoint: str
    revision: str | None
    python: str
    args: list[str]
    device: str | None
    idle_timeout: float
    stall_timeout: float
    vllm_flags: list[str] = field(default_factory=list)
    is_small: bool = False
    dtype_on_old_cards: str = "float16"
    # Names the executor whose tasks share it.
    executor: str = ""
    # For a parser package only: its file among the back ends, its tier, and the server that runs its VLM.
    package: str | None = None
    tier: str | None = None
    server_url: str = ""
    served_model_name: str = ""
    # How often the engine has run out of memory; each time halves what it works on at once.
    halvings: int = 0


class EngineFolder:
    """The files through which tasks, an engine and its host (the process that supervises it) communicate."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.spec = path / "spec.json"
        self.socket = path / "engine.sock"
        self.log = path / "engine.log"
        self.previous_log = path / "previous.log"
        self.start_lock = path / "start.lock"
        # Held by the host for its life; it contains the host's process id.
        self.alive_lock = path / "alive.lock"
        # Shared by every attached task, so the host can tell idle from busy.
        self.use_lock = path / "use.lock"
        self.requests_lock = path / "requests.lock"
        self.turnstile_lock = path / "turnstile.lock"
        # One byte for each death that a page was found to have caused.
        self.deaths_by_pages = path / "deaths-by-pages"
        self.failure = path / "failure.json"
        # Exists while an engine that was given a device runs on the CPU.
        self.cpu_fallback = path / "cpu-fallback"
        # Left by an engine that starts on the CPU. One task removes it, and warns that this is slow.
        self.cpu_notice = path / "cpu-notice"

    def host_is_alive(self) -> bool:
        return _is_locked(self.alive_lock, fcntl.LOCK_SH)

    def is_in_use(self) -> bool:
        return _is_locked(self.use_lock, fcntl.LOCK_EX)

    def read_spec(self) -> EngineSpec:
        return EngineSpec(**json.loads(self.spec.read_text()))


def _is_locked(path: Path, kind: int) -> bool:
    """Whether another holder's lock on the file would block a lock of this kind."""
    with path.open("a") as lock:
        try:
            fcntl.flock(lock, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def environment_for(python: str, scratch: Path) -> dict[str, str]:
    """The environment variables with which `python` runs an engine. Creates the folder `lib` in `scratch`.

    That folder goes on PYTHONPATH, and links this package and lazy_loader, which importing it needs. Our whole site-
    packages would hide the other environment's own versions of libraries.
    """
    library = scratch / "lib"
    library.mkdir(exist_ok=True)
    for package in (Path(__file__).parents[1], Path(lazy_loader.__file__).parent):
        with suppress(FileExistsError):
            (library / package.name).symlink_to(package)
    inherited = os.environ.get("PYTHONPATH") if python == sys.executable else None
    path = os.pathsep.join(filter(None, [str(library), inherited]))
    # An environment that is not activated does not find its own programs, such as ninja.
    programs = os.pathsep.join(filter(None, [os.path.dirname(python), *os.get_exec_path()]))
    return {**_ALLOCATOR_DEFAULTS, **os.environ, **home_variables(scratch), "PYTHONPATH": path, "PATH": programs}
