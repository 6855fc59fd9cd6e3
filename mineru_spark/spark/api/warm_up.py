"""Warms up a Spark that we started. Else its first queries load classes and start Python one after another."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.options import Options
from mineru_spark.spark import udfs
from mineru_spark.spark.api.session import COLD_SESSIONS
from mineru_spark.spark.cluster import is_local


@contextmanager
def warming_up(spark: SparkSession) -> Iterator[None]:
    """Start a Python worker and load the Parquet writer in the background, once in a session that we started."""
    if spark not in COLD_SESSIONS:
        yield
        return
    COLD_SESSIONS.remove(spark)
    thread = threading.Thread(target=_rehearse, args=[spark])
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _rehearse(spark: SparkSession) -> None:
    """Run a tiny job that splits a file and writes the result."""
    # Any fault here is met again by the run itself, which reports it.
    with suppress(Exception), tempfile.TemporaryDirectory() as folder:
        if is_local(spark):
            split = udfs.split(Options.of({}), F.lit(b"%PDF-"), F.lit(""), F.lit(0), F.lit(""), F.lit(""), True)
            spark.range(1, numPartitions=1).select(split.alias("split")).write.parquet(f"file:{Path(folder, 'rows')}")
