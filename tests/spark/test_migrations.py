"""Outputs that each release really wrote open, and carry on with no page parsed again."""

import json
import shutil

import pytest

import mineru_spark as ms
from mineru_spark.core.records import FORMAT_VERSION
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.manifest import Manifest
from tests.support.pdfs import ROOT
from tests.support.running import assert_ledger_balances

D75E703, FE8FDF4 = ROOT / "tests/fixtures/format-1", ROOT / "tests/fixtures/format-1-fe8fdf4"


class Killed(Exception):
    pass


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_an_output_of_fe8fdf4_carries_on_and_keeps_the_users_run_id(spark, server, model, tmp_path, format):
    folder = shutil.copytree(FE8FDF4 / format, tmp_path / "out")
    before, opened = files_in(folder), ms.open_output(spark, folder)
    assert dict(opened.documents.select("doc_id", "run_id").collect()) == {"one": 7, "invoice": 8}
    assert (opened.cells.count(), opened.skipped.count(), files_in(folder)) == (6, 0, before)

    rows = [("one", (D75E703 / "one.pdf").read_bytes(), 7), ("invoice", (FE8FDF4 / "invoice.pdf").read_bytes(), 8)]
    pdfs = spark.createDataFrame(rows, "path string, content binary, run_id long")
    with pytest.raises(ms.UsageError, match="run_id"):
        ms.parse(pdfs, folder, **model)
    run = ms.parse(pdfs.where("path = 'one'").withColumnRenamed("run_id", "input_run_id"), folder, **model)
    assert (run.summary.pages_parsed, server.requests, run.cells.count()) == (0, [], 6)
    assert {row[0]: row[1:] for row in run.documents.select("doc_id", "input_run_id", "run_id").collect()} == {
        "one": (7, run.summary.run_id),
        "invoice": (8, None),
    }


@pytest.mark.long
def test_a_migration_survives_a_kill_at_every_step(spark, tmp_path, monkeypatch):
    """Each attempt dies once: inside a step's commit, or after a step and before its version is recorded."""
    folder = shutil.copytree(D75E703 / "parquet", tmp_path / "out")
    output, died_at = ms.open_output(spark, folder), []
    chunks = sorted(output.chunks.select("doc_id", "text").collect())

    def dying_once(original, place):
        def call(*args, **keywords):
            if (here := place(*args, **keywords)) and here not in died_at:
                died_at.append(here)
                raise Killed
            return original(*args, **keywords)

        return call

    monkeypatch.setattr(Manifest, "update", dying_once(Manifest.update, lambda _, **new: new["format_version"]))
    in_commit = dying_once(ParquetTable.replace, lambda table, *_: table._name == "cells" and "commit")
    monkeypatch.setattr(ParquetTable, "replace", in_commit)
    for _ in range(FORMAT_VERSION):
        with pytest.raises(Killed), output.writing():
            output.bring_up_to_date()
    with output.writing():
        output.bring_up_to_date()
    assert died_at == [2, "commit", 3, 4]
    assert json.loads((folder / "_mineru_spark.json").read_text())["format_version"] == FORMAT_VERSION
    assert_ledger_balances(output, 2)
    assert sorted(output.chunks.where("chunk_id IS NOT NULL").select("doc_id", "text").collect()) == chunks


def test_a_commit_that_a_killed_run_of_fe8fdf4_left_is_finished(spark, tmp_path):
    folder = shutil.copytree(FE8FDF4 / "parquet", tmp_path / "out")
    spark.sql("SELECT 'one' AS doc_id").write.parquet(str(folder / "_commits/0123/rows"))  # a removal
    (folder / "_commits/0123/ready").touch()
    output = ms.open_output(spark, folder)
    with output.writing():
        output.bring_up_to_date()
    assert_ledger_balances(output, 1)
    assert not (folder / "_commits").exists()


def test_a_users_table_named_skipped_is_not_overwritten(spark, tmp_path):
    folder = shutil.copytree(FE8FDF4 / "parquet", tmp_path / "out")
    spark.range(1).write.parquet(str(folder / "skipped"))
    output = ms.open_output(spark, folder)
    with pytest.raises(ms.UsageError, match="'skipped' of yours"), output.writing():
        output.bring_up_to_date()
