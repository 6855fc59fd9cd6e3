"""What new files cost in an output that already holds many documents, beside their cost in an empty one."""

import argparse
import tempfile
import time
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import mineru_spark as ms
from benchmarks.speed import workloads
from mineru_spark.spark.storage.declared import DOCUMENT_TABLES

DOCUMENTS_PER_FILE = 50_000


def seed(run: ms.Run, documents: int) -> None:
    """Copies of the run's one document, each with an id, a hash and a text of its own."""
    numbers = run.spark.range(documents, numPartitions=max(1, documents // DOCUMENTS_PER_FILE))
    unique = F.sha2(F.col("id").cast("string"), 256)
    own = dict.fromkeys(["doc_id", "path", "content_sha256", "input_key", "markdown", "content", "text"], unique)
    with run.writing():
        for table in (*map(run.table, DOCUMENT_TABLES), run.page_results):
            copies = numbers.crossJoin(F.broadcast(table.read()))
            table.append(copies.withColumns({name: own[name] for name in own if name in copies.columns}).drop("id"))


def seconds_to_parse(spark: SparkSession, folder: Path, output: Path, format: str) -> float:
    started = time.monotonic()
    ms.parse(ms.read_pdfs(spark, folder), output, mode="text", format=format, progress=False)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, default=1_000_000)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--formats", nargs="+", default=["parquet", "delta"])
    args = parser.parse_args()
    spark = ms.get_spark(delta="delta" in args.formats)
    with tempfile.TemporaryDirectory() as scratch:
        one, new = workloads.notes(Path(scratch, "one"), 1), workloads.notes(Path(scratch, "new"), args.files)
        for format in args.formats:
            large = Path(scratch, f"{format}-large")
            # This also warms Spark up for both timings.
            seed(ms.parse(ms.read_pdfs(spark, one), large, mode="text", format=format, progress=False), args.stored)
            empty, full = (seconds_to_parse(spark, new, each, format) for each in (Path(scratch, format), large))
            print(f"{format}: {empty:.1f} s when empty, {full:.1f} s with {args.stored}: {full / empty:.2f} times")
    spark.stop()


if __name__ == "__main__":
    main()
