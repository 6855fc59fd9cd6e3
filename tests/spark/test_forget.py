"""Cells, fields and chunks through a change, and `forget`. tests/platforms has Iceberg."""

import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import mineru_spark as ms
from mineru_spark.cli import app
from mineru_spark.spark.api.forget import Forgotten
from mineru_spark.spark.storage.erasures import Erasures
from mineru_spark.spark.storage.formats.delta_history import DeltaHistory
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from tests.support.erasing import SECRET, change_remove_and_forget, contract, files_holding
from tests.support.pdfs import ROOT, folder_of


@pytest.mark.long
def test_in_parquet(spark, tmp_path):
    change_remove_and_forget(spark, tmp_path / "in", tmp_path / "out", tmp_path / "out", "parquet")


@pytest.mark.slow
def test_in_delta(spark, tmp_path):
    chunks, feed = f"delta.`{tmp_path}/out/chunks`", "spark.databricks.delta.properties.defaults.enableChangeDataFeed"

    def changed_chunks():
        version = spark.sql(f"DESCRIBE HISTORY {chunks} LIMIT 1").first().version
        changes = spark.read.format("delta").options(readChangeFeed=True, startingVersion=version)
        return {
            row.chunk_id
            for row in changes.load(f"{tmp_path}/out/chunks").where("_change_type != 'update_preimage'").collect()
        }

    spark.conf.set(feed, "true")
    try:
        parse = change_remove_and_forget(
            spark, tmp_path / "in", tmp_path / "out", tmp_path / "out", "delta", changed_chunks
        )
    finally:
        spark.conf.unset(feed)
    assert spark.sql(f"DESCRIBE DETAIL {chunks}").first().properties == {"delta.enableChangeDataFeed": "true"}
    assert parse({}).summary.pages_parsed == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "owner", "method"),
    [
        ("parquet", ParquetTable, "replace"),
        ("parquet", ParquetTable, "delete"),
        ("parquet", Erasures, "finish"),
        ("delta", DeltaHistory, "_delete_log_before"),
    ],
)
def test_it_is_repeated_after_a_crash(spark, tmp_path, monkeypatch, format, owner, method):
    rows = [(1, contract(SECRET, 1)), (2, contract("Anna", 2))]
    pdfs, output = spark.createDataFrame(rows, "doc_id int, content binary"), tmp_path / "out"
    ms.parse(pdfs, output, mode="text", format=format)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(owner, method, lambda *_: 1 / 0)
        ms.forget(spark, output, 1)
    result = CliRunner().invoke(app, ["forget", str(output), "1"])
    assert (result.exit_code, files_holding(output)) == (0, [])
    assert ("Time travel ends" in result.stdout) == (format == "delta")
    assert [row.doc_id for row in ms.open_output(spark, output).documents.collect()] == [2]


@pytest.mark.long
@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_an_earlier_releases_output_gains_the_tables_and_can_forget(spark, tmp_path, format):
    output = ms.open_output(spark, shutil.copytree(ROOT / "tests/fixtures/format-1" / format, tmp_path / "out"))
    before = output.chunks.first()
    assert (before.chunk_id, output.cells.count(), (tmp_path / "out/cells").exists()) == (None, 0, False)
    run = ms.parse(
        ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": contract("Anna", 2)})), tmp_path / "out", mode="text"
    )
    after = run.chunks.where("doc_id = 'one'").first()
    assert (after.text, after.block_ids, after.complete, len(after.chunk_id)) == (
        before.text,
        before.block_ids,
        True,
        16,
    )
    assert (run.summary.pages_parsed, run.cells.count(), run.documents.count()) == (1, 9, 3)
    ms.forget(spark, tmp_path / "out", "one")
    assert files_holding(tmp_path / "out", "Document 1 page") == []


def first_releases_output(tmp_path, format):
    """With the stored pages of one more file, which no document has, as that release left those of a removed one."""
    output = shutil.copytree(ROOT / "tests/fixtures/format-1" / format, tmp_path / "out")
    pages = pq.read_table(output / "page_results")
    removed = pages.set_column(0, "content_sha256", pa.array(["f" * 64] * len(pages)))
    pq.write_table(removed, output / "page_results/removed.parquet", use_deprecated_int96_timestamps=True)
    return output


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_an_id_that_matches_nothing_changes_nothing(spark, tmp_path, format):
    output = first_releases_output(tmp_path, format)

    def contents():
        return {path: path.read_bytes() for path in output.rglob("*") if path.is_file() and path.name != "_lock"}

    before = contents()
    result = CliRunner().invoke(app, ["forget", str(output), "one", "tow"])
    assert result.exit_code == 2 and "no document 'tow'" in result.stderr and "pages of 1 replaced" in result.stderr
    with pytest.raises(ms.UsageError, match="Name at least one"):
        ms.forget(spark, output)
    assert contents() == before


@pytest.mark.long
def test_ownerless_pages_go_only_when_asked_for(spark, tmp_path):
    output = first_releases_output(tmp_path, "parquet")
    with pytest.warns(RuntimeWarning, match="pages of 1 replaced or removed files stay"):
        assert ms.forget(spark, output, "bad").results_erased == 0
    with pytest.raises(ms.UsageError, match="no document 'bad'"):
        ms.forget(spark, output, "bad", ownerless=True)
    assert files_holding(output, "f" * 64)
    result = CliRunner().invoke(app, ["forget", str(output), "--ownerless"])
    assert (result.exit_code, files_holding(output, "f" * 64)) == (0, []) and "0 documents, 2 stored" in result.stdout
    assert ms.open_output(spark, output).page_results.read().count() == 2


def test_the_command_fails_if_something_remains(spark, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(ms), "forget", lambda *_, **__: Forgotten(["a"], remains=["A tag keeps the rows."]))
    result = CliRunner().invoke(app, ["forget", str(tmp_path), "a"])
    assert result.exit_code == 3 and "Not everything" in result.stdout and "A tag keeps the rows." in result.stderr
