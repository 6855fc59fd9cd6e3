"""Prints the CPU seconds that a reader takes over some files, in a process of its own."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from benchmarks.common import sample
from benchmarks.parsing import parse_all
from benchmarks.rival import liteparse

# Enough to start the PDFium process and to make it import what it needs.
WARM_UP_FILES = 3


def read_with_ours(pdfs: list[Path], **options: str) -> None:
    for pdf, document in zip(pdfs, parse_all(pdfs, **options), strict=True):
        if not document.pages:
            raise RuntimeError(f"{pdf} was not read, so its time would mean nothing: {document.error}")


def read_with_liteparse(pdfs: list[Path]) -> None:
    reader = liteparse()
    for pdf in pdfs:
        reader.parse(pdf)


def cpu_seconds_so_far() -> float:
    """Of this process and all its children, those that have ended too."""
    this = psutil.Process()
    times = (process.cpu_times() for process in (this, *this.children(recursive=True)))
    return sum(each.user + each.system + each.children_user + each.children_system for each in times)


def warm_cpu_seconds(read: Callable[[list[Path]], None], pdfs: list[Path]) -> float:
    read(sample(pdfs, WARM_UP_FILES))
    before = cpu_seconds_so_far()
    read(pdfs)
    return cpu_seconds_so_far() - before


if __name__ == "__main__":
    ours, ocr = partial(read_with_ours, mode="text"), partial(read_with_ours, pipeline="ocr")
    reader = {"ours": ours, "ocr": ocr, "liteparse": read_with_liteparse}[sys.argv[1]]
    print(warm_cpu_seconds(reader, [Path(name) for name in sys.argv[2:]]))
