"""What an engine is to run, and the private folder through which its processes meet.

The engine's own environment imports this module, so it needs the standard library only.
"""

import fcntl
import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from mineru_spark.core.environment.folders import home_variables

SERVED_NAME = "mineru-spark"
# Images and activations are large and short-lived. Without these, each is paged in from the kernel anew.
_ALLOCATOR_DEFAULTS = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "THP_MEM_ALLOC_ENABLE": "1",
}


@dataclass(frozen=True)
class EngineSpec:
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
        # Left by an engine that starts on the CPU. The task that removes it says what that will cost.
        self.cpu_notice = path / "cpu-notice"

    def host_is_alive(self) -> bool:
        return _is_locked(self.alive_lock, fcntl.LOCK_SH)

    def is_in_use(self) -> bool:
        return _is_locked(self.use_lock, fcntl.LOCK_EX)

    def read_spec(self) -> EngineSpec:
        return EngineSpec(**json.loads(self.spec.read_text()))


def _is_locked(path: Path, kind: int) -> bool:
    """Whether another holds a lock on the file that excludes one of this kind."""
    with path.open("a") as lock:
        try:
            fcntl.flock(lock, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def environment_for(python: str, scratch: Path) -> dict[str, str]:
    """The variables for an engine's Python. Another environment gets this package alone, not its neighbours."""
    library = scratch / "lib"
    if not library.exists():
        library.mkdir()
        (library / "mineru_spark").symlink_to(Path(__file__).parents[1])
    inherited = os.environ.get("PYTHONPATH") if python == sys.executable else None
    path = os.pathsep.join(filter(None, [str(library), inherited]))
    # An environment that is not activated does not find its own programs, such as ninja.
    programs = os.pathsep.join(filter(None, [os.path.dirname(python), *os.get_exec_path()]))
    return {**_ALLOCATOR_DEFAULTS, **os.environ, **home_variables(scratch), "PYTHONPATH": path, "PATH": programs}
