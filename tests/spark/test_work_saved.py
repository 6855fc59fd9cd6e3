"""A run does not repeat work: not its queries when nothing is new, and not a scan of its source for each round."""

import shutil
import uuid

import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.job import pending, round_rows
from mineru_spark.spark.sources.origin import reader_of
from tests.support.pdfs import folder_of, text_pdf
from tests.support.server import Status

NOTES = {f"{number}.pdf": text_pdf([f"Note {number}."]) for number in range(4)}


def jobs_of(spark, action):
    """What the action returns, and how many Spark jobs it ran."""
    context, group = spark.sparkContext, uuid.uuid4().hex
    context.setLocalProperty("spark.jobGroup.id", group)
    try:
        result = action()
    finally:
        context.setLocalProperty("spark.jobGroup.id", None)
    context._jsc.sc().listenerBus().waitUntilEmpty()
    return result, len(context.statusTracker().getJobIdsForGroup(group))


def test_a_rerun_with_nothing_new_runs_no_query_and_reports_the_same(spark, tmp_path):
    folder, output = folder_of(tmp_path / "in", NOTES | {"bad.pdf": b"no PDF"}), tmp_path / "out"

    def parse():
        return ms.parse(ms.read_pdfs(spark, folder), output, mode="text").summary

    parse()
    quick, quick_jobs = jobs_of(spark, parse)
    (output / "_last_run.json").write_text("{")
    full, full_jobs = jobs_of(spark, parse)
    assert quick_jobs == 0 < full_jobs
    of_the_run = dict.fromkeys(["run_id", "started_at", "seconds"])
    assert vars(quick) | of_the_run == vars(full) | of_the_run
    stored = ms.open_output(spark, output).runs.where(F.col("run_id") == quick.run_id).first()
    assert (stored.documents_unchanged, stored.documents_by_error) == (5, {"not_pdf": 1})
    assert stored.started_at.timestamp() == pytest.approx(quick.started_at.timestamp())
    assert pq.read_table(output / "runs").num_rows == 3
    shutil.rmtree(output / "documents")
    assert parse().documents_written == 5


def test_a_passing_fault_is_tried_again_though_nothing_is_new(spark, tmp_path, server, model):
    pdfs, healthy = ms.read_pdfs(spark, folder_of(tmp_path / "in", {"a.pdf": text_pdf()})), server.answer
    server.answer = lambda request: Status(400) if request.image.size != (448, 56) else healthy(request)
    assert ms.parse(pdfs, tmp_path / "out", mode="vlm", **model).summary.pages_by_error == {"request_failed": 1}
    server.answer = healthy
    assert ms.parse(pdfs, tmp_path / "out", mode="vlm", **model).summary.pages_parsed == 1


def test_files_are_read_by_their_paths_only_where_that_is_what_the_content_is(spark, tmp_path):
    pdfs = ms.read_pdfs(spark, folder_of(tmp_path, NOTES))
    labels = spark.createDataFrame([("x", 1)], "path string, label int")
    others = spark.createDataFrame([], pdfs.schema).unionByName(pdfs.withColumn("content", F.lit(b"other")))
    same = [pdfs.where("length > 1").withColumn("lot", F.lit(1)), pdfs.join(labels, "path", "left"), pdfs.union(pdfs)]
    changed = [
        pdfs.unionByName(others),
        pdfs.withColumn("content", F.unbase64("content")),
        pdfs.withColumn("path", F.upper("path").alias("path", metadata=pdfs.schema["path"].metadata)),
        pdfs.drop("content").crossJoin(pdfs.select("content")),
    ]
    assert [bool(reader_of(each, "content")) for each in same + changed] == [True] * 3 + [False] * 4


@pytest.mark.parametrize("source, scans", [("derived", 1), pytest.param("table", 4, marks=pytest.mark.long)])
def test_a_source_is_not_scanned_for_each_round(spark, tmp_path, monkeypatch, source, scans):
    """A table is scanned for its ids, for the first round, and for each copy, of which this run makes two."""
    monkeypatch.setattr(pending, "ROUND_DOCUMENTS", 1)
    monkeypatch.setattr(round_rows, "DOCUMENTS_STAGED_AT_ONCE", 2)
    seen = spark.sparkContext.accumulator(0)
    if source == "derived":
        rows = ms.read_pdfs(spark, folder_of(tmp_path / "in", NOTES))
    else:
        rows = spark.createDataFrame(NOTES.items(), "path string, content binary")
    counted = F.udf(lambda path: seen.add(1) or path[-5:], "string").asNondeterministic()
    rows = rows.withColumn("name", counted("path")) if source == "table" else rows.where(counted("path") != "")
    documents = ms.parse(rows, tmp_path / "out", mode="text").documents.collect()
    assert {row.path[-5:]: row.markdown for row in documents} == {name: f"Note {name[0]}." for name in NOTES}
    assert seen.value == scans * len(NOTES)


def test_workers_that_share_their_imports_draw_different_numbers(spark):
    def draw(_):
        import os

        import numpy as np

        reading, writing = os.pipe()
        for _ in range(2):
            if not os.fork():
                os.write(writing, np.random.bytes(8))
                os._exit(0)
            os.wait()
        return os.read(reading, 8) != os.read(reading, 8)

    assert spark.conf.get("spark.python.daemon.module").endswith(".daemon")
    assert spark.sparkContext.parallelize([0], 1).map(draw).collect() == [True]
