"""Turns off the usage reports of the libraries that we load. Each of our processes does so as it starts."""

import os
import sys

_SWITCHES = {
    # onnxruntime reads this as it loads. Its own disable_telemetry_events() comes after it has stored a device id.
    "ORT_DISABLE_TELEMETRY": "1",
    # Also obeyed by transformers, kernels and hf_xet.
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_NO_USAGE_STATS": "1",
    # vLLM and LMDeploy may start Ray.
    "RAY_USAGE_STATS_ENABLED": "0",
    "DO_NOT_TRACK": "1",
}


def turn_off_usage_reports() -> None:
    """Sets each library's variable, for this process and those that it starts."""
    os.environ.update(_SWITCHES)
    # A notebook may have imported it first, and it reads its variable only once.
    if hub_settings := sys.modules.get("huggingface_hub.constants"):
        vars(hub_settings)["HF_HUB_DISABLE_TELEMETRY"] = True
