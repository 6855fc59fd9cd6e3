"""Extracts four made-up invoices with a small language model on vLLM: in our own engine, and behind a server."""

import argparse
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

import mineru_spark as ms
from mineru_spark.engine.cpu import cpu_dtype
from mineru_spark.spark.api.session import command_session
from tests.support.invoices import invoice_pdf, invoice_values
from tests.support.pdfs import folder_of

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
INVOICES = 4
START_SECONDS = 900
# So small a model may copy a whole page as one value, which on a CPU takes minutes.
MAX_TOKENS = 96
# They are required, and no label on the page is like their names, so their values stay in doubt.
FIELDS = {"berth": "The code after Quay", "first_goods": "The first thing that was sold"}
SCHEMA = {
    "properties": {name: {"type": "string", "description": text} for name, text in FIELDS.items()},
    "required": list(FIELDS),
}


@contextmanager
def vllm_server(python: str, key: str, log: Path) -> Iterator[str]:
    """vLLM's own server on loopback, and its URL."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    flags = f"--model {MODEL} --host 127.0.0.1 --port {port} --dtype {cpu_dtype()} --max-model-len 4096 --enforce-eager"
    variables = "VLLM_CPU_KVCACHE_SPACE=1 VLLM_CPU_OMP_THREADS_BIND=nobind VLLM_HOST_IP=127.0.0.1 GLOO_SOCKET_IFNAME=lo"
    variables += f" VLLM_ENABLE_V1_MULTIPROCESSING=0 VLLM_NO_USAGE_STATS=1 VLLM_API_KEY={key}"
    environment = os.environ | dict(each.split("=") for each in variables.split())
    command = [python, "-m", "vllm.entrypoints.openai.api_server", *flags.split()]
    with log.open("w") as file, subprocess.Popen(command, env=environment, stdout=file, stderr=file) as server:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def wait_for(url: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while "Application startup complete" not in log.read_text():
        if time.monotonic() > deadline or "Traceback" in log.read_text():
            sys.exit(f"The server at {url} did not start. Its log says:\n{log.read_text()[-3000:]}")
        time.sleep(1)


def checks_of(run: Any, name: str, **options: Any) -> dict[str, bool]:
    options |= {"model": MODEL, "max_tokens": MAX_TOKENS}
    first = ms.extract(run, SCHEMA, name=name, **options).summary
    again = ms.extract(run, SCHEMA, name=name, min_confidence=0.95, **options).summary
    cited = run.citations(name).where("source = 'model'").collect()
    pages = {row.doc_id: " ".join(row.markdown.split()) for row in run.documents.collect()}
    berths = [row.berth for row in run.records(name).orderBy("doc_id").collect()]
    right = sum(berth == invoice_values(seed)["berth"] for seed, berth in enumerate(berths))
    print(first, f"{right} berths are right.", json.dumps([(row.field, row.value) for row in cited]), sep="\n")
    return {
        f"{name}: each invoice took one request": first.requests == INVOICES,
        f"{name}: tokens were counted": min(first.prompt_tokens, first.completion_tokens) > 0,
        f"{name}: the model gave values ({len(cited)})": bool(cited),
        f"{name}: each is on its page, has a box and needs review": all(
            set(row.text.split()) <= set(pages[row.doc_id].replace("<", " ").replace(">", " ").split())
            and row.bbox
            and row.needs_review
            for row in cited
        ),
        f"{name}: extracting again repeated only what had failed": again.requests == first.requests_failed < INVOICES,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine-python", required=True)
    python, key = os.path.abspath(parser.parse_args().engine_python), secrets.token_hex(16)
    with (
        tempfile.TemporaryDirectory(prefix="vllm-check-") as folder,
        vllm_server(python, key, log := Path(folder, "server.log")) as url,
        command_session(format="parquet", output=None, paths=[], remote=None, conf={}) as spark,
    ):
        inbox = folder_of(Path(folder, "in"), {f"{seed}.pdf": invoice_pdf(seed) for seed in range(INVOICES)})
        run = ms.parse(ms.read_pdfs(spark, inbox), out := Path(folder, "out"), mode="text")
        wait_for(url, log)
        checks = checks_of(run, "server", server_url=url, api_key=key)
        checks |= checks_of(run, "engine", backend="vllm", engine_python=python)
        stored = [each for each in out.rglob("*") if each.is_file()]
        texts = [pd.read_parquet(it).to_csv().encode() if it.suffix == ".parquet" else it.read_bytes() for it in stored]
        checks["the key is in no stored file"] = not any(key.encode() in each for each in texts)
    for check, holds in checks.items():
        print("ok    " if holds else "FAILED", check)
    sys.exit(0 if all(checks.values()) else 1)


if __name__ == "__main__":
    main()
