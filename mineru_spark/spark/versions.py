"""All that differs between the versions of Spark, from 3.5 on."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyspark
from pyspark.errors import ParseException, UnsupportedOperationException
from pyspark.resource import ResourceProfile
from pyspark.sql import DataFrame, SparkSession

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.cluster import is_connect

_ICEBERG = "1.12.0"
# The Sparks that it has a runtime for, each with its Scala.
_ICEBERG_RUNTIMES: dict[tuple[int, ...], str] = {(3, 5): "3.5_2.12", (4, 0): "4.0_2.13", (4, 1): "4.1_2.13"}


def _numbers(version: str) -> tuple[int, ...]:
    """The major and minor number of a version."""
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def least_java() -> int:
    """The oldest Java that the installed Spark runs on."""
    return 8 if _numbers(pyspark.__version__) < (4, 0) else 17


def has_sql_functions(spark: SparkSession) -> bool:
    """Whether CREATE FUNCTION ... RETURN works. It does not on Spark 3.5, nor with Iceberg's extensions."""
    try:
        spark.sql("CREATE OR REPLACE TEMPORARY FUNCTION _mineru_probe(value INT DEFAULT NULL) RETURN value")
    except (ParseException, UnsupportedOperationException):
        return False
    spark.sql("DROP TEMPORARY FUNCTION _mineru_probe")
    return True


def with_profile(rows: DataFrame, profile: Callable[[], ResourceProfile]) -> DataFrame:
    """The same rows, in a stage with these resources. No other DataFrame method takes a profile."""
    if _numbers(rows.sparkSession.version) < (4, 0):
        raise UsageError(
            "gpus_per_task needs Spark 4, since 3.5 cannot give a DataFrame's stage GPUs of its own. "
            "Set spark.task.resource.gpu.amount instead."
        )
    return rows.mapInArrow(lambda batches: batches, rows.schema, profile=profile())


def inheriting(spark: SparkSession, work: Callable[[], Any]) -> Callable[[], Any]:
    """`work` for another thread, with this one's job group, scheduler pool and tags."""
    if _numbers(pyspark.__version__) < (4, 0):  # it takes no session
        return work if is_connect(spark) else pyspark.inheritable_thread_target(work)
    inherit = pyspark.inheritable_thread_target(spark)
    return inherit(work) if callable(inherit) else work


def iceberg_package(spark_version: str = pyspark.__version__) -> str:
    """The Maven coordinates of Iceberg for this Spark. Raises UsageError if it has none."""
    if not (runtime := _ICEBERG_RUNTIMES.get(_numbers(spark_version))):
        sparks = ", ".join(".".join(map(str, each)) for each in _ICEBERG_RUNTIMES)
        raise UsageError(f"Iceberg {_ICEBERG} has no runtime for Spark {spark_version}, only for {sparks}.")
    return f"org.apache.iceberg:iceberg-spark-runtime-{runtime}:{_ICEBERG}"


def iceberg_extensions() -> str:
    """Iceberg's SQL extensions, which Spark 3.5 needs for CALL; empty on Spark 4, where they break CREATE FUNCTION."""
    is_needed = _numbers(pyspark.__version__) < (4, 0)
    return "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions" if is_needed else ""


def s3_package(spark_home: Path) -> str:
    """The Maven coordinates of the S3 connector, which must be of the same Hadoop as Spark's own jars."""
    if not (client := next(spark_home.glob("jars/hadoop-client-api-*.jar"), None)):
        raise UsageError(f"{spark_home} has no Hadoop. Put hadoop-aws of your Hadoop's version in spark.jars.packages.")
    return f"org.apache.hadoop:hadoop-aws:{client.stem.removeprefix('hadoop-client-api-')}"
