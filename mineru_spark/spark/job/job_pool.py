"""Runs several Spark jobs at a time, so that the engines have work while one of them starts, ends or writes tables."""

import math
import uuid
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, Self

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from mineru_spark.spark.versions import inheriting


class StaggeredDeadlines:
    """Gives jobs that share the engines deadlines that fall one after another.

    If they ended together, the engines would idle.
    """

    def __init__(self, longest_seconds: float) -> None:
        self._longest, self._last_deadline = longest_seconds, -math.inf

    def seconds_for_next(self, share_of_slots: float, now: float) -> float:
        """The seconds from now to the next piece's deadline."""
        seconds = min(max(self._last_deadline - now, 0) + share_of_slots * self._longest, self._longest)
        self._last_deadline = now + seconds
        return seconds


class JobPool:
    """A pool of threads that each run one Spark job.

    Callbacks run on the caller's thread, so its state needs no lock.
    """

    def __init__(self, spark: SparkSession, count: int) -> None:
        self._spark, self._count = spark, count
        self._threads = ThreadPoolExecutor(count, thread_name_prefix="mineru-spark")
        self._running: dict[Future[Any], Callable[[Any], None]] = {}
        self._tag = f"mineru-spark-{uuid.uuid4().hex}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """After a fault, the other steps may finish and keep what they paid for. After an interrupt they are ended."""
        while kind and not issubclass(kind, Exception) and not all(each.done() for each in self._running):
            with suppress(Exception):  # Spark may have had the interrupt too
                self._cancel()
            wait(self._running, timeout=1)
        self._threads.shutdown()

    @property
    def free(self) -> int:
        """How many more jobs may be started now."""
        return self._count - len(self._running)

    @property
    def is_idle(self) -> bool:
        return not self._running

    def start(self, step: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """Run `step` on a thread. A later `finish_some` calls `then` with its result."""

        def tagged() -> Any:
            self._add_tag()
            return step()

        # So that the caller's job group and scheduler pool hold for the step, and cancelling the group ends it.
        self._running[self._threads.submit(inheriting(self._spark, tagged))] = then

    def finish_some(self) -> None:
        """Wait until at least one job has ended, and call back for each that has."""
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            self._running.pop(future)(future.result())

    def _add_tag(self) -> None:
        try:
            self._spark.sparkContext.addJobTag(self._tag)
        except PySparkException:  # Spark Connect has no context
            self._spark.addTag(self._tag)

    def _cancel(self) -> None:
        try:
            self._spark.sparkContext.cancelJobsWithTag(self._tag)
        except PySparkException:
            self._spark.interruptTag(self._tag)
