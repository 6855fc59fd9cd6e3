"""Hugging Face transformers behind our chat server, batching continuously."""

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from mineru_spark.engine.backends.chat_server import ChatServer
from mineru_spark.engine.cpu import cpu_dtype
from mineru_spark.engine.spec import EngineSpec
from mineru_spark.engine.vendors import Device, detect_kind, measure

CPU_BATCH = 12
BATCH_PER_RATIO = 4


def usable_device() -> Device | None:
    return measure(detect_kind()) if find_spec("torch") and find_spec("transformers") else None


def serve(checkpoint: str, socket: Path, device: Device, spec: EngineSpec) -> NoReturn:
    """Loads the model and answers requests. A fault that is not one request's ends the process, which is restarted."""
    import torch

    from mineru_spark.engine.backends.transformers.engine import TransformersEngine

    on_cpu = device.kind == "cpu"
    parser = argparse.ArgumentParser(prog="engine_args")
    parser.add_argument("--batch-size", type=int, default=CPU_BATCH if on_cpu else BATCH_PER_RATIO * device.batch_ratio)
    on_a_card = "bfloat16" if device.has_bfloat16 else spec.dtype_on_old_cards
    parser.add_argument("--dtype", default=cpu_dtype() if on_cpu else on_a_card)
    args = parser.parse_args(spec.args)
    engine = TransformersEngine(checkpoint, device.kind, getattr(torch, args.dtype))
    batch_size = max(1, args.batch_size >> spec.halvings)
    server = ChatServer(socket)
    server.start()
    with torch.inference_mode():
        while True:
            completion = server.next_completion(wait=not engine.answers) if len(engine.answers) < batch_size else None
            server.running = len(engine.answers) + bool(completion)
            if completion:
                engine.admit(completion)
                device.release_cache_if_small()
            else:
                engine.step()
            server.running, server.tokens = len(engine.answers), server.tokens + 1
