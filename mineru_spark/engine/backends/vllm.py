"""vLLM's own OpenAI server, on a Unix socket."""

import argparse
import json
import os
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from mineru_spark.engine.cpu import cpu_dtype, cpu_threads
from mineru_spark.engine.diagnosis import OLD_DRIVER
from mineru_spark.engine.spec import SERVED_NAME, EngineSpec
from mineru_spark.engine.vendors import Device, detect_kind, measure, named_device

SEQUENCES_PER_RATIO = 16
# Left free for the image encoder's peaks and the driver.
HEADROOM_GB = 2
MAX_MEMORY_SHARE = 0.9
# A small model takes under half of a card, so that a second engine fits, but may take 8 GB to keep its batches large.
SMALL_MODELS_SHARE, SMALL_MODELS_GB = 0.45, 8
_CPU_DEFAULTS = {
    "VLLM_CPU_KVCACHE_SPACE": "2",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    # With a worker process of its own, the scheduler spins on a core while it waits for each step.
    "VLLM_ENABLE_V1_MULTIPROCESSING": "0",
}
_KUNLUN_ATTENTION = [f"vllm.unified_attention{suffix}" for suffix in ("", "_with_output", "_with_output_kunlun")]
# What these vendors' ports of vLLM need, by MINERU_VLLM_DEVICE.
_PORT_FLAGS = {
    "": [],
    "corex": ["--compilation-config", json.dumps({"mode": 0, "cudagraph_mode": "FULL_DECODE_ONLY"})],
    "kxpu": [
        *("--compilation-config", json.dumps({"splitting_ops": _KUNLUN_ATTENTION})),
        *("--dtype", "float16", "--block-size", "128", "--distributed-executor-backend", "mp"),
        *("--no-enable-prefix-caching", "--no-enable-chunked-prefill"),
    ],
}


def usable_device() -> Device | None:
    """The device that vLLM would run on, or None if it cannot run, as with a CUDA build on a machine with no GPU."""
    if not find_spec("vllm"):
        return None
    os.environ["VLLM_HOST_IP"] = "127.0.0.1"
    try:
        from vllm.platforms import current_platform
    except Exception as error:
        print(f"vLLM is installed but does not import: {error!r}", file=sys.stderr)
        return None
    if current_platform.device_type == "cpu":
        return Device() if named_device()[0] in ("", "cpu") else None
    if not current_platform.device_type or named_device()[0] == "cpu":
        return None
    if (kind := detect_kind()) != "cpu":
        return measure(kind)
    if current_platform.device_type != "cuda":  # vLLM also has ports for devices that are not in our table
        return Device(current_platform.device_type)
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    # vLLM asks the driver, which answers however old it is.
    sys.exit(f"This machine has a GPU, but PyTorch cannot use it. {OLD_DRIVER}")


def serve(checkpoint: str, socket: Path, device: Device, spec: EngineSpec) -> NoReturn:
    """Replaces this process with vLLM's server."""
    if not find_spec("mineru_vl_utils"):
        sys.exit(f"mineru-vl-utils, which has MinerU's logits processor, is not installed in {sys.executable}.")
    args = ["--model", checkpoint, "--served-model-name", SERVED_NAME, "--uds", str(socket)]
    args += spec.vllm_flags
    # No image is ever sent twice, so caching them only costs.
    args += ["--mm-processor-cache-gb", "0", "--disable-uvicorn-access-log"]
    defaults = {
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        # FlashInfer's sampler is compiled as vLLM warms up, which takes nvcc and ninja. Greedy sampling gains nothing.
        "VLLM_USE_FLASHINFER_SAMPLER": "0",
    }
    # vLLM makes sockets there, and their paths end at 107 bytes.
    if len(tempfile.gettempdir()) > len(str(socket.parent)):
        os.environ["TMPDIR"] = str(socket.parent)
    if device.kind == "cpu":
        defaults |= _CPU_DEFAULTS | {"OMP_NUM_THREADS": str(cpu_threads())}
    # Of two equal flags the later counts.
    args += [*_flags_for(device, spec), *spec.args]
    args += _reduced_load_flags(args, spec.halvings, device) if spec.halvings else []
    command = [sys.executable, "-u", "-m", "vllm.entrypoints.openai.api_server", *args]
    os.execve(sys.executable, command, defaults | dict(os.environ))


def _flags_for(device: Device, spec: EngineSpec) -> list[str]:
    """vLLM's flags for this device: the number type, the batch size and the share of memory."""
    if device.kind == "cpu":
        return ["--enforce-eager", "--max-num-seqs", "16", "--dtype", cpu_dtype()]
    if (port := os.environ.get("MINERU_VLLM_DEVICE", "").strip().lower()) not in _PORT_FLAGS:
        sys.exit(f"MINERU_VLLM_DEVICE is {port!r}, which is neither 'corex' nor 'kxpu'.")
    flags = [*_PORT_FLAGS[port]]
    # vLLM would take float16 by itself, which its ports and most models do well with.
    if not device.has_bfloat16 and not port and spec.dtype_on_old_cards != "float16":
        flags += ["--dtype", spec.dtype_on_old_cards]
    if device.card_gb:
        flags += ["--max-num-seqs", str(SEQUENCES_PER_RATIO * device.batch_ratio)]
        budget_gb = max(device.memory_gb - HEADROOM_GB, 0.75 * device.memory_gb)
        if spec.is_small and not os.environ.get("MINERU_VIRTUAL_VRAM_SIZE"):
            budget_gb = min(budget_gb, max(SMALL_MODELS_SHARE * device.card_gb, SMALL_MODELS_GB))
        flags += ["--gpu-memory-utilization", f"{min(MAX_MEMORY_SHARE, budget_gb / device.card_gb):.2f}"]
    return flags


def _reduced_load_flags(args: list[str], halvings: int, device: Device) -> list[str]:
    """Flags that override `args` after running out of memory: fewer requests, and more room for the image encoder."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--max-num-seqs", "--max_num_seqs", type=int, default=256)
    parser.add_argument("--gpu-memory-utilization", "--gpu_memory_utilization", type=float, default=MAX_MEMORY_SHARE)
    given = parser.parse_known_args(args)[0]
    share = given.gpu_memory_utilization * 0.9 ** min(halvings, 4)
    flags = ["--max-num-seqs", str(max(1, given.max_num_seqs >> halvings))]
    return flags if device.kind == "cpu" else [*flags, "--gpu-memory-utilization", f"{share:.2f}"]
