"""Files that a Spark Connect client cannot reach. Each call is a task, on an executor that can."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pyarrow import ArrowException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.listing import packed, unpacked


def in_a_task(spark: SparkSession, work: Callable[[], Any], returns: str = "boolean") -> Any:
    """What `work` gives on an executor. A fault of the store is raised here, in one line."""

    def attempt(_: int) -> tuple[Any, str | None]:
        try:
            return work(), None
        except (OSError, ArrowException, MineruSparkError) as error:
            return None, str(error)

    call = F.udf(attempt, f"struct<value: {returns}, fault: string>", useArrow=False)
    value, fault = spark.range(1, numPartitions=1).select(call("id")).collect()[0][0]
    if fault:
        raise MineruSparkError(f"On an executor: {fault}")
    return value


class TaskFiles(Files):
    """Runs each call of the file system `there` as a Spark task."""

    def __init__(self, spark: SparkSession, there: Files) -> None:
        self._spark, self.there = spark, there

    def _call(self, work: Callable[[Files], Any], returns: str = "boolean") -> Any:
        there = self.there  # the session must stay out of the task
        return in_a_task(self._spark, lambda: work(there), returns)

    def exists(self, path: str) -> bool:
        return self._call(lambda files: files.exists(path))

    def walk(self, path: str) -> Iterator[Listed]:
        return unpacked(self._call(lambda files: list(packed(files.walk(path))), "array<binary>"))

    def read(self, path: str) -> bytes:
        return bytes(self._call(lambda files: files.read(path), "binary"))

    def write(self, path: str, data: bytes) -> None:
        self._call(lambda files: files.write(path, data))

    def move(self, source: str, target: str) -> None:
        self._call(lambda files: files.move(source, target))

    def delete(self, path: str) -> None:
        self._call(lambda files: files.delete(path))

    def swap(self, moves: Sequence[tuple[str, str]], outdated: Sequence[str]) -> None:
        self._call(lambda files: files.swap(moves, outdated))
