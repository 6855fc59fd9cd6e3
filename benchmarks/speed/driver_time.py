"""How long the driver needs for a round when the tasks read and parse nothing, in each format.

The three UDFs are replaced by constants, which are the results for one real page. So every table gets its rows, and the
time includes the tasks that move and write them. The driver's own time is that in which no task runs.
"""

import argparse
import json
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pyspark.sql import Column
from pyspark.sql import functions as F

import mineru_spark as ms
from benchmarks.speed import workloads
from benchmarks.speed.driver_memory import listing_of
from mineru_spark.core.options import Options
from mineru_spark.core.records import Page
from mineru_spark.spark import udfs
from mineru_spark.spark.job import pending, update
from mineru_spark.spark.schemas import adapter, spark_type
from mineru_spark.spark.storage.long_lists import ROWS_PER_SLICE, SlicedDocument, sliced
from mineru_spark.worker.inner_files import SplitDocument, split_documents

# On 64 GPUs a piece of 45 seconds has 3,200 pages, so a round of 20,000 has six or seven.
PIECES_PER_ROUND = 7


def constant(hint: Any, value: Any) -> Column:
    return F.from_json(F.lit(adapter(hint).dump_json(value).decode()), spark_type(hint))


def idle_udfs(file: Path) -> dict[str, Any]:
    """Stand-ins for the UDFs, which give this file's results for every row."""
    (whole,) = split_documents(file.read_bytes(), None, Options.of({"mode": "text"}), "", file.name)
    whole.windows = [replace(whole.windows[0], pdf=b"")]
    document = ms.parse_file(file, mode="text")

    def split(_options: Options, _content: Column, _password: Column, _size: Column, name: Column, *_: Any) -> Column:
        return F.array(constant(SplitDocument, whole).withField("source.content_sha256", F.sha2(name, 256)))

    return {
        "split": split,
        "parse_window": lambda *_: constant(list[Page], [Page(0, blocks=document.blocks)]),
        "assemble_document": lambda *_, **__: constant(SlicedDocument, sliced(document, ROWS_PER_SLICE)),
    }


def seconds_with_a_task(events: Path, start: float, end: float) -> float:
    time.sleep(2)  # Spark writes its events in the background
    lines = (line for file in events.iterdir() if not file.name.startswith(".") for line in file.open())
    tasks = (json.loads(line)["Task Info"] for line in lines if '"SparkListenerTaskEnd"' in line[:40])
    busy = 0.0
    for launch, finish in sorted((each["Launch Time"] / 1000, each["Finish Time"] / 1000) for each in tasks):
        busy += max(0, min(finish, end) - max(launch, start))
        start = max(start, finish)
    return busy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=20_000, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as patches:
        scratch = Path(name)
        (events := scratch / "events").mkdir()
        log = {"enabled": "true", "dir": str(events), "compress": "false", "rolling.enabled": "false"}
        spark = ms.get_spark(delta=True, conf={f"spark.eventLog.{key}": value for key, value in log.items()})
        few, many = workloads.notes(scratch / "few", 1), listing_of(scratch / "many", args.rounds * args.documents)
        patches.enter_context(patch.multiple(udfs, **idle_udfs(next(few.iterdir()))))
        patches.enter_context(patch.object(pending, "ROUND_DOCUMENTS", args.documents))
        patches.enter_context(patch.object(update, "MAX_OPEN_ROUNDS", 1))
        options = {"mode": "text", "commit_pages": -(-args.documents // PIECES_PER_ROUND), "progress": False}
        for format in ("parquet", "delta"):
            ms.parse(ms.read_pdfs(spark, few), scratch / format, format=format, **options)
            pdfs, start = ms.read_pdfs(spark, many), time.time()
            written = ms.parse(pdfs, scratch / format, format=format, **options).summary.documents_written
            whole = time.time() - start
            alone = whole - seconds_with_a_task(events, start, start + whole)
            rounds = written / args.documents
            print(f"{format}: a round takes {whole / rounds:.1f} s, and {alone / rounds:.1f} s with no task running")
        spark.stop()


if __name__ == "__main__":
    main()
