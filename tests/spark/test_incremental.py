"""Reruns, on both formats."""

import os
import shutil
from pathlib import Path

import pytest
from deltalake import DeltaTable

import mineru_spark as ms
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.job import pending
from mineru_spark.spark.storage.locking.lock import writing
from tests.support.pdfs import ROOT, folder_of, marked_markdown, marked_pdf
from tests.support.running import wait_until
from tests.support.server import Status, granite, mark_of

FORMATS = pytest.mark.parametrize("format", ["parquet", "delta"])
# For what is decided from `page_results`, which is Parquet in both formats.
DELTA_IF_SLOW = pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])


@pytest.fixture
def format():
    return "parquet"


@pytest.fixture
def folder(tmp_path):
    return folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 3), "b.pdf": marked_pdf(2, 2)})


@pytest.fixture
def rerun(spark, server, model, folder, tmp_path, format):
    """Parse the folder again; gives the run, and the pages that the server was asked for."""

    def run(**options):
        server.requests.clear()
        return ms.parse(
            ms.read_pdfs(spark, folder), tmp_path / "out", format=format, **model, **options
        ), server.marks()

    return run


def names(frame):
    return sorted(Path(row.doc_id).name for row in frame.select("doc_id").collect())


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.long)])
def test_a_rerun_does_only_what_is_new(rerun, folder, tmp_path, format):
    assert rerun()[1].total() == 5
    run, asked = rerun()
    assert (asked, run.summary.documents_unchanged, run.summary.pages_reused) == ({}, 2, 5)

    (folder / "b.pdf").rename(folder / "renamed.pdf")
    folder_of(folder, {"a.pdf": marked_pdf(3, 1), "copy.pdf": marked_pdf(3, 1)})
    run, asked = rerun()
    assert asked == {"Document 3 page 0": 1}
    assert names(run.pages) == names(run.blocks) == ["a.pdf", "b.pdf", "b.pdf", "copy.pdf", *["renamed.pdf"] * 2]
    assert run.chunks.where("doc_id LIKE '%/a.pdf'").first().text == marked_markdown(3, 1)

    run, asked = rerun(delete_missing=True)
    assert (asked, run.summary.documents_removed, run.runs.count()) == ({}, 1, 4)
    assert names(run.documents) == names(run.chunks) == ["a.pdf", "copy.pdf", "renamed.pdf"]
    if format == "delta":
        counts = {name: DeltaTable(tmp_path / "out" / name).to_pyarrow_table().num_rows for name in ("pages", "blocks")}
        documents = DeltaTable(tmp_path / "out/documents")
        assert counts == {"pages": 4, "blocks": 4} and next(iter(documents.history()))["operation"] == "MERGE"
        assert marked_markdown(2, 2) in documents.to_pyarrow_table()["markdown"].to_pylist()


def test_unchanged_files_are_not_read_and_no_engine_starts(spark, vllm, folder, tmp_path):
    options = {**vllm.options, "engine_idle_timeout": 1}
    ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", **options)
    assert wait_until(lambda: not vllm.running())
    starts = vllm.starts()
    folder_of(folder, {"new.pdf": b"not a pdf"})
    pdfs = ms.read_pdfs(spark, folder)
    # A file's time of access moves when it is read.
    old = [folder / "a.pdf", folder / "b.pdf"]
    for file in old:
        os.utime(file, ns=(0, file.stat().st_mtime_ns))
    summary = ms.parse(pdfs, tmp_path / "out", **options).summary
    assert [file.stat().st_atime for file in old] == [0, 0]
    assert (summary.documents_unchanged, summary.documents_written, vllm.starts()) == (2, 1, starts)
    pdfs.collect()
    if not old[0].stat().st_atime:
        pytest.skip("This disk does not record reads.")


@DELTA_IF_SLOW
def test_an_option_parses_again_only_if_it_changes_pages(rerun):
    rerun()
    run, asked = rerun(chunk_size=50)
    assert (asked, run.chunks.count()) == ({}, 3)
    assert rerun(dpi=100)[1].total() == 5


@DELTA_IF_SLOW
def test_passing_faults_are_retried_and_the_rest_when_asked(rerun, server):
    faults = {"Document 1 page 1": Status(400), "Document 2 page 0": "no tags"}
    server.answer = lambda request: faults.get(mark_of(request.image)) or granite(request)
    assert rerun()[0].summary.pages_by_error == {"request_failed": 1, "model_output": 1}
    faults.clear()
    assert rerun()[1] == {"Document 1 page 1": 1}
    run, asked = rerun(retry_failed=True)
    assert (asked, run.summary.pages_by_status) == ({"Document 2 page 0": 1}, {"ok": 5})


