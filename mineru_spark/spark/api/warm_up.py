"""Warms up a command's local Spark. Otherwise its first queries load classes and start Python one after another."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.utils import is_remote

from mineru_spark.core.options import Options
from mineru_spark.spark import udfs
from mineru_spark.spark.cluster import is_local


@contextmanager
def warming_up(spark: SparkSession) -> Iterator[None]:
    """Start a Python worker and load the Parquet writer in the background. A cluster is left alone."""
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
        if is_local(spark) and not is_remote():
            split = udfs.split(Options.of({}), F.lit(b"%PDF-"), F.lit(""), F.lit(0), F.lit(""), F.lit(""), True)
            spark.range(1, numPartitions=1).select(split.alias("split")).write.parquet(f"file:{Path(folder, 'rows')}")
