"""Outputs whose files lack a column, as all do that were written before it was added."""

import pyarrow.parquet as pq
import pytest

import mineru_spark as ms
from tests.support.pdfs import folder_of, text_pdf


def test_a_rewrite_keeps_a_column_that_another_file_lacks(spark, tmp_path):
    def parse(files):
        return ms.parse(ms.read_pdfs(spark, folder_of(tmp_path / "in", files)), tmp_path / "out", mode="text")

    parse({"old.pdf": text_pdf(["Old."])})
    (old,) = (tmp_path / "out/pages").glob("*.parquet")
    # Spark takes a folder's schema from its first file by name.
    pq.write_table(pq.read_table(old).drop_columns("width"), old.with_name("a.parquet"))
    old.unlink()
    parse({"kept.pdf": text_pdf(["Kept."]), "changed.pdf": text_pdf(["Before."])})
    run = parse({"changed.pdf": text_pdf(["And after."])})
    assert {row.markdown: row.width for row in run.pages.collect()} == {"Old.": None, "Kept.": 595, "And after.": 595}


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=pytest.mark.slow)])
def test_an_output_without_a_column_is_exported_previewed_and_carried_on(spark, tmp_path, format):
    folder, blocks = folder_of(tmp_path / "in", {"a.pdf": text_pdf(["First."])}), str(tmp_path / "out/blocks")
    run = ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", format=format, mode="text")
    older = run.blocks.drop("continues_previous").localCheckpoint()
    older.write.format(format).mode("overwrite").option("overwriteSchema", True).save(blocks)
    assert list(ms.export(run, tmp_path / "exported").folders.values()) == ["a/vlm"]
    assert "First." in ms.preview(run).html
    folder_of(folder, {"b.pdf": text_pdf(["Second."])})
    run = ms.parse(ms.read_pdfs(spark, folder), tmp_path / "out", mode="text")
    assert {row.content: row.continues_previous for row in run.blocks.collect()} == {"First.": None, "Second.": False}
