"""The back ends, one file each, and the choice between them. All of it runs in the engine's environment.

Each has `usable_device()`, the device that it would run on or None if it cannot run, and `serve(...)`.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from mineru_spark.engine.vendors import Device

_BY_PREFERENCE = ("vllm", "lmdeploy", "mlx", "transformers")


def backend_module(name: str) -> Any:
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def choose(asked: str, checkpoint: str) -> tuple[str, Device]:
    """The name of the back end to use, and its device. `asked` is a name or "auto". Exits if none can run."""
    if asked == "auto" and any(Path(checkpoint).glob("*.gguf")) and not Path(checkpoint, "config.json").exists():
        asked = "llama-cpp"
    if asked != "auto":
        if device := backend_module(asked).usable_device():
            return asked, device
        sys.exit(f"{asked} is not installed in {sys.executable}, or cannot run there. Install the extra {asked!r}.")
    for name in _BY_PREFERENCE:
        # MLX's CPU build is far slower than PyTorch.
        if (device := backend_module(name).usable_device()) and (name, device.kind) != ("mlx", "cpu"):
            return name, device
    sys.exit(f"No back end is installed in {sys.executable}. Install the extra 'transformers' or 'vllm'.")
