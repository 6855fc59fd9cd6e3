"""A stand-in torch. FAKE_TORCH lists its devices as kind=GB; a kind with "broken" raises when it is probed."""

import os
from types import SimpleNamespace

released = []
_DEVICES = dict(each.split("=") for each in os.environ.get("FAKE_TORCH", "").split())


def __getattr__(kind):
    def is_available():
        if _DEVICES.get(kind) == "broken":
            raise RuntimeError("The driver is too old.")
        return kind in _DEVICES

    def memory():
        return float(_DEVICES[kind]) * 2**30

    module = SimpleNamespace(is_available=is_available, empty_cache=lambda: released.append(kind))
    if kind == "mps":
        module.recommended_max_memory = memory
    else:
        module.get_device_properties = lambda _: SimpleNamespace(total_memory=memory())
        module.mem_get_info = lambda: (memory() - float(os.environ.get("FAKE_TORCH_USED", 0)) * 2**30, memory())
        module.get_device_capability = lambda: (int(os.environ.get("FAKE_TORCH_CAPABILITY", 9)), 0)
    return module
