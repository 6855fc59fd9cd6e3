"""The Spark session of a command, a job or a notebook."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

import psutil
from pyspark import SparkConf, SparkContext
from pyspark.errors import AnalysisException, IllegalArgumentException, PySparkRuntimeError
from pyspark.find_spark_home import _find_spark_home
from pyspark.sql import SparkSession

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.cluster import AMPLE_HEAP_MB
from mineru_spark.spark.storage.formats.delta import DeltaTable
from mineru_spark.spark.storage.formats.iceberg import IcebergTable
from mineru_spark.spark.storage.formats.registry import format_to_start_with
from mineru_spark.spark.storage.output import ROWS_PER_READ
from mineru_spark.spark.storage.table import Table
from mineru_spark.spark.versions import least_java, s3_package

JAVA_ADVICE = f"Spark needs Java {least_java()} or later: sudo apt-get install openjdk-17-jre-headless"
_PACKAGES = "spark.jars.packages"
_PYTHON_FILES = "spark.submit.pyFiles"
_AMAZONS_JAR = re.compile(r"(awssdk_|aws-java-sdk-)bundle")
_S3 = re.compile(r"\bs3a?://|\bfs\.s3a\.")
_S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem"
_SECRET = re.compile(
    r"(?i)^spark\.(hadoop|sql\.catalog|executorEnv)\..*(secret|password|token|credential$|key|\.sas\.)"
)
_HERE = Path(__file__).parent
_JAVA_OPTIONS = (
    f"-Dlog4j2.configurationFile={(_HERE / 'quiet-log4j2.properties').as_uri()}",
    # The JVM only moves rows here. Its optimising compiler takes more of the workers' cores than it gives back.
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
)
# Verifying Spark's own jars is an eighth of a small command's time. Fetched jars and a notebook's are verified.
_SKIP_VERIFIER = "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
_FOR_OUR_OWN_QUERIES = {
    # They only move rows, which takes less time than compiling code for them.
    "spark.sql.codegen.wholeStage": "false",
    # Noting the line of Python that made each column is a quarter of a small run's calls into the JVM.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
# The sessions that were started here, and have not parsed anything yet.
COLD_SESSIONS: WeakSet[SparkSession] = WeakSet()


def get_spark(
    *,
    delta: bool = False,
    iceberg: bool = False,
    s3: bool = False,
    remote: str | None = None,
    conf: Mapping[str, str] | None = None,
) -> SparkSession:
    """Find a Spark session, or start a local one.

    Args:
        delta: Give a local session the jars and settings of Delta.
        iceberg: Give it those of Iceberg. An Iceberg catalog in `conf` implies this.
        s3: Give it the jars for `s3a://` paths. Such a path or an `fs.s3a` setting in `conf` implies this.
        remote: A Spark Connect URL. Default: SPARK_REMOTE.
        conf: Settings for a session that is started here.

    Returns:
        The session that `remote` gives, or that is running, or that spark-submit gives, or else a local one.

    Raises:
        MineruSparkError: Java is missing.
        UsageError: delta-spark is wanted and missing, or Iceberg has no runtime for this Spark.
    """
    formats = [tables for tables, wanted in ((DeltaTable, delta), (IcebergTable, iceberg)) if wanted]
    return _session(formats, s3, remote, dict(conf or {}), is_short_lived=False)


def _session(
    formats: Sequence[type[Table]], s3: bool, remote: str | None, conf: dict[str, str], *, is_short_lived: bool
) -> SparkSession:
    """Find the remote, running or submitted session, or else start a local one."""
    if remote := remote or os.environ.get("SPARK_REMOTE"):
        return SparkSession.builder.remote(remote).getOrCreate()
    if active := SparkSession.getActiveSession():
        return active
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        return SparkSession.builder.config(map={**conf}).getOrCreate()
    chosen = _with_jars(formats, s3, conf)
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise MineruSparkError(JAVA_ADVICE)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.master": "local[*]",
        "spark.app.name": "mineru-spark",
        "spark.driver.memory": f"{min(psutil.virtual_memory().total >> 21, AMPLE_HEAP_MB)}m",
        "spark.driver.extraJavaOptions": " ".join(_JAVA_OPTIONS),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(os.cpu_count()),
        # One run generates more than the 100 classes that Spark keeps, so each piece would compile them all again.
        "spark.sql.codegen.cache.maxEntries": "2000",
        "spark.sql.parquet.columnarReaderBatchSize": str(ROWS_PER_READ),
    }
    if is_short_lived and not any(key.startswith("spark.jars") for key in chosen):
        settings["spark.driver.extraJavaOptions"] += f" {_SKIP_VERIFIER}"
    if is_short_lived:
        settings |= _FOR_OUR_OWN_QUERIES
    # Another Python, or a cluster's, may find this package only once a task has brought it.
    is_this_python = os.environ["PYSPARK_PYTHON"] == sys.executable and "spark.pyspark.python" not in chosen
    if is_this_python and chosen.get("spark.master", "local").startswith("local"):
        settings["spark.python.daemon.module"] = f"{__package__}.daemon"
    settings |= chosen
    # The settings that a JVM starts with stand on its command line. Secrets reach it afterwards, through its socket.
    plain = [(key, value) for key, value in settings.items() if not _SECRET.search(key)]
    SparkContext._ensure_initialized(conf=SparkConf().setAll(plain))
    # Spark puts fetched jars on Python's path too, and each task reads their indexes again: seconds, for Amazon's.
    python_files = (
        (SparkConf().get(_PYTHON_FILES) or "").split(",") if _PACKAGES in conf else [conf.get(_PYTHON_FILES, "")]
    )
    if _PACKAGES in settings:
        settings[_PYTHON_FILES] = ",".join(each for each in python_files if not _AMAZONS_JAR.search(each))
    COLD_SESSIONS.add(spark := SparkSession.builder.config(map={**settings}).getOrCreate())
    return spark


def _with_jars(formats: Sequence[type[Table]], s3: bool, conf: dict[str, str]) -> dict[str, str]:
    """The caller's settings, together with the jars and settings that the formats and S3 need."""
    said = " ".join(f"{key}={value}" for key, value in conf.items())
    own_jars = f"{conf.get(_PACKAGES, '')} {conf.get('spark.jars', '')}"
    if "iceberg-spark-runtime" in own_jars:
        formats = [each for each in formats if each is not IcebergTable]
    elif "=org.apache.iceberg.spark.Spark" in said:
        formats = [*formats, IcebergTable]
    needed = [each.session_settings() for each in formats]
    if (s3 or _S3.search(said)) and "hadoop-aws" not in own_jars:
        needed.append({_PACKAGES: s3_package(Path(_find_spark_home())), "spark.hadoop.fs.s3.impl": _S3A})
    settings = {key: value for each in (*needed, conf) for key, value in each.items()}
    for key in (_PACKAGES, "spark.sql.extensions"):
        # Lists add up. A package that the caller names keeps the caller's version.
        listed = (item.strip() for each in (*needed, conf) for item in str(each.get(key, "")).split(",") if item)
        if by_name := {tuple(item.split(":")[:2]): item for item in listed}:
            settings[key] = ",".join(by_name.values())
    return {"spark.jars.ivySettings": str(_HERE / "ivysettings.xml"), **settings} if any(needed) else settings


@contextmanager
def command_session(
    *,
    format: str | None = None,
    output: str | None = None,
    paths: Sequence[str | None] = (),
    remote: str | None = None,
    conf: Mapping[str, str] | None = None,
) -> Iterator[SparkSession]:
    """A session for the length of one command. One that was already running is left running."""
    was_running = SparkSession.getActiveSession() is not None and not remote
    s3 = any(_S3.match(path or "") for path in (output, *paths))
    try:
        spark = _session([format_to_start_with(format, output)], s3, remote, dict(conf or {}), is_short_lived=True)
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
    """Set these settings on a session that was not started with them, and say which cannot change any more."""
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
