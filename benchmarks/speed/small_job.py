"""The command's time for one small file, and for its rerun with nothing new: the working tree beside a commit."""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import psutil

from benchmarks.speed import workloads
from benchmarks.speed.race import spread
from benchmarks.trees import ROOT, export, run_module

# Of one core.
_IDLE_PERCENT = 30


def seconds_to_parse(tree: Path, folder: Path, output: Path, format: str) -> float:
    while sum(psutil.cpu_percent(1, percpu=True)) > _IDLE_PERCENT:  # the last command's JVM may still be ending
        pass
    started = time.monotonic()
    run_module(tree, "mineru_spark", "parse", str(folder), str(output), "--mode", "text", "--format", format)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="COMMIT", required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--format", default="parquet")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, seconds = Path(name), defaultdict(list)
        # Both trees run from compiled modules, as installed packages do.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        trees = {"ours": ROOT, args.baseline: export(args.baseline, scratch / "baseline")}
        folder = workloads.notes(scratch / "in", 1)
        for repeat in range(1 + args.repeats):
            for tree in trees:
                for job in ("one file", "rerun") if repeat else ("warm-up",):
                    output = scratch / f"{tree}-{repeat}"
                    seconds[job, tree].append(seconds_to_parse(trees[tree], folder, output, args.format))
    for job in ("one file", "rerun"):
        ours, theirs = (seconds[job, tree] for tree in trees)
        ratio = spread([one / other for one, other in zip(ours, theirs, strict=True)])
        print(f"{job}: {median(ours):.1f} s, and {median(theirs):.1f} s for {args.baseline}: {ratio}")


if __name__ == "__main__":
    main()
