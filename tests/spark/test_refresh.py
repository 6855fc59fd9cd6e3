"""Pages that an older reader stored, and `refresh`."""

import shutil

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.core.records import READER_VERSION
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from tests.support.pdfs import ROOT, folder_of, marked_markdown, marked_pdf, text_pdf

FORMATS = pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])


@pytest.fixture
def job(spark, model, tmp_path):
    """`parse` or `estimate` on an output in which an older reader stored three files of one page.

    It paid for one, read one from its text layer, and took one from its text layer that needs the model.
    """
    files = {"paid.pdf": marked_pdf(1, 1), "doubted.pdf": marked_pdf(2, 1), "text.pdf": text_pdf(["Read anew."])}
    folder, output = folder_of(tmp_path / "in", files), tmp_path / "out"

    def job(action=ms.parse, **options):
        return action(ms.read_pdfs(spark, folder), output, **model, **options)

    job()
    doubted = F.col("markdown") == marked_markdown(2, 1)
    # The paid page counts no tokens, as MinerU 4's do not.
    aged = {"route": F.when(doubted, "text").otherwise(F.col("route")), "prompt_tokens": F.lit(0)}
    for name in ("pages", "page_results"):
        rows = spark.read.parquet(str(output / name)).drop("reader_version")
        rows = rows.withColumns(aged | {"completion_tokens": F.lit(0)})
        rows.localCheckpoint().write.mode("overwrite").parquet(str(output / name))
    return job


def pages(run):
    return {row.doc_id.rpartition("/")[2]: row for row in run.pages.collect()}


def test_text_spends_nothing_and_all_does_the_rest(job, server):
    server.requests.clear()
    summary = job().summary
    assert (summary.documents_unchanged, summary.pages_outdated, summary.pages_outdated_free) == (3, 3, 2)
    assert 'refresh="text" reads 2' in str(summary)
    found = job(ms.estimate, refresh="text")
    assert (found.pages_outdated, found.pages_to_parse, found.model_share) == (3, 2, 0)

    run = job(refresh="text")
    assert (run.summary.pages_parsed, run.summary.pages_outdated, server.requests) == (2, 1, [])
    now = pages(run)
    assert (now["paid.pdf"].markdown, now["paid.pdf"].reader_version) == (marked_markdown(1, 1), None)
    assert (now["text.pdf"].markdown, now["text.pdf"].reader_version) == ("Read anew.", READER_VERSION)
    assert now["doubted.pdf"].error.code == "needs_model"
    assert (job(refresh="text").summary.documents_written, server.requests) == (0, [])

    run = job(refresh="all")
    assert (run.summary.pages_parsed, run.summary.pages_outdated, len(server.requests)) == (2, 0, 2)
    assert run.summary.documents_by_status == {"ok": 3}
    assert job(refresh="all").summary.documents_written == 0


@pytest.mark.slow
def test_a_refresh_that_died_before_the_last_table_is_finished(job, monkeypatch):
    replace = ParquetTable.replace

    def die(table, doc_ids, rows, key):
        if key == ["doc_id"]:
            raise RuntimeError("Killed.")
        replace(table, doc_ids, rows, key)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(ParquetTable, "replace", die)
        job(refresh="text")
    run = job(refresh="text")
    assert (run.summary.pages_parsed, run.summary.documents_by_status) == (0, {"ok": 2, "failed": 1})


def test_text_does_not_pay_again_for_results_that_were_deleted(job, server, tmp_path):
    shutil.rmtree(tmp_path / "out/page_results")
    server.requests.clear()
    assert (job(refresh="text").summary.documents_written, server.requests) == (0, [])


@FORMATS
def test_a_released_output_is_refreshed(spark, server, model, tmp_path, format):
    shutil.copytree(ROOT / "tests/fixtures/format-1" / format, tmp_path / "out")
    content = (ROOT / "tests/fixtures/format-1/one.pdf").read_bytes()
    pdfs = spark.createDataFrame([("one", content)], "path string, content binary")
    summary = ms.parse(pdfs, tmp_path / "out", refresh="text", **model).summary
    assert (summary.pages_parsed, summary.pages_outdated, server.requests) == (0, 2, [])
    run = ms.parse(pdfs, tmp_path / "out", refresh="all", **model)
    assert ([row.reader_version for row in run.pages.collect()], len(server.requests)) == ([READER_VERSION] * 2, 2)
    assert [row.pages_outdated for row in run.runs.orderBy("started_at").collect()] == [None, 2, 0]
