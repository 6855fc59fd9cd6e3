"""Difficult inputs in one job: each gets its row, with the right status."""

import threading
from pathlib import Path
from unittest.mock import patch

import pytest
from py4j.protocol import Py4JJavaError

import mineru_spark as ms
from tests.support.pdfs import folder_of, marked_pdf, text_pdf
from tests.support.running import assert_ledger_balances
from tests.support.server import granite

UNREADABLE = {
    "ocrmypdf_invalid": "corrupt",
    "ocrmypdf_livecycle": "xfa_form",
    "pdfplumber_empty": "empty",
    "pypdf_libreoffice-writer-password": "encrypted",
}


def outcomes(run):
    rows = run.documents.select("doc_id", "status", "error.code").collect()
    return {Path(doc_id).stem: (status, code) for doc_id, status, code in rows}


@pytest.mark.slow
def test_the_awkward_corpus(spark, corpus, model, tmp_path):
    names = [file.stem for file in (corpus / "awkward").iterdir()]
    run = ms.parse(ms.read_pdfs(spark, corpus / "awkward"), tmp_path, **model)
    assert_ledger_balances(run, len(names))
    assert outcomes(run) == dict.fromkeys(names, ("ok", None)) | {
        name: ("failed", code) for name, code in UNREADABLE.items()
    }
    assert run.pages.where("status = 'ok' AND route <> 'text' AND coalesce(markdown, '') = ''").count() == 0


@pytest.mark.slow
def test_a_file_over_sparks_2_gib_is_one_row(spark, tmp_path):
    folder = folder_of(tmp_path / "in", {"small.pdf": text_pdf(), "huge.pdf": text_pdf(), "large.pdf": text_pdf()})
    for name, size in (("huge.pdf", 3 << 30), ("large.pdf", 1500 << 20)):
        with (folder / name).open("ab") as sparse:
            sparse.truncate(size)
    run = ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", mode="text")
    assert_ledger_balances(run, 3)
    assert outcomes(run) == {"small": ("ok", None), "huge": ("failed", "too_large"), "large": ("failed", "too_large")}
    lazily = ms.parse_pages(ms.explode_pages(ms.read_pdfs(spark, folder)), mode="text")
    assert [row.code for row in lazily.orderBy("path").select("error.code").collect()] == ["too_large"] * 2 + [None]
    plain = ms.parse(spark.read.format("binaryFile").load(str(folder)), tmp_path / "plain", mode="text")
    assert outcomes(plain) == outcomes(run)


@pytest.mark.slow
def test_a_file_that_the_heap_cannot_bear_waits_for_a_larger_one(spark, tmp_path, monkeypatch):
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": text_pdf() + b" " * (2 << 20)}))
    with monkeypatch.context() as patch:
        patch.setattr("mineru_spark.spark.inputs.task_heap_mb", lambda _: 25)
        assert outcomes(ms.parse(pdfs, tmp_path / "out", mode="text")) == {"a": ("failed", "too_large")}
    assert outcomes(ms.parse(pdfs, tmp_path / "out", mode="text")) == {"a": ("ok", None)}


def test_a_wrong_key_stores_no_rows(spark, server, model, tmp_path):
    server.key, pdfs = "right", ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 3)}))
    with pytest.raises(ms.EngineError, match="refused the API key"):
        ms.parse(pdfs, tmp_path / "out", **model, api_key="wrong")
    run = ms.parse(pdfs, tmp_path / "out", **model, api_key="right")
    assert_ledger_balances(run, 1)
    assert run.page_results.read().count() == len(server.requests) == 3


def test_a_cancelled_job_drops_its_requests(spark, server, model, tmp_path):
    dropped = threading.Event()

    def answer(request):
        spark.sparkContext.cancelAllJobs()
        if request.wait_for_hang_up(60):
            dropped.set()
        return granite(request)

    server.answer, pdfs = answer, ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 1)}))
    with pytest.raises(Py4JJavaError, match="cancelled"):
        ms.parse(pdfs, tmp_path / "out", **model)
    assert dropped.wait(60)
    server.answer = granite
    assert_ledger_balances(ms.parse(pdfs, tmp_path / "out", **model), 1)


@pytest.mark.slow
def test_the_driver_is_told_of_a_gpu_that_was_not_used(spark, vllm, tmp_path):
    environment = spark.sparkContext.environment
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 2)}))
    with patch.dict(environment, CUDA_VISIBLE_DEVICES="0"), pytest.warns(RuntimeWarning, match="2 pages .* on a CPU"):
        run = ms.parse(pdfs, tmp_path / "out", **vllm.options)
    assert "mineru-spark doctor" in str(run.summary)
