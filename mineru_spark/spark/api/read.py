"""Folders of files as a DataFrame, including the files that Spark's own reader passes over in silence."""

import fnmatch
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime

import pandas as pd
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.storage.file_systems import Files, files_without_spark, literal, locate

PASSED_OVER = "mineru_spark_files_passed_over"
_SPARK_MAX_BYTES = 2**31 - 16
_SCHEMA = "path string, modificationTime timestamp, length long, content binary"
# A document's extension, or none; "2401.12345" has none. Java and Python read these alike.
_DOCUMENT = r"(?is)(\.(pdf|png|jpe?g|tiff?)|/[^/._][^/]*\.([^a-z/][^/.]*|[^/.]{9,})|/[^/._][^/.]*)$"
# Spark hides names that start with "." or "_", and Hadoop cannot open one with a colon. We read those ourselves.
_NOT_FOR_SPARK = r"/(\.|_[^/=]*(/|$))|:[^/]*$"
# macOS leaves a "._name.pdf" beside each file on a foreign disk.
_RESOURCE_FORK = r"/\._[^/]*$"

Listed = tuple[str, int, float]


def read_pdfs(spark: SparkSession, path: str | os.PathLike[str], *, streaming: bool = False) -> DataFrame:
    """Read files as a DataFrame, also those that Spark's own reader passes over.

    Args:
        spark: The session.
        path: A file, a glob, or a folder with all below it.
        streaming: Give a stream, for `parse_stream`.

    Returns:
        `path`, `modificationTime`, `length` and `content` of each PDF, PNG, JPEG and TIFF file.

    Raises:
        UsageError: There is no such file at the path.
    """
    files, root = locate(spark, path)
    exists = files.exists(root)
    pattern = literal(root) if exists else root
    reader = (spark.readStream if streaming else spark.read).format("binaryFile").schema(_SCHEMA)
    listed = [] if streaming else list(files.walk(root) if exists else _matches(spark, root))
    is_one_file = [found[0] for found in listed] == [root]
    try:
        scan = reader.option("recursiveFileLookup", True).load(pattern)
    except AnalysisException as error:
        if error.getCondition() != "PATH_NOT_FOUND":
            raise
        raise UsageError(f"Nothing is at {os.fspath(path)}.") from None
    # Filters on what comes from `_metadata` prune the listing, so other files are never opened.
    decoded = F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))
    found_at, length = F.regexp_replace(decoded, "^file:/+", "file:/"), F.col("_metadata.file_size")
    scan = scan.select(found_at.alias("path"), "modificationTime", length.alias("length"), "content")
    if not is_one_file:
        scan = scan.where(F.col("path").rlike(_DOCUMENT))
    scan = scan.where(F.col("length") <= _SPARK_MAX_BYTES)
    if streaming:
        return scan

    base = root.rpartition("/")[0] if is_one_file else root if exists else _fixed_prefix(root)
    scan = scan.where(~F.substring("path", len(base) + 1, 1 << 20).rlike(_NOT_FOR_SPARK))
    wanted = listed if is_one_file else [found for found in listed if _is_document(found[0], base)]
    if not wanted and (exists or not scan.inputFiles()):
        raise UsageError(f"There is no PDF, PNG, JPEG or TIFF file at {os.fspath(path)} ({len(listed)} other files).")
    if skipped := [found for found in wanted if _spark_skips(found, base)]:
        scan = scan.unionByName(_read_ourselves(spark, skipped))
    return scan.withMetadata("path", {PASSED_OVER: len(listed) - len(wanted)})


def _fixed_prefix(pattern: str) -> str:
    return re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0]


def _matches(spark: SparkSession, pattern: str) -> Iterator[Listed]:
    if not re.search(r"[*?\[{]", pattern):
        return
    files: Files = locate(spark, _fixed_prefix(pattern))[0]
    globs = [each.split("/") for each in _without_braces(pattern)]
    for found in files.walk(_fixed_prefix(pattern)):
        parts = found[0].split("/")
        if any(len(parts) >= len(glob) and all(map(fnmatch.fnmatchcase, parts, glob)) for glob in globs):
            yield found


def _without_braces(pattern: str) -> list[str]:
    if not (choice := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [each for word in choice[1].split(",") for each in _without_braces(before + word + after)]


def _is_document(path: str, base: str) -> bool:
    # In a hidden folder such as .git, only a document's extension counts.
    is_tool_data = "/." in path.removeprefix(base) and not re.search(r"(?i)\.(pdf|png|jpe?g|tiff?)$", path)
    return bool(re.search(_DOCUMENT, path)) and not re.search(_RESOURCE_FORK, path) and not is_tool_data


def _spark_skips(found: Listed, base: str) -> bool:
    path, size, _ = found
    return bool(re.search(_NOT_FOR_SPARK, path.removeprefix(base))) or not 0 < size <= _SPARK_MAX_BYTES


def _read_ourselves(spark: SparkSession, listed: list[Listed]) -> DataFrame:
    @F.pandas_udf("binary")  # type: ignore[call-overload]
    def read_file(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for paths, sizes in batches:
            for path, size in zip(paths, sizes, strict=True):
                yield pd.Series([_content(path, size)], dtype=object)

    rows = [(path, datetime.fromtimestamp(modified, UTC), size) for path, size, modified in listed]
    listing = spark.createDataFrame(rows, _SCHEMA.rpartition(",")[0])
    return listing.withColumn("content", read_file("path", "length"))


def _content(path: str, size: int) -> bytes | None:
    """None beside a length becomes a `too_large` or `unreadable` row."""
    try:
        return None if size > _SPARK_MAX_BYTES else files_without_spark(path).read(path) if size else b""
    except (OSError, ValueError):
        return None
