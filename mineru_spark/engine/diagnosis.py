"""Explains from an engine's log why it ended. The engine's environment imports this, so it uses no library."""

import re
import socket
from collections.abc import Callable
from pathlib import Path

OLD_DRIVER = (
    "PyTorch for CUDA 13 needs NVIDIA driver 580 or later. Upgrade the driver, or install vLLM and PyTorch for "
    "CUDA 12 in another environment and name its Python in engine_python."
)
_OUT_OF_MEMORY = re.compile(r"(?i)out ?of ?memory|MemoryError|can(no|')t allocate memory|bad_alloc")
_REMEDIES = {
    r"driver on your system is too old|driver version is insufficient|unsupported toolchain|libcudart\.so": OLD_DRIVER,
    rf"{_OUT_OF_MEMORY.pattern}|Free memory on device|No available memory for the cache|available KV cache memory": (
        "Too little memory is free. End what else uses the device, or set --max-num-seqs, --max-model-len or "
        "--gpu-memory-utilization in engine_args."
    ),
    r"\bnvcc\b|'ninja'|find C compiler|C\+\+ compiler|Python\.h": (
        "It tried to compile a kernel. Install gcc, g++ and Python's headers, and for FlashInfer also nvcc and ninja; "
        "or add --enforce-eager to engine_args and leave VLLM_USE_FLASHINFER_SAMPLER unset."
    ),
}
_EXCEPTION = re.compile(r"(?:^|[\])] )((?:\w+\.)*\w*(?:Error|Exception|Compiler)\w*: .*)")
# vLLM's front end ends the log with a traceback of its own, which only points at the cause.
_REFERS_TO_CAUSE = re.compile(r"root cause|initialization failed|Engine process failed")
_LINES_SEARCHED, _LINES_SHOWN, _LONGEST_LINE = 1000, 15, 400


def _last_lines(log: Path) -> list[str]:
    return [line for line in log.read_text(errors="replace").splitlines() if line.strip()][-_LINES_SEARCHED:]


def ran_out_of_memory(log: Path) -> bool:
    return any(map(_OUT_OF_MEMORY.search, _last_lines(log)))


def failure_report(log: Path, redact: Callable[[str], str]) -> str:
    """Text for an error message: the root cause or else the log's end, a remedy if one is known, and the log's path."""
    lines = list(map(redact, _last_lines(log)))
    shown = lines[-_LINES_SHOWN:]
    if any(map(_REFERS_TO_CAUSE.search, lines)):
        raised = [found[1] for line in lines if "WARNING" not in line and (found := _EXCEPTION.search(line))]
        shown = [each for each in raised if not _REFERS_TO_CAUSE.search(each)][-1:] or shown
    remedies = [remedy for sign, remedy in _REMEDIES.items() if re.search(sign, "\n".join(shown))]
    return "\n".join(
        [*(line[:_LONGEST_LINE] for line in shown), *remedies[:1], f"The log is {log} on {socket.gethostname()}."]
    )
