"""What this Spark has, and the tests that a classic session and Spark Connect must both pass."""

import socket
from importlib.util import find_spec

import pyarrow.fs
import pyspark
import pytest
from pyiceberg.table import StaticTable
from pyspark.sql import functions as F

import mineru_spark as ms
from mineru_spark.spark.sources.origin import reader_of
from tests.support.containers import mail
from tests.support.invoices import invoice_pdf, invoice_values
from tests.support.pdfs import EXAMPLES, folder_of, marked_markdown, marked_pdf
from tests.support.running import assert_ledger_balances

KEY, SECRET = "tester", "only-for-this-test"
IS_SPARK_3 = pyspark.__version__.startswith("3.")
HAS_ICEBERG = pyspark.__version__[:3] in ("3.5", "4.0", "4.1")
NEEDS_DELTA = pytest.mark.skipif(not find_spec("delta"), reason="delta-spark has no release for this Spark.")
ODD_NAMES = ["_a.pdf", "2026-01-01T10:00:00.pdf"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def put(bucket, folder, files):
    for name, content in files.items():
        with bucket.open_output_stream(f"{folder}/{name}") as stream:
            stream.write(content)


def keys(bucket, folder):
    return [each.path for each in bucket.get_file_info(pyarrow.fs.FileSelector(folder, recursive=True)) if each.is_file]


def markdown_of(output):
    return {row.doc_id.rpartition("/")[2]: row.markdown for row in output.documents.collect()}


@pytest.mark.parametrize("format", ["parquet", pytest.param("delta", marks=NEEDS_DELTA)])
def test_a_job_on_s3(spark, bucket, server, model, format):
    report = (EXAMPLES / "pump-report.pdf").read_bytes()
    put(bucket, f"{format}/in", {ODD_NAMES[0]: marked_pdf(1, 2), ODD_NAMES[1]: marked_pdf(2, 1), "a b.pdf": report})
    root, options = f"s3a://lake/{format}", {"format": format, "images": True, **model}
    ms.parse(ms.read_pdfs(spark, f"{root}/in"), f"{root}/out", **options)
    put(bucket, f"{format}/in", {ODD_NAMES[0]: marked_pdf(3, 1)})
    run = ms.parse(ms.read_pdfs(spark, f"{root}/in"), f"{root}/out", **options)

    assert_ledger_balances(run, 3)
    assert [markdown_of(run)[name] for name in ODD_NAMES] == [marked_markdown(3, 1), marked_markdown(2, 1)]
    assert (run.summary.documents_written, len(server.requests)) == (1, 5)
    assert len(keys(bucket, f"{format}/out/images")) == 2
    assert not [key for key in keys(bucket, f"{format}/out") if "/_lock" in key or "/_staging" in key]
    if format == "parquet":
        ms.export(run, f"{root}/folders")
        assert sorted(key[-3:] for key in keys(bucket, f"{format}/folders")) == [".md"] * 3 + ["jpg"] * 2 + ["son"] * 3


def test_a_derived_listing_needs_no_second_scan(spark, bucket):
    put(bucket, "derived", {"a.pdf": b"a"})
    pdfs = ms.read_pdfs(spark, "s3a://lake/derived").where("length > 0")
    assert reader_of(pdfs, "content")
    assert not reader_of(pdfs.union(pdfs.withColumn("content", pdfs.path.cast("binary"))), "content")


def test_a_stream_on_s3(spark, bucket, server, model):
    for files in ({"a.pdf": marked_pdf(1, 2)}, {"copy.pdf": marked_pdf(1, 2), ODD_NAMES[1]: marked_pdf(2, 1)}):
        put(bucket, "stream/in", files)
        stream = ms.read_pdfs(spark, "s3a://lake/stream/in", streaming=True)
        ms.parse_stream(stream, "s3a://lake/stream/out", **model).awaitTermination()
    output = ms.open_output(spark, "s3a://lake/stream/out")
    assert markdown_of(output)[ODD_NAMES[1]] == marked_markdown(2, 1)
    assert (sorted(row.documents for row in output.runs.collect()), len(server.requests)) == ([1, 2], 3)
    assert keys(bucket, "stream/out/_checkpoint/mineru_spark_ticks/commits")


@pytest.mark.skipif(not HAS_ICEBERG, reason="Iceberg has no runtime for this Spark.")
def test_iceberg_tables(spark, warehouse, server, model, tmp_path):
    folder = folder_of(tmp_path / "in", {f"{name}.pdf": marked_pdf(at, 2) for at, name in enumerate("abc", 1)})
    pdfs, options = ms.read_pdfs(spark, folder), {"format": "iceberg", **model}
    for output, message in ((tmp_path, "live in a catalog"), ("icy.reports", "in no Iceberg catalog")):
        with pytest.raises(ms.UsageError, match=message):
            ms.parse(pdfs, output, **options)
    with pytest.raises(ms.UsageError, match="has no type"):
        ms.parse(pdfs.withColumn("rank", F.lit(1).cast("tinyint")), "ice.reports", **options)

    ms.parse(pdfs, "ice.reports", **options)
    folder_of(folder, {"a.pdf": marked_pdf(4, 1)}).joinpath("c.pdf").unlink()
    tagged = ms.read_pdfs(spark, folder).withColumn("its source", F.struct(F.lit("feed").alias("a b")))
    ms.parse(tagged, "ice.reports", delete_missing=True, **options)
    ms.maintain(spark, "ice.reports")

    output = ms.open_output(spark, "ice.reports")
    assert_ledger_balances(output, 2)
    assert (len(server.requests), spark.table("ice.reports.runs.files").count()) == (7, 1)
    documents, blocks = (
        StaticTable.from_metadata(str(warehouse / "reports" / name)).scan().to_arrow()
        for name in ("documents", "blocks")
    )
    assert sorted(documents["markdown"].to_pylist()) == [marked_markdown(2, 2), marked_markdown(4, 1)]
    assert (documents["its source"].to_pylist(), len(blocks)) == ([{"a b": "feed"}] * 2, 3)


@pytest.mark.skipif(HAS_ICEBERG, reason="Iceberg has a runtime for this Spark.")
def test_a_spark_without_an_iceberg_runtime_says_so(spark):
    with pytest.raises(ms.UsageError, match=r"has no runtime for Spark 4\.\d\.\d, only for 3\.5"):
        ms.parse(ms.read_pdfs(spark, EXAMPLES), "ice.reports", format="iceberg")


@pytest.mark.slow
@pytest.mark.parametrize("format", ["iceberg" if HAS_ICEBERG else "parquet", pytest.param("delta", marks=NEEDS_DELTA)])
def test_records_from_a_mails_attachments(spark, bucket, tmp_path, format):
    inbox = folder_of(tmp_path / "in", {"a.eml": mail(files={"1.pdf": invoice_pdf(1)}), "2.pdf": invoice_pdf(2)})
    output = "ice.records" if format == "iceberg" else f"s3a://lake/records-{format}"
    run = ms.parse(ms.read_pdfs(spark, inbox, file_types="all"), output, mode="text", format=format)
    examples = [{"file": "2.pdf", "total": invoice_values(2)["total"]}]
    ms.extract(run, "total DOUBLE", name="bills")
    ms.extract(run, "invoice", name="bills", examples=examples, where="metadata IS NULL")
    ms.correct(run, "bills", [{"file": "2.pdf", "field": "lines[0].description", "value": "Tar"}])
    corrected, attached = run.records("bills").orderBy("doc_id").collect()
    assert (attached.total, len(attached.lines)) == (invoice_values(1)["total"], 3)
    assert (corrected.lines[0].description, len(corrected.lines)) == ("Tar", 3)

    (inbox / "2.pdf").unlink()
    ms.forget(spark, output, corrected.doc_id)
    assert [row.doc_id for row in run.citations("bills").select("doc_id").distinct().collect()] == [attached.doc_id]
    assert not run.extraction("bills").corrections()
    ms.register(spark, mode="text")
    spark.createDataFrame([(invoice_pdf(1),)], "content binary").createOrReplaceTempView("bill")
    assert attached.invoice_number in spark.sql("SELECT mineru_extract(content, 'invoice') FROM bill").first()[0]
