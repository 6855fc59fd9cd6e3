"""Downloads a model's checkpoint into a folder ahead of time, and checks that no file is missing or cut short."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Unpack

from safetensors import SafetensorError, safe_open

from mineru_spark.core.errors import EngineError, UsageError
from mineru_spark.core.keywords import PrepareKeywords
from mineru_spark.core.options import Options
from mineru_spark.core.pipelines import ParserPackage
from mineru_spark.engine import hubs
from mineru_spark.engine.spec import environment_for

_SOURCE_FILE = ".mineru-spark-source"
_REQUIRED_FILES = (("config.json",), ("tokenizer_config.json",), ("preprocessor_config.json", "processor_config.json"))


def prepare_pipeline(
    pipeline: str, model: str | os.PathLike[str], *, download: bool = True, **options: Unpack[PrepareKeywords]
) -> str:
    """Make a folder hold a pipeline's checkpoint, whole.

    Args:
        pipeline: The pipeline's name.
        model: The folder.
        download: Fetch what is missing, or only check.
        **options: `revision` and `backend`, and for MinerU 4 `server_url` and `engine_python`.

    Returns:
        The path to give a run as `model`.

    Raises:
        UsageError: The pipeline has no model, or the folder holds another.
        EngineError: The download failed, or a file is missing or cut short.
    """
    checked, folder = Options.of({**options, "pipeline": pipeline}), Path(model).expanduser().absolute()
    if not checked.uses_model:
        raise UsageError(f"Pipeline {pipeline!r} has no model to prepare.")
    if checked.package:
        faults = _prepare_package(checked.package, checked, folder, download)
    else:
        pinned = _pinned_revision(checked, folder)
        if download and checkpoint_faults(folder):
            _download(checked.checkpoint, pinned or checked.revision, folder)
        faults = checkpoint_faults(folder)
    if faults:
        raise EngineError(f"{folder} does not hold {pipeline} whole: {'; '.join(faults)}.")
    return str(folder)


def checkpoint_faults(folder: Path) -> list[str]:
    """What is missing or damaged in a checkpoint's folder, as phrases. Empty if it is complete."""
    if ggufs := sorted(folder.glob("*.gguf")):
        kinds = {"mmproj" in file.name for file in ggufs}
        faults = [] if len(kinds) == 2 else ["it needs both a model's .gguf file and its mmproj"]
        return faults + [f"{file.name} is not GGUF" for file in ggufs if _start(file, 4) != b"GGUF"]
    faults = [
        f"{names[0]} is missing" for names in _REQUIRED_FILES if not any((folder / name).is_file() for name in names)
    ]
    weights = {file.name for file in folder.glob("*.safetensors")}
    for file in sorted(folder.glob("*.json")):
        try:
            content = json.loads(file.read_bytes())
        except (OSError, ValueError):
            faults.append(f"{file.name} is not JSON")
        else:
            weights |= set(content["weight_map"].values()) if file.name.endswith("safetensors.index.json") else set()
    if not weights and not any(folder.glob("pytorch_model*.bin")):
        faults.append("the weights are missing")
    return faults + [f"{name} is missing or cut short" for name in sorted(weights) if not _is_complete(folder / name)]


def _start(file: Path, size: int) -> bytes:
    """The first `size` bytes of a file."""
    with file.open("rb") as opened:
        return opened.read(size)


def _is_complete(weights: Path) -> bool:
    """Whether a safetensors file exists and is as long as its header says."""
    try:
        with safe_open(weights, "numpy"):
            return True
    except (OSError, SafetensorError):
        return False


def _pinned_revision(options: Options, folder: Path) -> str | None:
    """The commit that an earlier download put in the folder, if any.

    Raises UsageError if the options ask for another model or revision, since running jobs may use the folder.
    """
    if not (folder / _SOURCE_FILE).exists():
        return None
    name, commit, asked = json.loads((folder / _SOURCE_FILE).read_text())
    if name != options.checkpoint or options.revision not in (None, commit, asked):
        raise UsageError(f"{folder} holds {name} at {commit}. Give another folder.")
    return commit


def _download(name: str, revision: str | None, folder: Path) -> None:
    """Downloads a checkpoint, and records in the folder which model and commit it holds."""
    import huggingface_hub

    try:
        commit = revision if hubs.uses_modelscope() else huggingface_hub.model_info(name, revision=revision).sha
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / _SOURCE_FILE).exists():
            (folder / _SOURCE_FILE).write_text(json.dumps([name, commit, revision]))
        hubs.download(name, commit, folder)
    except Exception as error:
        raise EngineError(f"{name} could not be downloaded to {folder}: {error}") from None


def _prepare_package(package: ParserPackage, options: Options, folder: Path, download: bool) -> list[str]:
    """Has a package such as MinerU 4 fetch or check its own models, in the engine's environment. Returns its faults."""
    python, vlm_backend = options.engine_python or sys.executable, "" if options.server_url else options.backend
    module = f"mineru_spark.engine.backends.{package.backend}"
    command = [python, "-m", module, str(folder), package.tier, vlm_backend, "download" if download else ""]
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(command, env=environment_for(python, Path(scratch)), capture_output=True, text=True)
    return done.stderr.strip().splitlines()[-1:] if done.returncode else []
