"""Finds and measures the accelerators that PyTorch supports, trying vendors in the order that MinerU does.

Probing loads a vendor's library, so only an engine's process may do it.
"""

import contextlib
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

SMALL_CARD_GB = 8
_BATCH_RATIOS = ((32, 16), (16, 8), (8, 4), (6, 2), (0, 1))


@dataclass(frozen=True)
class Vendor:
    """One kind of accelerator.

    Its module is `torch.<name>`, once `plugin` is imported. `variables` choose the visible devices, and the first is
    the usual one.
    """

    name: str
    variables: tuple[str, ...]
    plugin: str = "torch"
    memory: Callable[[Any], int] = lambda module: module.get_device_properties(0).total_memory
    release: Callable[[Any], None] = lambda module: module.empty_cache()

    @property
    def module(self) -> Any:
        torch = import_module("torch")
        import_module(self.plugin)
        return getattr(torch, self.name)


VENDORS = {
    vendor.name: vendor
    for vendor in (
        # AMD, Iluvatar, Kunlunxin and MetaX pose as CUDA.
        Vendor("cuda", ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "XPU_VISIBLE_DEVICES")),
        Vendor("mps", (), memory=lambda module: module.recommended_max_memory()),
        Vendor("npu", ("ASCEND_RT_VISIBLE_DEVICES",), "torch_npu"),
        Vendor("xpu", ("ZE_AFFINITY_MASK",)),
        Vendor("gcu", ("TOPS_VISIBLE_DEVICES",), "torch_gcu"),
        Vendor("musa", ("MUSA_VISIBLE_DEVICES",), "torch_musa"),
        Vendor("mlu", ("MLU_VISIBLE_DEVICES",), "torch_mlu"),
        Vendor("sdaa", ("SDAA_VISIBLE_DEVICES",), "torch_sdaa"),
    )
}


@dataclass(frozen=True)
class Device:
    """The processor or accelerator that an engine runs on."""

    kind: str = "cpu"
    # The card's total memory, and how much of it this engine may use.
    card_gb: float = 0
    memory_gb: float = 0
    has_bfloat16: bool = True

    @property
    def batch_ratio(self) -> int:
        """A factor from 1 to 16 that grows with the free memory. Each back end scales its batch size by it."""
        return next(ratio for least, ratio in _BATCH_RATIOS if math.ceil(self.memory_gb) >= least)

    def release_cache_if_small(self) -> None:
        if self.kind != "cpu" and round(self.memory_gb) <= SMALL_CARD_GB:
            vendor = VENDORS[self.kind]
            vendor.release(vendor.module)

    def __str__(self) -> str:
        return self.kind if self.kind == "cpu" else f"{self.kind} with {self.memory_gb:.0f} GB"


def named_device() -> tuple[str, str]:
    """The kind and the index in MINERU_DEVICE_MODE, as in "npu:1". Either may be empty."""
    kind, _, index = os.environ.get("MINERU_DEVICE_MODE", "").strip().lower().partition(":")
    return kind, index


def detect_kind() -> str:
    """The kind of device in MINERU_DEVICE_MODE, else the first that PyTorch finds, else "cpu"."""
    if kind := named_device()[0]:
        if kind not in (*VENDORS, "cpu"):
            sys.exit(f"MINERU_DEVICE_MODE is {kind!r}, which is not one of {', '.join(VENDORS)}, cpu.")
        return kind
    for vendor in VENDORS.values():
        with contextlib.suppress(Exception):
            if vendor.module.is_available():
                return vendor.name
    return "cpu"


def measure(kind: str) -> Device:
    """Asks the first visible device of this kind for its memory, and whether it has bfloat16."""
    if kind == "cpu":
        return Device()
    virtual = os.environ.get("MINERU_VIRTUAL_VRAM_SIZE", "").strip()
    if virtual and not (virtual.isdecimal() and int(virtual)):
        sys.exit(f"MINERU_VIRTUAL_VRAM_SIZE is {virtual!r}, but must be a whole number of GB.")
    try:
        card_gb = VENDORS[kind].memory(VENDORS[kind].module) / 2**30
    except Exception as error:
        print(f"The memory of the {kind} device is unknown: {error!r}", file=sys.stderr)
        card_gb = float(virtual or 0)
    free_gb, has_bfloat16 = card_gb, True
    with contextlib.suppress(Exception):  # not every vendor tells
        free_gb = VENDORS[kind].module.mem_get_info()[0] / 2**30
    with contextlib.suppress(Exception):  # before Ampere, NVIDIA's cards only emulate it
        has_bfloat16 = kind != "cuda" or VENDORS[kind].module.get_device_capability()[0] >= 8
    return Device(kind, card_gb, min(float(virtual or free_gb), free_gb), has_bfloat16)


def binding(kind: str, address: str) -> dict[str, str]:
    """The environment variables that make only this device visible to a process."""
    variables = VENDORS.get(kind, VENDORS["cuda"]).variables
    if os.environ.get("MINERU_VLLM_DEVICE", "").lower() == "kxpu":
        variables = ("XPU_VISIBLE_DEVICES", *variables)
    return dict.fromkeys([name for name in variables if name in os.environ] or variables[:1], address)


if __name__ == "__main__":
    print(f"\n{detect_kind()}")
