"""The driver's memory in the middle of a run, for a listing and for one ten times as long. Each has a fresh process."""

import argparse
import gc
import logging
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import psutil

import mineru_spark as ms
from benchmarks.speed import bucket, workloads


def listing_of(folder: Path, files: int) -> Path:
    content = next(workloads.notes(folder.with_suffix(".one"), 1).iterdir()).read_bytes()
    for number in range(files):
        (below := folder / f"{number // 1000:04}").mkdir(parents=True, exist_ok=True)
        (below / f"{os.urandom(8).hex()}.pdf").write_bytes(content + f"%{number}\n".encode())
    return folder


def megabytes_in_a_run(files: int, on_s3: bool) -> tuple[float, float]:
    """The most of Python's resident memory and of the JVM's heap, after collection.

    They are measured once the first pages are committed, and on S3 also just before the listing's end.
    """
    samples = []

    def measure() -> None:
        gc.collect()
        spark._jvm.java.lang.System.gc()
        runtime = spark._jvm.java.lang.Runtime.getRuntime()
        samples.append((psutil.Process().memory_info().rss, runtime.totalMemory() - runtime.freeMemory()))

    class Sampler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.msg.startswith("Committed"):
                measure()

    logging.getLogger("mineru_spark").addHandler(Sampler())
    logging.getLogger("mineru_spark").setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch:
        note = next(workloads.notes(Path(scratch, "note"), 1).iterdir()).read_bytes()
        with bucket.serving(note, files, measure) if on_s3 else nullcontext({}) as conf:
            spark = ms.get_spark(conf=conf)
            pdfs = ms.read_pdfs(spark, bucket.ROOT if on_s3 else listing_of(Path(scratch, "in"), files))
            ms.parse(pdfs, Path(scratch, "out"), mode="text", max_pages=20, progress=False)
            spark.stop()
    python, heap = (max(each) / 2**20 for each in zip(*samples, strict=True))
    return python, heap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000, help="the smaller size")
    parser.add_argument("--s3", action="store_true", help="list a simulated bucket, with Hadoop's real S3 client")
    args = parser.parse_args()
    sizes, fresh = (args.files, 10 * args.files), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as processes:
        few, many = processes.map(megabytes_in_a_run, sizes, [args.s3] * 2)
    for name, small, large in zip(("Python", "JVM heap"), few, many, strict=True):
        print(f"{name}: {small:.0f} MB at {sizes[0]} files, {large:.0f} MB at {sizes[1]}: {large / small:.2f} times")


if __name__ == "__main__":
    main()
