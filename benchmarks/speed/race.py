"""Runs contenders in turn, each in a fresh process, and compares them."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed import workloads
from benchmarks.speed.agreement import agreement
from benchmarks.speed.contenders.timing import DONE, WARM
from benchmarks.speed.watching import EngineLoad, ProcessTree, every
from mineru_spark.engine.chat import Reply
from mineru_spark.models.doctags import parse_doctags

ROOT = Path(__file__).parents[2]


@dataclass
class Contender:
    name: str
    module: str
    folder: Path
    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    python: str = sys.executable
    # Found by the contender and its engine ahead of what is installed.
    library: Path | None = None


@dataclass
class Lap:
    pages: int
    start_up_seconds: float
    seconds: float
    cpu_seconds: dict[str, float]
    peak_mb: dict[str, int]
    busy_share: float | None
    least_seconds: float | None
    texts: dict[str, str]
    facts: dict[str, Any]

    @property
    def cpu_per_page(self) -> float:
        return sum(self.cpu_seconds.values()) / self.pages

    def __str__(self) -> str:
        roles = ", ".join(f"{role} {each / self.pages:.3f}" for role, each in sorted(self.cpu_seconds.items()) if each)
        busy = "" if self.busy_share is None else f", engine busy {self.busy_share:.0%}"
        busy += f", {self.least_seconds / self.seconds:.2f} of its limit" if self.least_seconds else ""
        errors = f", errors {found}" if (found := self.facts.get("page_errors")) else ""
        return (
            f"{self.pages} pages in {self.seconds:.1f} s ({self.pages / self.seconds:.3g} a second), "
            f"start-up {self.start_up_seconds:.0f} s, CPU {self.cpu_per_page:.3f} s a page ({roles}){busy}{errors}"
        )


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("pdfs", type=Path, help="a folder of PDFs, whose pages make up the workload")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--conf", action="append", default=[], metavar="KEY=VALUE", help="such as spark.master=...")
    parser.add_argument("--scratch", type=Path, help="on a cluster: a folder that every executor sees")
    return parser


class Race:
    def __init__(self, args: argparse.Namespace, scratch: Path, warm_up_pages: int) -> None:
        self.scratch, self._repeats = scratch, args.repeats
        self._conf = dict(each.split("=", 1) for each in args.conf)
        self._warm_up = workloads.notes(scratch / "warm-up", warm_up_pages)
        self.laps: dict[str, list[Lap]] = {}

    def run(
        self, contenders: list[Contender], pairs: Sequence[tuple[str, str]] = (), metrics_url: str | None = None
    ) -> None:
        """Each pair is compared as soon as both have run their last lap, since a race can take hours."""
        for _ in range(self._repeats):
            for contender in contenders:
                with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
                    lap = self._lap(contender, Path(scratch), metrics_url)
                self.laps.setdefault(contender.name, []).append(lap)
                print(f"{contender.name}: {lap}", flush=True)
                for pair in pairs:
                    if contender.name in pair and all(len(self.laps.get(each, [])) == self._repeats for each in pair):
                        self._compare(*pair)

    def ratio(self, above: str, below: str, measure: Callable[[Lap], float]) -> str:
        return spread([measure(a) / measure(b) for a, b in zip(self.laps[above], self.laps[below], strict=True)])

    def _compare(self, ours: str, baseline: str) -> None:
        warm = self.ratio(baseline, ours, lambda lap: lap.seconds)
        cold = self.ratio(baseline, ours, lambda lap: lap.seconds + lap.start_up_seconds)
        cpu = self.ratio(ours, baseline, lambda lap: lap.cpu_per_page)
        jaccard, f1 = agreement(self.laps[ours][0].texts, self.laps[baseline][0].texts)
        print(
            f"{ours} / {baseline}: speed {warm} warm, {cold} with start-up; CPU {cpu}; "
            f"Jaccard {jaccard:.3f}, F1 {f1:.3f}",
            flush=True,
        )

    def _lap(self, contender: Contender, scratch: Path, metrics_url: str | None) -> Lap:
        settings, result, log = scratch / "settings.json", scratch / "result.json", scratch / "log"
        places = {"folder": contender.folder, "warm_up": self._warm_up, "scratch": scratch, "result": result}
        given = {**places, "conf": self._conf, "options": contender.options, **contender.settings}
        settings.write_text(json.dumps(given, default=str))
        path = os.pathsep.join(map(str, filter(None, [contender.library, ROOT, os.environ.get("PYTHONPATH")])))
        module = f"benchmarks.speed.contenders.{contender.module}"
        command = [os.path.abspath(contender.python), "-m", module, settings]
        started, load = time.monotonic(), EngineLoad(metrics_url)
        with (
            log.open("w") as errors,
            subprocess.Popen(
                command,
                env=os.environ | {"PYTHONPATH": path},
                cwd=scratch,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            ) as process,
        ):
            tree = ProcessTree(process.pid)
            warm = _time_of(WARM, process)
            tree.look()
            load.look()
            before = tree.cpu_seconds()
            with every(0.5, tree.look), every(0.05, load.look):
                done = _time_of(DONE, process)
            process.communicate()
        if process.returncode:
            sys.exit(f"{contender.name} failed:\n{log.read_text(errors='replace')[-4000:]}")
        texts, facts = json.loads(result.read_text()).values()
        if facts.get("doctags"):
            texts = {name: _text_of_doctags(text) for name, text in texts.items()}
        cpu = {role: seconds - before.get(role, 0) for role, seconds in tree.cpu_seconds().items()}
        pages = workloads.page_count(contender.folder)
        return Lap(
            pages, warm - started, done - warm, cpu, tree.peak_mb, load.busy_share(), load.least_seconds(), texts, facts
        )


@contextmanager
def racing(args: argparse.Namespace, warm_up_pages: int = 2) -> Iterator[Race]:
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        yield Race(args, Path(scratch).absolute(), warm_up_pages)


def spread(values: list[float]) -> str:
    return f"{median(values):.2f}" + (f" ({min(values):.2f} to {max(values):.2f})" if len(values) > 1 else "")


def _time_of(mark: str, process: subprocess.Popen[str]) -> float:
    next((line for line in process.stdout if line.strip() == mark), None)
    return time.monotonic()


def _text_of_doctags(text: str) -> str:
    return "\n".join(block.content or "" for block in parse_doctags(Reply(text)).blocks)
