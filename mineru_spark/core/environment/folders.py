"""Private folders, and a stand-in for a home folder that cannot be written, as is usual on YARN and Kubernetes.

An engine's own environment imports this module, so it needs the standard library only.
"""

import getpass
import os
import stat
from contextlib import suppress
from pathlib import Path

from mineru_spark.core.errors import EngineError

# Spark sets the first for its Python workers and its pods, and YARN the second for each container.
_SCRATCH_VARIABLES = ("SPARK_LOCAL_DIRS", "LOCAL_DIRS")
# A writable volume is often mounted on one of these, in a home that is otherwise read-only.
_CACHES = (".cache", ".cache/huggingface", ".cache/huggingface/hub", ".triton")
# What an image may bring in its home: packages, logins, settings and models.
_LINKED_FROM_HOME = (
    ".local",
    ".netrc",
    ".mineru",
    ".modelscope",
    ".cache/modelscope",
    ".cache/huggingface/token",
    ".cache/huggingface/hub/models--*",
)


def private_folder(parent: Path, remedy: str) -> Path:
    """Makes this user's folder in `parent`. Raises EngineError, with the remedy, if others could have written in it."""
    folder = parent / f"mineru-spark-{os.getuid()}"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077 or not stat.S_ISDIR(found.st_mode):
        raise EngineError(f"{folder} is open to other users. Remove it, or {remedy}.")
    return folder


def home_variables(fallback: Path) -> dict[str, str]:
    """The variables that give an engine a writable home, in Spark's scratch folder or else in `fallback`.

    HOME itself is moved, since Triton, vLLM, FlashInfer, CUDA and the hubs each have a cache of their own in it.
    """
    variables = {}
    try:
        getpass.getuser()
    except (KeyError, OSError):  # a container's user id may have no name, without which torch does not import
        variables["USER"] = str(os.getuid())
    if not _home_is_writable():
        home = _stand_in_home(_spark_scratch() or fallback)
        # torch's compiler would use the temporary folder.
        compiled = os.environ.get("TORCHINDUCTOR_CACHE_DIR") or str(home / "torchinductor")
        variables |= {"HOME": str(home), "TORCHINDUCTOR_CACHE_DIR": compiled}
    return variables


def move_hub_cache_if_needed() -> None:
    """Lets a task or a driver with no writable home download a tokenizer, and find the models that engines fetched.

    Its HOME stays, since the user's own code runs in the same process.
    """
    is_chosen = os.environ.get("HF_HOME") or os.environ.get("XDG_CACHE_HOME")
    if not is_chosen and not _home_is_writable() and (scratch := _spark_scratch()):
        with suppress(OSError, EngineError):  # most runs download nothing, and an engine reports the fault
            os.environ["HF_HOME"] = str(_stand_in_home(scratch) / ".cache/huggingface")


def _home() -> Path:
    return Path(os.path.expanduser("~"))


def _is_writable(folder: Path) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)


def _home_is_writable() -> bool:
    """Whether the home folder can be written, and so can each cache that is in it."""
    caches = [_home() / name for name in _CACHES]
    return _is_writable(_home()) and all(map(_is_writable, filter(os.path.exists, caches)))


def _spark_scratch() -> Path | None:
    """The first writable scratch folder that Spark or YARN gave this process."""
    listed = (folder for name in _SCRATCH_VARIABLES for folder in os.environ.get(name, "").split(",") if folder)
    return next(filter(_is_writable, (Path(folder).absolute() for folder in listed)), None)


def _stand_in_home(scratch: Path) -> Path:
    """Makes a home in `scratch`, with links to whatever is of use in the real one."""
    real, home = _home(), private_folder(scratch, "give the executors a writable HOME") / "home"
    home.mkdir(exist_ok=True)
    kept = [real / name for name in _CACHES if _is_writable(real / name)]
    with suppress(OSError):  # the real home may be closed to us
        kept += [path for pattern in _LINKED_FROM_HOME for path in real.glob(pattern)]
    for path in kept:
        link = home / path.relative_to(real)
        link.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):  # by another task, or within a folder that is linked whole
            link.symlink_to(path)
    return home
