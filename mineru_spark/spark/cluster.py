"""What a session's cluster offers, and how rows are placed on its tasks."""

import json
import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

_log = logging.getLogger(__name__)
# Enough for a file of max_file_mb's default.
AMPLE_HEAP_MB = 26 << 10
_MB_PER_UNIT = {"k": 2**-10, "": 1, "m": 1, "g": 2**10, "t": 2**20}
_partition_keys = {1: [0]}


def task_slots(spark: SparkSession) -> int:
    """How many tasks can run at once: Spark's default parallelism. Over Spark Connect this takes a query."""
    with suppress(PySparkException):
        return spark.sparkContext.defaultParallelism
    partitions = spark.range(100_000).select(F.spark_partition_id().alias("partition"))
    return partitions.agg(F.max("partition")).collect()[0][0] + 1


def partition_keys(spark: SparkSession, partitions: int) -> list[int]:
    """For each partition a number that hashes to it, so that a hash shuffle puts rows exactly where we want."""
    if partitions not in _partition_keys:
        candidates = spark.range(partitions * 40, numPartitions=1).coalesce(1)
        by_partition = candidates.groupBy(F.pmod(F.hash("id"), F.lit(partitions))).agg(F.min("id"))
        _partition_keys[partitions] = [row[1] for row in by_partition.collect()]
    return _partition_keys[partitions]


def frame_of(spark: SparkSession, rows: list[dict[str, Any]], schema: T.StructType) -> DataFrame:
    """A DataFrame of these rows. They travel as one JSON text, since `createDataFrame` would start Python workers."""
    listed = F.from_json(F.lit(json.dumps(rows)), T.ArrayType(schema))
    return spark.range(1, numPartitions=1).select(F.inline(listed))


def text_column(spark: SparkSession, name: str, values: Iterable[str]) -> DataFrame:
    """A DataFrame with one text column, which holds these values."""
    return frame_of(spark, [{name: each} for each in values], T.StructType().add(name, T.StringType()))


def try_to_cache(rows: DataFrame) -> bool:
    """Persist the rows on the executors' disks, and say whether that worked. Databricks' serverless compute refuses."""
    try:
        rows.persist(StorageLevel.DISK_ONLY)
    except Exception as error:  # its class is the platform's own
        _log.info("Spark does not cache here: %s", str(error).partition("\n")[0])
        return False
    return True


def is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__


def is_local(spark: SparkSession) -> bool:
    return bool(re.fullmatch(r"local(\[.*])?", setting(spark, "spark.master") or ""))


def task_heap_mb(spark: SparkSession) -> int:
    """The heap of a JVM that runs tasks. A service that hides its settings is taken to have enough."""
    memory = setting(spark, "spark.driver.memory" if is_local(spark) else "spark.executor.memory")
    size = re.fullmatch(r"(\d+)([kmgt]?)b?", (memory or "1g").strip().lower())
    return int(int(size[1]) * _MB_PER_UNIT[size[2]]) if size and setting(spark, "spark.master") else AMPLE_HEAP_MB


def setting(spark: SparkSession, name: str) -> str | None:
    """A setting of the session; None if it is not set, or the platform hides it."""
    try:
        return spark.conf.get(name, None)
    except PySparkException:
        return None
