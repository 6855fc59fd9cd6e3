"""Where checkpoints come from: Hugging Face, or ModelScope if MINERU_MODEL_SOURCE says so."""

import os
from pathlib import Path


def uses_modelscope() -> bool:
    return os.environ.get("MINERU_MODEL_SOURCE", "").strip().lower() == "modelscope"


def download(name: str, revision: str | None, folder: Path | None = None) -> str:
    """Downloads a checkpoint, and returns its folder: the one given, or one in the hub's cache."""
    if not uses_modelscope():
        import huggingface_hub

        return huggingface_hub.snapshot_download(name, revision=revision, local_dir=folder)
    try:
        import modelscope
    except ImportError:
        raise OSError(
            "MINERU_MODEL_SOURCE is modelscope, which is not installed. Install the extra 'modelscope'."
        ) from None
    name = name.replace("opendatalab/", "OpenDataLab/")
    return modelscope.snapshot_download(name, revision=revision, local_dir=str(folder) if folder else None)
