"""The Spark session of a command, a job or a notebook."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import psutil
from pyspark.sql import SparkSession

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.cluster import AMPLE_HEAP_MB

JAVA_ADVICE = "Spark needs Java 17 or later: sudo apt-get install openjdk-17-jre-headless"
_HERE = Path(__file__).parent
_JAVA_OPTIONS = (
    f"-Dlog4j2.configurationFile={(_HERE / 'quiet-log4j2.properties').as_uri()}",
    # The JVM only moves rows here. Its optimising compiler takes more of the workers' cores than it gives back.
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
)
# Verifying Spark's own jars is an eighth of a small command's time. Delta's jars and a notebook's are verified.
_SKIP_VERIFIER = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
_DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "2",
    "spark.jars.ivySettings": str(_HERE / "ivysettings.xml"),
}


def get_spark(*, delta: bool = False, remote: str | None = None, conf: Mapping[str, str] | None = None) -> SparkSession:
    """The session that is running, or that spark-submit or `remote` gives. With none of these, a local one."""
    return _session(delta, remote, conf, _JAVA_OPTIONS)


def _session(
    delta: bool, remote: str | None, conf: Mapping[str, str] | None, java_options: Sequence[str]
) -> SparkSession:
    if remote := remote or os.environ.get("SPARK_REMOTE"):
        return SparkSession.builder.remote(remote).getOrCreate()
    if active := SparkSession.getActiveSession():
        return active
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        return SparkSession.builder.config(map=dict(conf or {})).getOrCreate()
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise MineruSparkError(JAVA_ADVICE)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.master": "local[*]",
        "spark.app.name": "mineru-spark",
        "spark.driver.memory": f"{min(psutil.virtual_memory().total >> 21, AMPLE_HEAP_MB)}m",
        "spark.driver.extraJavaOptions": " ".join(java_options),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(os.cpu_count()),
        # One run generates more than the 100 classes that Spark keeps, so each piece would compile them all again.
        "spark.sql.codegen.cache.maxEntries": "2000",
        "spark.sql.parquet.columnarReaderBatchSize": "128",
    }
    builder = SparkSession.builder.config(map={**settings, **(_DELTA if delta else {}), **(conf or {})})
    if delta:
        if not find_spec("delta"):
            raise UsageError("Format 'delta' needs delta-spark. Install the extra 'delta'.")
        from delta import configure_spark_with_delta_pip

        builder = configure_spark_with_delta_pip(builder)
    return builder.getOrCreate()


@contextmanager
def command_session(*, delta: bool = False, remote: str | None = None) -> Iterator[SparkSession]:
    """A session for the length of one command. One that was already running is left running."""
    was_running = SparkSession.getActiveSession() is not None and not remote
    spark = _session(delta, remote, None, _JAVA_OPTIONS if delta else [*_JAVA_OPTIONS, _SKIP_VERIFIER])
    try:
        yield spark
    finally:
        if not was_running:
            spark.stop()
