"""MinerU 4's whole model stack behind our chat server. A request holds a PDF, and the answer its pages' blocks."""

import argparse
import base64
import io
import json
import os
import sys
import time
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from PIL import Image, ImageDraw

from mineru_spark.engine.backends.chat_server import ChatServer, Completion
from mineru_spark.engine.spec import EngineSpec
from mineru_spark.engine.vendors import Device, detect_kind, measure

_BLOCK_KEYS = ("type", "bbox", "angle", "content")
_POLL_SECONDS, _TIMEOUT_SECONDS = 2, 15


def usable_device() -> Device | None:
    return measure(detect_kind()) if find_spec("mineru") else None


def _configure(models_root: str) -> None:
    """Tells MinerU where its models are, so that it does not probe for a hub. Call it before importing MinerU."""
    os.environ.setdefault("MINERU_MODEL_SOURCE", "huggingface")
    if models_root:
        os.environ.update(MINERU_MODEL_BASE_DIR=models_root, MINERU_MODEL_SOURCE="local")


def serve(checkpoint: str, socket: Path, device: Device, spec: EngineSpec) -> NoReturn:
    """Loads MinerU's models by reading a test page, and then answers requests on the socket for ever."""
    parser = argparse.ArgumentParser(prog="engine_args")
    parser.add_argument("--effort", choices=["flash", "medium", "high", "xhigh"], default=spec.tier)
    parser.add_argument("--windows", type=int, default=max(2, device.batch_ratio // 2))
    args = parser.parse_args(spec.args)
    _configure(checkpoint)
    os.environ.pop("MINERU_VL_MODEL_NAME", None)
    from mineru.backend.analyze import doc_analyze
    from mineru.config import VlmConfig

    vlm = VlmConfig(
        engine="auto" if spec.server_url else spec.backend,
        server_url=spec.server_url,
        model=spec.served_model_name,
        api_key=os.environ.get("MINERU_VL_API_KEY", ""),
    )

    def analyse(pdf: bytes, parse_mode: str) -> str:
        pages = doc_analyze(pdf, effort=args.effort, parse_mode=parse_mode, vlm_config=vlm)[1].pages
        device.release_cache_if_small()
        return json.dumps([[{key: block.get(key) for key in _BLOCK_KEYS} for block in page] for page in pages])

    def try_models() -> str:
        return analyse(_test_page(), "txt" if args.effort == "flash" else "ocr")

    def answer(completion: Completion) -> None:
        part = completion.messages[-1]["content"][0]
        try:
            if "file" in part:
                blocks = analyse(
                    base64.b64decode(part["file"]["file_data"].partition(",")[2]), completion.body["parse_mode"]
                )
            else:  # the client asks whether the engine is well
                blocks = try_models()
        except Exception as error:
            if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
                raise
            return completion.refuse(f"MinerU failed with {error!r}")
        completion.finish(blocks, "stop", 0, 0)

    if spec.server_url:
        wait_while_loading(spec.server_url, os.environ.get("MINERU_VL_API_KEY", ""))
    try_models()
    ChatServer(socket).answer_each(answer, threads=max(1, args.windows >> spec.halvings))


def wait_while_loading(server_url: str, key: str) -> None:
    """Returns once the VLM's server stops answering 503. The task ends the wait after `engine_start_timeout`."""
    import httpx  # it comes with mineru, whose absence `usable_device` must be able to report

    url, headers = f"{server_url}/v1/models", {"Authorization": f"Bearer {key}"} if key else {}
    while True:
        try:
            status = httpx.get(url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True).status_code
        except Exception:
            return  # MinerU's own client reports the fault
        if status != HTTPStatus.SERVICE_UNAVAILABLE:
            return
        print(f"{server_url} answers 503, as a server does while it loads.")
        time.sleep(_POLL_SECONDS)


def _test_page() -> bytes:
    page, pdf = Image.new("RGB", (600, 400), "white"), io.BytesIO()
    ImageDraw.Draw(page).text((60, 60), "A test page", "black", font_size=32)
    page.save(pdf, "pdf")
    return pdf.getvalue()


def _prepare(models_root: str, tier: str, vlm_backend: str, download: str) -> None:
    """Downloads or checks MinerU's models, for `prepare_pipeline`. Exits with a message if one is missing.

    With no `vlm_backend`, and at the lowest tier, only the small models are needed.
    """
    vlm_backend = "" if tier == "medium" else vlm_backend
    if not find_spec("mineru"):
        sys.exit(f"mineru is not installed in {sys.executable}; install the extra 'mineru4'")
    hub = os.environ.get("MINERU_MODEL_SOURCE", "huggingface")
    _configure(models_root)
    from mineru.model.registry import model_repos_for_tier

    for repo in model_repos_for_tier("standard" if vlm_backend else "basic", vlm_engine=vlm_backend or None):
        try:
            repo.ensure(source=hub if download and hub != "local" else None)
        except Exception as error:
            sys.exit(f"{repo.name}: {' '.join(str(error).split())[:400]}")


if __name__ == "__main__":
    _prepare(*sys.argv[1:])
