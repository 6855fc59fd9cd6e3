"""Rows scanned, calls into the JVM and files written, at 4 rounds and at 40. They are counts, and need no quiet."""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from py4j.java_gateway import GatewayClient

import mineru_spark as ms
from benchmarks.speed import workloads
from mineru_spark.spark.job import pending


def rows_scanned(events: Path) -> int:
    """From files, from Spark's cache and from shuffles, by every task so far."""
    time.sleep(2)  # Spark writes its events in the background
    lines = (line for file in events.iterdir() if not file.name.startswith(".") for line in file.open())
    tasks = (json.loads(line)["Task Metrics"] for line in lines if '"SparkListenerTaskEnd"' in line[:40])
    return sum(
        each["Input Metrics"]["Records Read"] + each["Shuffle Read Metrics"]["Total Records Read"] for each in tasks
    )


def versions_in(output: Path) -> set[tuple[Path, int]]:
    """A file that is replaced keeps its name."""
    return {(file, file.stat().st_mtime_ns) for file in output.rglob("*.parquet")}


@contextmanager
def counting(events: Path, output: Path) -> Iterator[Counter[str]]:
    counts, send = Counter[str](), GatewayClient.send_command
    rows_before, files_before = rows_scanned(events), versions_in(output)

    def counted(*call: object, **keywords: object) -> object:
        counts["JVM calls"] += 1
        return send(*call, **keywords)

    with patch.object(GatewayClient, "send_command", counted):
        yield counts
    counts["rows scanned"] = rows_scanned(events) - rows_before
    counts["files written"] = len(versions_in(output) - files_before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10, help="in each round")
    parser.add_argument("--format", default="parquet")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, patch.object(pending, "ROUND_DOCUMENTS", args.documents):
        scratch = Path(folder)
        (events := scratch / "events").mkdir()
        log = {"enabled": "true", "dir": str(events), "compress": "false", "rolling.enabled": "false"}
        conf = {f"spark.eventLog.{name}": value for name, value in log.items()}
        conf["spark.hadoop.fs.viewfs.mounttable.lake.link./data"] = scratch.as_uri()
        spark = ms.get_spark(delta=args.format == "delta", conf=conf)
        for rounds in (4, 40):
            files, output = workloads.notes(scratch / f"in-{rounds}", rounds * args.documents), scratch / f"{rounds}"
            for name, change in (("new files", {}), ("stored pages", {"chunk_size": 500})):
                with counting(events, output) as counts:
                    ms.parse(ms.read_pdfs(spark, files), output, mode="text", format=args.format, **change)
                print(f"{rounds} rounds, {name}: {dict(counts)}", flush=True)
        for count in (100, 10_000):
            workloads.notes(scratch / f"remote-{count}", count)
            with counting(events, scratch / "none") as counts:
                ms.read_pdfs(spark, f"viewfs://lake/data/remote-{count}")
            print(f"Listing {count} files through Hadoop: {counts['JVM calls']} JVM calls")
        spark.stop()


if __name__ == "__main__":
    main()
