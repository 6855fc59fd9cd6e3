"""mlx-vlm behind our chat server, one request at a time."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from mineru_spark.engine.backends.chat_server import ChatServer, Completion
from mineru_spark.engine.spec import EngineSpec
from mineru_spark.engine.vendors import Device, named_device

_SAMPLING = ("temperature", "top_p", "top_k", "presence_penalty", "frequency_penalty", "seed")
_MAX_TOKENS = 8192


def usable_device() -> Device | None:
    if not find_spec("mlx_vlm"):
        return None
    try:
        import mlx.core as mx
    except ImportError:  # on Linux, the package without one of its back ends
        return None
    if named_device()[0] == "cpu":
        mx.set_default_device(mx.cpu)
    if mx.default_device() == mx.cpu:
        return Device()
    facts = mx.device_info()
    memory_gb = (facts.get("max_recommended_working_set_size") or facts.get("total_memory", 0)) / 2**30
    return Device("mps" if sys.platform == "darwin" else "cuda", memory_gb, memory_gb)


def serve(checkpoint: str, socket: Path, device: Device, spec: EngineSpec) -> NoReturn:
    """Loads the model, and answers requests on the socket for ever."""
    import mlx.core as mx
    from mlx_vlm import stream_generate

    if spec.args:
        sys.exit("The back end 'mlx' takes no engine_args.")
    model, processor = _load(checkpoint)
    if device.kind == "cpu":  # only this type reaches BLAS
        model.set_dtype(mx.float32)
    server, page_size = ChatServer(socket), processor.image_processor.size

    def answer(completion: Completion) -> None:
        processor.image_processor.size = completion.body.get("mm_processor_kwargs", {}).get("size", page_size)
        prompt = processor.apply_chat_template(completion.messages, add_generation_prompt=True, tokenize=False)
        images, limit = (
            [image.convert("RGB") for image in completion.images],
            completion.body.get("max_tokens") or _MAX_TOKENS,
        )
        text, tokens, reason = "", [], "repetition"
        for step in stream_generate(
            model, processor, prompt, images, max_tokens=limit, **completion.sampling(*_SAMPLING)
        ):
            text, server.tokens = text + step.text, server.tokens + 1
            tokens.append(step.token)
            reason = step.finish_reason or reason
            if completion.abandoned or completion.loops(tokens):
                break
        completion.finish(text, reason, step.prompt_tokens, step.generation_tokens)
        mx.clear_cache()

    server.answer_each(answer)


def _load(checkpoint: str) -> tuple[Any, Any]:
    """The model and its processor."""
    from mineru_vl_utils.mlx_compat import load_mlx_model

    config = json.loads(Path(checkpoint, "config.json").read_text())
    # mlx-vlm does not know that granite-docling's output layer is its embedding.
    is_tied = config["model_type"] == "idefics3" and config.get("tie_word_embeddings")
    model, processor = load_mlx_model(checkpoint, strict=not is_tied)
    processor.chat_template = processor.chat_template or processor.tokenizer.chat_template
    if is_tied:
        model.language_model.lm_head.weight = model.language_model.embed_tokens.weight
    return model, processor