@DELTA_IF_SLOW
def test_a_budget_stops_cleanly_and_estimate_knows_the_rest(spark, rerun, server, model, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(pending, "ROUND_DOCUMENTS", 2)
    folder_of(folder, {"c.pdf": marked_pdf(2, 2), "d.pdf": b""})
    run, asked = rerun(max_pages=4)
    assert (asked.total(), run.summary.status, names(run.documents)) == (4, "budget_reached", ["a.pdf"])
    server.requests.clear()
    left = ms.estimate(ms.read_pdfs(spark, folder), tmp_path / "out", **model)
    assert (left.documents, left.documents_done, left.duplicates, left.documents_unreadable) == (4, 1, 1, 1)
    assert (left.pages, left.pages_done, left.pages_to_parse, left.model_share, server.requests) == (7, 4, 1, 1, [])
    run, asked = rerun()
    assert (asked, run.documents.count(), run.pages.count()) == ({"Document 2 page 1": 1}, 4, 7)


def test_a_crash_between_parquet_files_loses_nothing(spark, rerun, folder, tmp_path, monkeypatch):
    rerun()
    folder_of(folder, {"a.pdf": marked_pdf(3, 1)})
    move, output = LocalFiles.move, ms.open_output(spark, tmp_path / "out")

    def crash_at_pages(self, source, target):
        if "/out/pages/" in target:
            raise OSError("The disk is gone.")
        move(self, source, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk is gone"):
        patch.setattr(LocalFiles, "move", crash_at_pages)
        rerun()
    assert (names(output.documents), output.pages.count(), output.blocks.count()) == (["a.pdf", "b.pdf"], 5, 3)
    assert (rerun()[1], output.pages.count(), output.blocks.count()) == ({}, 3, 3)


@FORMATS
def test_a_second_run_is_refused_while_one_writes(spark, server, model, folder, tmp_path, format):
    with writing(*locate(spark, tmp_path / "out")), pytest.raises(ms.OutputBusyError, match="Another run"):
        ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", **model, format=format)
    assert not server.requests


def test_the_lease_on_other_file_systems_admits_one_writer(spark):
    place = locate(spark, "viewfs://lake/data/leased")
    with writing(*place), pytest.raises(ms.OutputBusyError), writing(*place):
        pass
    with writing(*place):
        assert place[0].exists(f"{place[1]}/_lock")


@pytest.mark.slow
def test_catalog_tables(spark, server, model, folder):
    spark.sql("CREATE SCHEMA harbour")
    ms.parse(ms.read_pdfs(spark, folder), "spark_catalog.harbour", format="delta", **model)
    folder_of(folder, {"a.pdf": marked_pdf(3, 1)})
    ms.parse(ms.read_pdfs(spark, folder).selectExpr("*", "'new' AS batch"), "harbour", format="delta", **model)
    assert (spark.table("harbour.pages").count(), len(server.requests)) == (3, 6)
    assert [row.batch for row in spark.table("harbour.documents").collect()] == ["new", "new"]


@pytest.mark.slow
def test_a_union_of_streams_parses_each_new_file_once(spark, server, model, folder, tmp_path):
    for files in ({}, {"copy.pdf": marked_pdf(1, 3), "c.pdf": marked_pdf(3, 1)}):
        one = ms.read_pdfs(spark, folder, streaming=True)
        other = ms.read_pdfs(spark, folder_of(tmp_path / "later", files), streaming=True, allow_empty=True)
        ms.parse_stream(
            one.union(other), tmp_path / "out", checkpoint=tmp_path / "state", format="delta", **model
        ).awaitTermination()
    output = ms.open_output(spark, tmp_path / "out")
    assert (names(output.documents), len(server.requests)) == (["a.pdf", "b.pdf", "c.pdf", "copy.pdf"], 6)
    assert [row.documents for row in output.runs.collect()] == [2, 2]
    assert ms.get_spark() is spark


@FORMATS
def test_an_output_of_format_version_1_opens_and_is_reused(spark, server, model, tmp_path, format):
    shutil.copytree(ROOT / "tests/fixtures/format-1" / format, tmp_path / "out")
    output = ms.open_output(spark, tmp_path / "out")
    assert {row.doc_id: row.markdown for row in output.documents.collect()} == {
        "one": marked_markdown(1, 2),
        "bad": None,
    }
    assert [table.count() for table in (output.pages, output.blocks, output.chunks, output.runs)] == [2, 2, 1, 1]
    content = (ROOT / "tests/fixtures/format-1/one.pdf").read_bytes()
    run = ms.parse(spark.createDataFrame([("copy", content)], "path string, content binary"), tmp_path / "out", **model)
    assert (run.documents.count(), run.summary.pages_reused, server.requests) == (3, 2, [])
