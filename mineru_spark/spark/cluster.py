"""What a session's cluster offers, and how rows are placed on its tasks."""

import re
from contextlib import suppress

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

# Enough for a file of max_file_mb's default.
AMPLE_HEAP_MB = 26 << 10
_MB_PER_UNIT = {"k": 2**-10, "": 1, "m": 1, "g": 2**10, "t": 2**20}
_partition_keys = {1: [0]}


def task_slots(spark: SparkSession) -> int:
    """The default parallelism. Over Spark Connect it takes a query."""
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


def frame_of(spark: SparkSession, table: pa.Table) -> DataFrame:
    """Spark would start Python workers to read a list, but not an Arrow table."""
    active = SparkSession._activeSession
    try:
        return spark.createDataFrame(table)
    finally:
        # That call makes `spark` the process's active session, and in a stream `spark` is a short-lived copy.
        SparkSession._activeSession = active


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
    try:
        return spark.conf.get(name, None)
    except PySparkException:
        return None
