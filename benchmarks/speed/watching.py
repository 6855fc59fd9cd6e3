"""What is observed from outside while a contender runs: its processes, and the engine's load."""

import re
import threading
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from statistics import fmean

import psutil

_RUNNING = re.compile(r"^vllm:num_requests_running(?:\{.*\})? (\S+)$", re.MULTILINE)
_LEAST = re.compile(r"^simulator:least_seconds (\S+)$", re.MULTILINE)
_ROLES = {"org.apache.spark": "JVM", ".daemon": "worker", ".child": "PDFium", "contenders": "driver"}


@contextmanager
def every(seconds: float, look: Callable[[], None]) -> Iterator[None]:
    stop = threading.Event()

    def keep_looking() -> None:
        while not stop.wait(seconds):
            look()

    thread = threading.Thread(target=keep_looking)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        look()


class ProcessTree:
    """Sampled, because nobody collects the times of a Spark worker that ends."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._cpu_seconds: dict[psutil.Process, tuple[str, float]] = {}
        self.peak_mb: dict[str, int] = {}

    def look(self) -> None:
        for process in {self._root, *self._root.children(recursive=True), *self._cpu_seconds}:
            with suppress(psutil.Error):
                command = " ".join(process.cmdline())
                role = next((role for word, role in _ROLES.items() if word in command), "other")
                self._cpu_seconds[process] = role, sum(process.cpu_times()[:2])
                self.peak_mb[role] = max(self.peak_mb.get(role, 0), process.memory_info().rss >> 20)

    def cpu_seconds(self) -> dict[str, float]:
        seen = self._cpu_seconds.values()
        return {role: sum(seconds for each, seconds in seen if each == role) for role, _ in seen}


class EngineLoad:
    def __init__(self, url: str | None) -> None:
        self._url = url
        self._shares: list[float] = []
        self._least: list[float] = []

    def look(self) -> None:
        if self._url:
            with urllib.request.urlopen(f"{self._url}/metrics") as response:
                metrics = response.read().decode()
            self._shares.append(fmean([float(each) > 0 for each in _RUNNING.findall(metrics)] or [0]))
            self._least += map(float, _LEAST.findall(metrics))

    def busy_share(self) -> float | None:
        """Of the devices' time between the first request and the last, the share with a request running."""
        busy = [at for at, share in enumerate(self._shares) if share]
        return fmean(self._shares[busy[0] : busy[-1] + 1]) if busy else None

    def least_seconds(self) -> float | None:
        """What a simulator would have needed for the same requests, with every batch full."""
        return self._least[-1] - self._least[0] if self._least else None
