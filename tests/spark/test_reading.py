"""What read_pdfs lists is what it gives."""

import os

import pytest

import mineru_spark as ms
from mineru_spark.spark.files import hadoop
from mineru_spark.spark.files.access import locate
from tests.support.pdfs import EXAMPLES, folder_of, text_pdf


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


def test_a_store_that_only_hadoop_knows_is_listed_in_bulk(spark, monkeypatch):
    monkeypatch.setattr(hadoop, "_FILES_PER_CALL", 2)
    files, root = locate(spark, "viewfs://lake/data/bulk")
    names = ["_b.pdf", "a b%20.pdf", "deep/c.pdf", "d.pdf", "notes.txt"]
    for name in names:
        files.write(f"{root}/{name}", name.encode())
    rows = ms.read_pdfs(spark, root).select("path", "content").collect()
    assert {path: bytes(content) for path, content in rows} == {f"{root}/{name}": name.encode() for name in names[:4]}


@pytest.mark.long
@pytest.mark.parametrize("place", ["disk", pytest.param("viewfs://lake/data/crops", marks=pytest.mark.long)])
def test_executors_write_crops_and_exports_where_they_can(spark, tmp_path, monkeypatch, place):
    files, root = locate(spark, tmp_path if place == "disk" else place)
    by_driver, write, move = [], type(files).write, type(files).move
    monkeypatch.setattr(type(files), "move", lambda *call: by_driver.append(call[2]) or move(*call))
    monkeypatch.setattr(type(files), "write", lambda *call: by_driver.append(call[1]) or write(*call))
    pdfs = ms.read_pdfs(spark, EXAMPLES / "pump-report.pdf")
    ms.parse(pdfs, f"{root}/out", mode="text")
    ms.export(ms.parse(pdfs, f"{root}/out", mode="text", images=True), f"{root}/folders")
    written = {path for path, _, _ in files.walk(root) if path.endswith((".jpg", ".md"))}
    assert len(written) == 5 and written & set(by_driver) == (set() if place == "disk" else written)
