"""A run that has lost its lease commits nothing, and `maintain` mends what one of an earlier release doubled."""

import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.job.update import Update
from mineru_spark.spark.storage.declared import DOCUMENT_TABLES
from mineru_spark.spark.storage.repair import remove_doubled_rows
from tests.support.running import assert_ledger_balances
from tests.support.stalling import assert_a_stalled_run_changes_nothing, before_call, files_named, inside_transaction

pytestmark = pytest.mark.long


def test_a_run_that_stalls_as_its_round_is_published(spark, monkeypatch, tmp_path):
    stall = before_call(monkeypatch, Update, "_publish")
    assert_a_stalled_run_changes_nothing(spark, monkeypatch, tmp_path, "viewfs://lake/data/stalled", stall)


@pytest.mark.slow
def test_a_run_that_stalls_inside_a_delta_append(spark, monkeypatch, tmp_path):
    stall = inside_transaction(monkeypatch)
    assert_a_stalled_run_changes_nothing(spark, monkeypatch, tmp_path, tmp_path / "out", stall, format="delta")


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_maintain_repairs_doubled_rows(spark, tmp_path, format):
    pdfs = files_named(spark, "alike", "differs", "single")
    run = ms.parse(pdfs, tmp_path, mode="text", format=format)
    with run.writing():
        for name in DOCUMENT_TABLES.keys() - {"cells", "fields"}:
            again = run.table(name).read().where("doc_id != 'single'")
            if name == "blocks":
                again = again.withColumn("content", F.replace("content", F.lit("differs"), F.lit("other")))
            run.table(name).append(again)
    if format == "parquet":
        assert ms.maintain(spark, tmp_path).documents_repaired == 2
    else:  # without the compaction, which takes a minute
        with run.writing():
            assert remove_doubled_rows(run.tables) == 2
    assert_ledger_balances(run, 3)
    assert (run.blocks.count(), run.chunks.count()) == (3, 3)
    assert dict(run.documents.select("doc_id", "status").collect()) == {
        "alike": "ok",
        "differs": "partial",
        "single": "ok",
    }
    if format == "parquet":
        summary = ms.parse(pdfs, tmp_path, mode="text").summary
        assert (summary.documents_written, summary.pages_parsed, summary.documents_by_status) == (1, 0, {"ok": 3})
