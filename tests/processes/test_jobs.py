"""Jobs as processes: under spark-submit, on a cluster of two executors, and killed midway."""

import re
import subprocess
import sys
import threading

import pandas as pd
import pytest

import mineru_spark as ms
from tests.support.pdfs import ROOT, folder_of, marked_markdown, marked_pdf
from tests.support.running import assert_same_tables, wait_until
from tests.support.server import granite, mark_of


@pytest.mark.slow
def test_each_executors_engine_is_bound_to_its_own_gpu_and_ends_with_spark(vllm, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_TORCH", "cuda=24")
    # Each worker of a local cluster runs this once, and claims the next free address.
    discovery = tmp_path / "gpus.sh"
    claim = f'if mkdir "{tmp_path}/claimed" 2>/dev/null; then n=3; else n=5; fi'
    discovery.write_text(f'#!/bin/sh\n{claim}\necho "{{\\"name\\": \\"gpu\\", \\"addresses\\": [\\"$n\\"]}}"\n')
    discovery.chmod(0o755)
    conf = {
        "spark.worker.resource.gpu.amount": 1,
        "spark.worker.resource.gpu.discoveryScript": discovery,
        "spark.executor.resource.gpu.amount": 1,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.cores.max": 4,
        "spark.sql.shuffle.partitions": 4,
        "spark.ui.enabled": "false",
    }
    folder = folder_of(tmp_path / "in", {"long.pdf": marked_pdf(1, 96), "short.pdf": marked_pdf(2, 1)})
    submit = ["spark-submit", "--master", "local-cluster[2,2,1024]", *(f"--conf={k}={v}" for k, v in conf.items())]
    job = [
        ROOT / "jobs/batch.py",
        folder,
        tmp_path / "out",
        *vllm.flags(),
        "--commit-pages=1000",
        "--gpus-per-task=0.5",
    ]
    subprocess.run([*submit, *job], check=True, cwd=tmp_path, timeout=600)
    assert sorted(start["device"] for start in vllm.starts()) == ["3", "5"]
    markdown = max(pd.read_parquet(tmp_path / "out/documents").markdown, key=len)
    assert re.sub(r" on device \d", "", markdown) == marked_markdown(1, 96)
    assert min(markdown.count("device 3"), markdown.count("device 5")) >= 36
    assert wait_until(lambda: not vllm.running())


@pytest.mark.slow
def test_the_streaming_job_runs_under_spark_submit(server, tmp_path):
    folder = folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 2)})
    job = [ROOT / "jobs/stream.py", folder, tmp_path / "out", "pipeline=granite-docling", f"server_url={server.url}"]
    subprocess.run(["spark-submit", "--conf=spark.ui.enabled=false", *job], check=True, cwd=tmp_path, timeout=600)
    assert list(pd.read_parquet(tmp_path / "out/documents").markdown) == [marked_markdown(1, 2)]
    assert len(server.requests) == 2


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_a_killed_job_resumes_and_repeats_only_its_open_piece(spark, server, model, tmp_path, format):
    folder = folder_of(tmp_path / "in", {f"{n}.pdf": marked_pdf(n, 2) for n in (1, 2, 3)})
    reached, killed = threading.Event(), threading.Event()

    def answer(request):
        if mark_of(request.image) == "Document 3 page 1":
            reached.set()
            killed.wait(300)
        return granite(request)

    server.answer = answer
    flags = ["--pipeline=granite-docling", f"--server-url={server.url}", f"--format={format}", "--commit-pages=4"]
    with subprocess.Popen([sys.executable, "-m", "mineru_spark", "parse", folder, tmp_path / "out", *flags]) as job:
        try:
            assert wait_until(lambda: reached.is_set() or job.poll() is not None, 300) and job.poll() is None
            with pytest.raises(ms.OutputBusyError):
                ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", **model)
        finally:
            job.kill()
    killed.set()
    server.requests.clear()
    resumed = ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", **model)
    assert server.marks() == {"Document 3 page 0": 1, "Document 3 page 1": 1} and resumed.format == format
    unbroken = ms.parse(ms.read_pdfs(spark, folder), tmp_path / "unbroken", **model)
    assert_same_tables(resumed, unbroken)
