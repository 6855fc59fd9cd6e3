"""The driver's memory in the middle of a run, for a listing and for one ten times as long. Each has a fresh process."""

import argparse
import gc
import logging
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

import mineru_spark as ms
from benchmarks.speed import workloads


def listing_of(folder: Path, files: int) -> Path:
    content = next(workloads.notes(folder.with_suffix(".one"), 1).iterdir()).read_bytes()
    for number in range(files):
        (below := folder / f"{number // 1000:04}").mkdir(parents=True, exist_ok=True)
        (below / f"{os.urandom(8).hex()}.pdf").write_bytes(content + f"%{number}\n".encode())
    return folder


def megabytes_in_a_run(folder: Path) -> tuple[float, float]:
    """Python's resident memory and the JVM's heap, after collection, once the first pages are committed."""
    spark, samples = ms.get_spark(), []
    java = spark._jvm.java.lang

    class Sampler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.msg.startswith("Committed"):
                gc.collect()
                java.System.gc()
                runtime = java.Runtime.getRuntime()
                samples.append((psutil.Process().memory_info().rss, runtime.totalMemory() - runtime.freeMemory()))

    logging.getLogger("mineru_spark").addHandler(Sampler())
    logging.getLogger("mineru_spark").setLevel(logging.INFO)
    ms.parse(ms.read_pdfs(spark, folder), folder.with_suffix(".out"), mode="text", max_pages=20, progress=False)
    spark.stop()
    python, heap = (max(each) / 2**20 for each in zip(*samples, strict=True))
    return python, heap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000, help="the smaller size")
    args = parser.parse_args()
    sizes, fresh = (args.files, 10 * args.files), multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as processes:
        few, many = processes.map(megabytes_in_a_run, [listing_of(Path(scratch, str(size)), size) for size in sizes])
    for name, small, large in zip(("Python", "JVM heap"), few, many, strict=True):
        print(f"{name}: {small:.0f} MB at {sizes[0]} files, {large:.0f} MB at {sizes[1]}: {large / small:.2f} times")


if __name__ == "__main__":
    main()
