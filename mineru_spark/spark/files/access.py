"""Chooses how a path is reached: by this process, by the executors, or by this process through their tasks."""

import os
import socket
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pyarrow import ArrowException
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.cluster import is_connect, is_local
from mineru_spark.spark.files.arrow import ArrowFiles, ArrowFilesInTask
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.hadoop import HadoopFiles
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.files.mounted import VOLUMES, MountedFiles
from mineru_spark.spark.files.paths import as_text, local_path, scheme_of
from mineru_spark.spark.files.stores import store_of
from mineru_spark.spark.files.through_tasks import TaskFiles, in_a_task
from mineru_spark.spark.schemas import named, quoted


def locate(spark: SparkSession, path: str | os.PathLike[str], *, own_disk: bool = False) -> tuple[Files, str]:
    """The file system of a path, and the path in full as Spark spells it.

    Over Spark Connect a local path is one of the server's, or with `own_disk` of this process's.
    """
    text = as_text(os.path.expanduser(os.fspath(path)))
    if not is_connect(spark):
        hadoop = HadoopFiles(spark, text)
        if scheme_of(hadoop.qualified) == "file":
            return LocalFiles(), _on_disk(hadoop.qualified)
        return hadoop, hadoop.qualified.rstrip("/")
    if text.startswith(f"{VOLUMES}/") and _has_volumes(spark, text):
        text = f"dbfs:{text}"
    if scheme_of(text) == "file":
        root = _on_disk(text)
        is_shared = own_disk or _disk_of(root) == in_a_task(spark, partial(_disk_of, root), "string")
        return LocalFiles() if is_shared else TaskFiles(spark, LocalFiles()), root
    return _in_store(spark, text.rstrip("/")), text.rstrip("/")


def _on_disk(path: str) -> str:
    """A local path, made absolute and spelled with `file:`."""
    return f"file:{as_text(os.path.abspath(local_path(path)))}"


def _has_volumes(spark: SparkSession, path: str) -> bool:
    """Whether the server has Databricks' Volumes.

    A Mac has /Volumes too, but there Spark's error names a `file:` path.
    """
    try:
        spark.read.format("binaryFile").load(f"{path}/{uuid.uuid4().hex}").collect()
    except PySparkException as error:
        return f"file:{VOLUMES}/" not in str(error)
    return True


def _disk_of(root: str) -> str:
    """The same text in two processes, if the path means the same place to both."""
    path = local_path(root)
    found = os.stat(next(each for each in (path, *path.parents) if os.path.exists(each)))
    return f"{socket.gethostname()} {found.st_dev} {found.st_ino}"


def _in_store(spark: SparkSession, root: str) -> Files:
    """How a Spark Connect client reaches a remote store: through pyarrow, here or in tasks."""
    if mounted := MountedFiles.of(root):
        return TaskFiles(spark, mounted)
    seen: dict[str, str | None] = {}
    if not (store := store_of(root, lambda name: seen.setdefault(name, _hadoop_setting(spark, name)))):
        raise UsageError(f"{scheme_of(root)}: paths need a classic session; Spark Connect gives no access to them.")
    store.check_storage()
    try:
        ArrowFiles(store).exists(root)
    except (OSError, ValueError, ArrowException):
        # The executors may have keys, a role or a network that the client has not.
        return TaskFiles(spark, ArrowFilesInTask(store, seen))
    return ArrowFiles(store)


def _hadoop_setting(spark: SparkSession, name: str) -> str | None:
    """One Hadoop setting of a Spark Connect session. SQL's SET also reads the server's XML files, but hides secrets."""
    value = None
    # Any other fault must be raised, or a store's default endpoint would be taken for the user's.
    with suppress(AnalysisException):
        value = spark.conf.get(name, None) or spark.conf.get(f"spark.hadoop.{name}", None)
        value = value or spark.sql(f"SET {quoted(name)}").collect()[0][1]
    return None if not value or value == "<undefined>" or value.startswith("***") else value


def for_executors(spark: SparkSession, files: Files, known_file: str) -> Files | None:
    """The way for a task's Python to reach these files, if a task does find `known_file`; else None."""
    if isinstance(files, TaskFiles):
        return files.there
    if isinstance(files, LocalFiles) and is_local(spark) and not is_connect(spark):
        return files
    if isinstance(files, HadoopFiles):
        store = store_of(known_file, files.setting)
        if store and (store.storage_setting or store.has_other_access):
            return None
        there = ArrowFiles(store) if store else MountedFiles.of(known_file)
    else:
        there = files  # type: ignore[assignment]
    with suppress(MineruSparkError):
        if there and in_a_task(spark, partial(there.exists, known_file)):
            return there
    return None


def for_each_row(rows: DataFrame, work: Callable[..., Any], returns: str, *, on_executors: bool) -> list[Any]:
    """What `work` gives for each row's values, where that is not None. `returns` is its type in Spark."""
    if not on_executors:
        return [result for row in rows.toLocalIterator() if (result := work(*row)) is not None]
    # Without Arrow, whose batches of ten thousand rows could be gigabytes.
    call = F.udf(work, returns, useArrow=False).asNondeterministic()
    results = rows.select(call(*map(named, rows.columns)).alias("result")).where("result IS NOT NULL")
    return [row[0] for row in results.collect()]
