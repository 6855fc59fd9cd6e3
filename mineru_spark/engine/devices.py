"""Which accelerators a task may use."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache

from mineru_spark.engine.vendors import VENDORS, named_device


def accelerator_addresses(resources: Mapping[str, Sequence[str]], preferred: str) -> Sequence[str]:
    """The addresses of the task's resource named `preferred`, or else of its first resource by name.

    A cluster may give its accelerators any name.
    """
    return resources.get(preferred) or next((resources[name] for name in sorted(resources)), ())


def task_devices(spark_addresses: Sequence[str]) -> list[str | None]:
    """The devices that Spark gave the task, else all of the machine's. None stands for the CPU."""
    kind, index = named_device()
    if kind in ("cpu", "mps"):
        return [None]
    vendors = [VENDORS[kind]] if kind in VENDORS else VENDORS.values()
    masks = [os.environ[name] for vendor in vendors for name in vendor.variables if name in os.environ]
    listed = next(filter(None, masks), "") if masks else None
    visible = [name.strip() for name in (listed or "").split(",") if name.strip() not in ("", "-1")]
    if spark_addresses:
        return [_resolve_address(visible, address) for address in spark_addresses]
    if index:
        return [visible[int(index)] if index.isdigit() and int(index) < len(visible) else index]
    return [*(_installed_gpus() if listed is None and kind in ("", "cuda") else visible)] or [None]


def _resolve_address(visible: list[str], address: str) -> str:
    """The device that a Spark address means: an entry of a list such as CUDA_VISIBLE_DEVICES, or a position in it."""
    if address not in visible and address.isdigit() and int(address) < len(visible):
        return visible[int(address)]
    return address


@cache
def _installed_gpus() -> list[str]:
    """The indexes of the GPUs that nvidia-smi lists."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True, timeout=60, check=False)
    return listing.stdout.split() if listing.returncode == 0 else []
