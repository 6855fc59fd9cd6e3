"""A stream ends with the rows that a batch run gives."""

import os

import pytest
from pyspark.errors import StreamingQueryException
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.files.access import locate
from tests.support.pdfs import folder_of, marked_markdown, marked_pdf
from tests.support.running import wait_until
from tests.support.server import Status, granite, mark_of


def rows_of(output):
    return {row.path.rpartition("/")[2]: (row.markdown, row.name) for row in output.documents.collect()}


def shaped(pdfs):
    """With a filter and a column of the caller's."""
    return pdfs.where(~pdfs.path.endswith("draft.pdf")).withColumn("name", F.substring("path", -5, 1))


def check_restarts(spark, server, model, root):
    """Three queries in turn: on new files, on changed ones with a page to try again, and on none."""
    files, root = locate(spark, root)

    def stream(contents):
        for name, content in contents.items():
            files.write(f"{root}/in/{name}", content)
        pdfs = shaped(ms.read_pdfs(spark, f"{root}/in", streaming=True)).withColumn("came", F.current_timestamp())
        ms.parse_stream(pdfs, f"{root}/out", **model).awaitTermination()
        return ms.open_output(spark, f"{root}/out")

    files.write(f"{root}/out/_checkpoint/offsets/0", b'v1\n{"batchWatermarkMs":0}\n{"logOffset":0}')  # a file source's
    faults = {"Document 2 page 0": Status(400)}
    server.answer = lambda request: faults.pop(mark_of(request.image), None) or granite(request)
    stream({"a.pdf": marked_pdf(1, 1), "b.pdf": marked_pdf(2, 1), "_c.pdf": marked_pdf(3, 1), "e.pdf": b""})
    stream({"a.pdf": marked_pdf(4, 2), ".d.pdf": marked_pdf(3, 1), "_draft.pdf": b"x", "notes.txt": b"x"})
    output = stream({})
    assert rows_of(output) == {
        "a.pdf": (marked_markdown(4, 2), "a"),
        "b.pdf": (marked_markdown(2, 1), "b"),
        "_c.pdf": (marked_markdown(3, 1), "c"),
        ".d.pdf": (marked_markdown(3, 1), "d"),
        "e.pdf": (None, "e"),
    }
    assert sorted(row.documents for row in output.runs.collect()) == [3, 4]
    assert [server.marks()[f"Document {number} page 0"] for number in (1, 2, 3, 4)] == [1, 2, 1, 1]
    assert [row.path for row in output.skipped.collect()] == [f"{root}/in/notes.txt"]


@pytest.mark.parametrize("place", ["disk", pytest.param("viewfs://lake/data/streamed", marks=pytest.mark.slow)])
def test_a_restarted_stream_sees_every_change(spark, server, model, tmp_path, place):
    check_restarts(spark, server, model, tmp_path if place == "disk" else place)


@pytest.mark.long
def test_a_running_stream_reads_only_what_changed(spark, model, tmp_path):
    folder = folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 1), "b.pdf": marked_pdf(2, 1)})
    pdfs = shaped(ms.read_pdfs(spark, folder, streaming=True)).withColumn("ticket", F.expr("uuid()"))
    query = ms.parse_stream(pdfs, tmp_path / "out", every="1 second", **model)

    def wait_for_batch(number):
        assert wait_until(lambda: not query.isActive or len(query.recentProgress) > number, 300)
        assert query.exception() is None

    try:
        wait_for_batch(0)
        before = (folder / "b.pdf").stat().st_mtime_ns
        os.utime(folder / "b.pdf", ns=(0, before))  # its time of access moves when it is read
        folder_of(tmp_path, {"a.pdf": marked_pdf(3, 2)}).joinpath("a.pdf").replace(folder / "a.pdf")
        wait_for_batch(len(query.recentProgress) + 2)
    finally:
        query.stop()
    output = ms.open_output(spark, tmp_path / "out")
    assert rows_of(output) == {"a.pdf": (marked_markdown(3, 2), "a"), "b.pdf": (marked_markdown(2, 1), "b")}
    assert (output.runs.count(), (folder / "b.pdf").stat().st_atime) == (2, 0)


def test_another_sink_is_never_given_a_file_twice(spark, tmp_path):
    rows, stream = [], ms.read_pdfs(spark, folder_of(tmp_path, {"a.pdf": b"a"}), streaming=True).select("path")
    query = stream.writeStream.foreachBatch(lambda batch, _: rows.extend(batch.collect())).start()
    try:
        with pytest.raises(StreamingQueryException, match="a second time"):
            query.awaitTermination(120)
    finally:
        query.stop()
    assert len(rows) == 1
