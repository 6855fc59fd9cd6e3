"""The number type and the thread count for a model that runs on this machine's CPU."""

import os
import sys
from pathlib import Path


def cpu_dtype() -> str:
    """bfloat16 if the processor has instructions for it, else float32, since emulating bfloat16 is slow."""
    return "bfloat16" if sys.platform == "linux" and "bf16" in Path("/proc/cpuinfo").read_text() else "float32"


def cpu_threads() -> int:
    """OMP_NUM_THREADS if it is set, else the number of cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return int(os.environ.get("OMP_NUM_THREADS") or cores or 1)
