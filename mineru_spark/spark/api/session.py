"""The Spark session of a command, a job or a notebook."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
from pyspark.errors import AnalysisException, IllegalArgumentException, PySparkRuntimeError
from pyspark.sql import SparkSession

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.cluster import AMPLE_HEAP_MB
from mineru_spark.spark.storage.delta import DeltaTable
from mineru_spark.spark.storage.formats import DEFAULT_IN_FOLDER, format_to_start_with
from mineru_spark.spark.storage.table import Table

JAVA_ADVICE = "Spark needs Java 17 or later: sudo apt-get install openjdk-17-jre-headless"
_PACKAGES = "spark.jars.packages"
_HERE = Path(__file__).parent
_JAVA_OPTIONS = (
    f"-Dlog4j2.configurationFile={(_HERE / 'quiet-log4j2.properties').as_uri()}",
    # The JVM only moves rows here. Its optimising compiler takes more of the workers' cores than it gives back.
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
)
# Verifying Spark's own jars is an eighth of a small command's time. Fetched jars and a notebook's are verified.
_SKIP_VERIFIER = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"


def get_spark(*, delta: bool = False, remote: str | None = None, conf: Mapping[str, str] | None = None) -> SparkSession:
    """Find a Spark session, or start a local one.

    Args:
        delta: Give a local session the jars and settings of Delta.
        remote: A Spark Connect URL. Default: SPARK_REMOTE.
        conf: Settings for a session that is started here.

    Returns:
        The session that `remote` gives, or that is running, or that spark-submit gives, or else a local one.

    Raises:
        MineruSparkError: Java is missing.
        UsageError: delta-spark is wanted and missing.
    """
    return _session(DeltaTable if delta else DEFAULT_IN_FOLDER, remote, conf, _JAVA_OPTIONS)


def _session(
    tables: type[Table], remote: str | None, conf: Mapping[str, str] | None, java_options: Sequence[str]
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
    builder = tables.session_builder(SparkSession.builder.config(map={**settings}))
    given = dict(conf or {})
    # Asking for S3's jars must not drop Delta's. A package that the caller names keeps the caller's version.
    if _PACKAGES in given and (ours := builder._options.get(_PACKAGES)):
        missing = [each for each in ours.split(",") if each.rpartition(":")[0] not in given[_PACKAGES]]
        given[_PACKAGES] = ",".join([*missing, given[_PACKAGES]])
    return builder.config(map={**given}).getOrCreate()


@contextmanager
def command_session(
    *,
    format: str | None = None,
    output: str | None = None,
    remote: str | None = None,
    conf: Mapping[str, str] | None = None,
) -> Iterator[SparkSession]:
    """A session for the length of one command. One that was already running is left running."""
    was_running = SparkSession.getActiveSession() is not None and not remote
    tables = format_to_start_with(format, output)
    try:
        spark = _session(tables, remote, conf, _JAVA_OPTIONS if tables.PACKAGE else [*_JAVA_OPTIONS, _SKIP_VERIFIER])
    except (IllegalArgumentException, PySparkRuntimeError) as error:
        if not conf:
            raise
        raise UsageError(f"Spark did not start with this --conf. {_first_line(error)}") from None
    try:
        _apply(spark, conf or {})
        yield spark
    finally:
        if not was_running:
            spark.stop()


def _apply(spark: SparkSession, conf: Mapping[str, str]) -> None:
    """For a session that was not started with these settings."""
    for key, value in conf.items():
        try:
            spark.conf.set(key, value)
        except AnalysisException:
            current = spark.conf.get(key, None) or ""
            if not set(value.split(",")) <= set(current.split(",")):  # a list of packages may have grown by ours
                print(f"--conf {key} is ignored: it cannot change once Spark has started.", file=sys.stderr)
        except IllegalArgumentException as error:
            raise UsageError(f"--conf {key}: {_first_line(error)}") from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
