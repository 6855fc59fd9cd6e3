"""Tables with more cells than one of Spark's rows should hold, under lowered limits."""

import pytest

import mineru_spark as ms
from mineru_spark.spark.storage import long_lists
from mineru_spark.spark.storage.commits import Commit
from tests.support.containers import zipped
from tests.support.pdfs import ROOT, folder_of


def ledger(rows):
    lines = (f"B-{at},2026-03-{at % 28 + 1:02},${at}.50" for at in range(rows))
    return "\n".join(["Booking,Date,Amount", *lines]).encode()


def rows_in(run):
    return {name: sorted(map(str, getattr(run, name).collect())) for name in long_lists.ROWS_PER_SLICE}


@pytest.mark.parametrize(
    "format", [pytest.param("parquet", marks=pytest.mark.long), pytest.param("delta", marks=pytest.mark.slow)]
)
def test_sliced_lists_give_the_same_rows_even_after_a_crash(spark, tmp_path, monkeypatch, format):
    examples = {file.name: file.read_bytes() for file in sorted((ROOT / "examples/pdfs").glob("*.pdf"))}
    folder, options = tmp_path / "in", {"mode": "text", "format": format}
    files = ms.read_pdfs(
        spark, folder_of(folder, examples | {"a.csv": ledger(300), "b.csv": ledger(1)}), file_types="all"
    )
    whole = rows_in(ms.parse(files, tmp_path / "whole", **options))

    def crash(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setitem(long_lists.ROWS_PER_SLICE, "cells", 7)
    monkeypatch.setitem(long_lists.ROWS_PER_SLICE, "chunks", 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Commit, "_change", crash)
        ms.parse(files, tmp_path / "out", **options)
    run = ms.parse(files, tmp_path / "out", **options)
    assert (run.summary.documents_written, rows_in(run)) == (0, whole)

    shorter = ms.read_pdfs(spark, folder_of(folder, {"a.csv": ledger(20)}), file_types="all")
    cells = ms.parse(shorter, tmp_path / "out", **options).cells
    assert cells.where("doc_id LIKE '%a.csv'").count() == 63


@pytest.mark.slow
def test_too_much_text_for_the_heap_is_one_row_and_is_not_tried_on_every_run(spark, tmp_path, monkeypatch):
    def run(files, **options):
        inbox = ms.read_pdfs(spark, folder_of(tmp_path / "in", files), file_types="all")
        done = ms.parse(inbox, tmp_path / "out", mode="text", **options)
        outcomes = [(row.status, row.error and row.error.code) for row in done.documents.orderBy("doc_id").collect()]
        return outcomes, done.summary.documents_written, done.cells.count()

    monkeypatch.setitem(long_lists.ROWS_PER_SLICE, "cells", 50)
    monkeypatch.setattr("mineru_spark.spark.inputs.task_heap_mb", lambda _: 25)
    good, refused, stale = ("ok", None), ("failed", "too_large"), ("stale", "too_large")
    assert run({"a.csv": ledger(40), "x.zip": zipped({"b.csv": ledger(8000)})}) == ([good, good, refused], 3, 123)
    assert run({"a.csv": ledger(8000)}) == ([stale, good, refused], 1, 123)
    assert run({}) == ([stale, good, refused], 0, 123)
