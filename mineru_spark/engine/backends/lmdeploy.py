"""LMDeploy's pipeline behind our chat server. Its own server cannot listen on a Unix socket."""

import argparse
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from mineru_spark.engine.backends.chat_server import ChatServer, Completion
from mineru_spark.engine.spec import EngineSpec
from mineru_spark.engine.vendors import VENDORS, Device, detect_kind, measure

SEQUENCES_PER_RATIO = 8
_DEVICE_TYPES = {"cuda": "cuda", "npu": "ascend", "mlu": "camb"}


def usable_device() -> Device | None:
    return measure(kind) if find_spec("lmdeploy") and (kind := detect_kind()) in _DEVICE_TYPES else None


def serve(checkpoint: str, socket: Path, device: Device, spec: EngineSpec) -> NoReturn:
    """Loads the model, and answers requests on the socket for ever."""
    from lmdeploy import GenerationConfig, pipeline

    config = _engine_config(device, spec)
    engine, server = pipeline(checkpoint, backend_config=config), ChatServer(socket)

    def answer(completion: Completion) -> None:
        sampling = GenerationConfig(
            max_new_tokens=completion.body.get("max_tokens") or engine.backend_config.session_len,
            do_sample=bool(completion.body.get("temperature")) and completion.body.get("top_k") != 1,
            random_seed=completion.body.get("seed"),
            skip_special_tokens=False,
            spaces_between_special_tokens=False,
            **completion.sampling("temperature", "top_p", "top_k", "repetition_penalty"),
        )
        text = ""
        for step in engine.stream_infer([_with_pixels(completion)], gen_config=sampling):
            text, server.tokens = text + step.text, server.tokens + 1
        if step.finish_reason not in ("stop", "length"):
            raise ValueError(f"LMDeploy ended with {step.finish_reason!r}: {text[-200:]}")
        completion.finish(text, step.finish_reason, step.input_token_len, step.generate_token_len)

    server.answer_each(answer, threads=config.max_batch_size)


def _engine_config(device: Device, spec: EngineSpec) -> Any:
    """LMDeploy's configuration, from the device and `engine_args`."""
    from lmdeploy import PytorchEngineConfig, TurbomindEngineConfig

    device_type = os.environ.get("MINERU_LMDEPLOY_DEVICE", "").strip().lower() or _DEVICE_TYPES[device.kind]
    if device_type not in (*_DEVICE_TYPES.values(), "maca"):
        sys.exit(f"MINERU_LMDEPLOY_DEVICE is {device_type!r}, which is not one of cuda, ascend, maca, camb.")
    # Its PyTorch engine needs Ampere or later.
    is_old = device_type == "cuda" and VENDORS["cuda"].module.get_device_capability()[0] < 8
    parser = argparse.ArgumentParser(prog="engine_args")
    parser.add_argument("--backend", choices=["pytorch", "turbomind"], default="turbomind" if is_old else "pytorch")
    parser.add_argument("--max-batch-size", type=int, default=SEQUENCES_PER_RATIO * device.batch_ratio)
    share = 0.5 * min(1, device.memory_gb / device.card_gb) if device.card_gb else 0.5
    parser.add_argument("--cache-max-entry-count", type=float, default=share)
    parser.add_argument("--session-len", type=int)
    parser.add_argument("--dtype", default="auto")
    settings = vars(parser.parse_args(spec.args))
    settings["max_batch_size"] = max(1, settings["max_batch_size"] >> spec.halvings)
    if settings.pop("backend") == "turbomind":
        return TurbomindEngineConfig(**settings)
    return PytorchEngineConfig(device_type=device_type, **settings)


def _with_pixels(completion: Completion) -> list[dict[str, Any]]:
    """The request's messages, with the decoded images in the form that LMDeploy takes."""
    images = iter(completion.images)
    for message in completion.messages:
        for part in [] if isinstance(message["content"], str) else message["content"]:
            if part["type"] == "image":
                part.update(type="image_data", image_data={"data": next(images).convert("RGB")})
    return completion.messages
