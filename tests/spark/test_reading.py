"""What read_pdfs lists is what it gives."""

import os

import pytest

import mineru_spark as ms
from mineru_spark.spark.files.access import locate
from tests.support.pdfs import folder_of, text_pdf


def test_rows_are_those_of_sparks_own_reader(spark, tmp_path):
    folder = folder_of(tmp_path, {"a b+c%20.pdf": b"a", "[1].pdf": b"bb"})
    ours, sparks = ms.read_pdfs(spark, folder), spark.read.format("binaryFile").load(str(folder))
    assert ours.dtypes == sparks.dtypes and sorted(ours.collect()) == sorted(sparks.collect())
    assert "read_file" not in ours.drop("content")._jdf.queryExecution().executedPlan().toString()


def test_no_local_file_is_lost_or_doubled(spark, tmp_path):
    names = ["gone.pdf", "stale.pdf", "报告.pdf", os.fsdecode(b"caf\xe9.pdf")]
    folder = folder_of(tmp_path, {**dict.fromkeys(names, text_pdf()), ".stale.pdf.crc": b"crc\0\0\0\2\0" + bytes(400)})
    (folder / "loop").symlink_to(folder)
    pdfs = ms.read_pdfs(spark, folder)
    (folder / "gone.pdf").unlink()
    pages = ms.explode_pages(pdfs).select("doc_id", "_source.error.code").collect()
    assert sorted((doc_id.removeprefix(f"file:{folder}/"), code) for doc_id, code in pages) == [
        ("caf\ufffdE9.pdf", None),
        ("gone.pdf", "unreadable"),
        ("stale.pdf", None),
        ("报告.pdf", None),
    ]
    gone = pdfs.where("path LIKE '%gone.pdf'").select(ms.parse_document("content", mode="text"))
    assert "could not be read" in gone.first().document.error.message


def test_a_glob_may_name_a_link(spark, tmp_path):
    (tmp_path / "current").symlink_to(folder_of(tmp_path / "v2", {"a.pdf": b"a", "b.pdf": b"b", "c.png": b"c"}))
    found = ms.read_pdfs(spark, f"{tmp_path}/cur*/[^b].{{pdf,png}}").select("path").collect()
    assert sorted(row.path for row in found) == [f"file:{tmp_path}/current/{name}" for name in ("a.pdf", "c.png")]
    with pytest.raises(ms.UsageError, match="Nothing is at"):
        ms.read_pdfs(spark, f"{tmp_path}/none*")


def test_a_local_stream_reads_past_a_stale_checksum(spark, tmp_path):
    folder = folder_of(tmp_path / "in", {"a.pdf": b"a", ".a.pdf.crc": b"crc\0\0\0\2\0" + bytes(400)})
    rows, stream = [], ms.read_pdfs(spark, folder, streaming=True).writeStream.trigger(availableNow=True)
    stream.foreachBatch(lambda batch, _: rows.extend(batch.collect())).start().awaitTermination()
    assert [row.content for row in rows] == [b"a"]


def test_a_file_gone_from_a_remote_store_is_named(spark):
    files, root = locate(spark, "viewfs://lake/data/going")
    for name in ("gone.pdf", "kept.pdf"):
        files.write(f"{root}/{name}", b"a")
    pdfs = ms.read_pdfs(spark, root)
    files.delete(f"{root}/gone.pdf")
    with pytest.raises(Exception, match=r"FILE_NOT_EXIST.*gone\.pdf"):
        pdfs.select("*").collect()
