"""Folders of files as a DataFrame, including the files that Spark's own reader passes over in silence."""

import fnmatch
import glob
import json
import os
import re
from collections.abc import Iterator

import pandas as pd
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.storage.file_systems import Files, LocalFiles, files_without_spark, literal, local_path, locate

PASSED_OVER = "mineru_spark_files_passed_over"
_SPARK_MAX_BYTES = 2**31 - 16
_SCHEMA = "path string, modificationTime timestamp, length long, content binary"
# A document's extension, or none; "2401.12345" has none. Java and Python read these alike.
_DOCUMENT = r"(?is)(\.(pdf|png|jpe?g|tiff?)|/[^/._][^/]*\.([^a-z/][^/.]*|[^/.]{9,})|/[^/._][^/.]*)$"
# Spark hides names that start with "." or "_", and Hadoop cannot open one with a colon. We read those ourselves.
_NOT_FOR_SPARK = r"/(\.|_[^/=]*(/|$))|:[^/]*$"
# macOS leaves a "._name.pdf" beside each file on a foreign disk.
_RESOURCE_FORK = r"/\._[^/]*$"
_MOST_LISTING_ROWS = 4096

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
    is_local = isinstance(files, LocalFiles)
    if streaming:
        stream = _scan(spark, path, literal(root) if exists else root, streaming=True)
        return stream.withColumn("content", _content_column()) if is_local else stream

    listed = list(files.walk(root) if exists else _matches(spark, root))
    is_one_file = [found[0] for found in listed] == [root]
    base = root.rpartition("/")[0] if is_one_file else root if exists else _fixed_prefix(root)
    wanted = listed if is_one_file else [found for found in listed if _is_document(found[0], base)]
    nothing = UsageError(f"There is no PDF, PNG, JPEG or TIFF file at {os.fspath(path)} ({len(listed)} other files).")
    if not wanted and (exists or listed):
        raise nothing
    if is_local and wanted:
        # On a local disk, Spark loses names that its locale cannot spell, follows links in circles, and fails on a
        # file that has gone or has a stale checksum.
        pdfs = _read_ourselves(spark, wanted)
    else:
        pdfs = _scan(spark, path, literal(root) if exists else root, any_name=is_one_file)
        pdfs = pdfs.where(~F.substring("path", len(base) + 1, 1 << 20).rlike(_NOT_FOR_SPARK))
        if not wanted and not pdfs.inputFiles():  # a Spark Connect server may see files that we do not
            raise nothing
        if skipped := [found for found in wanted if _spark_skips(found, base)]:
            pdfs = pdfs.unionByName(_read_ourselves(spark, skipped))
    return pdfs.withMetadata("path", {PASSED_OVER: len(listed) - len(wanted)})


def _scan(
    spark: SparkSession, given: str | os.PathLike[str], pattern: str, *, streaming: bool = False, any_name: bool = False
) -> DataFrame:
    reader = (spark.readStream if streaming else spark.read).format("binaryFile").schema(_SCHEMA)
    try:
        scan = reader.option("recursiveFileLookup", True).load(pattern)
    except AnalysisException as error:
        if error.getCondition() != "PATH_NOT_FOUND":
            raise
        raise UsageError(f"Nothing is at {os.fspath(given)}.") from None
    # Filters on what comes from `_metadata` prune the listing, so other files are never opened.
    decoded = F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))
    found_at, length = F.regexp_replace(decoded, "^file:/+", "file:/"), F.col("_metadata.file_size")
    scan = scan.select(found_at.alias("path"), "modificationTime", length.alias("length"), "content")
    if not any_name:
        scan = scan.where(F.col("path").rlike(_DOCUMENT))
    return scan.where(F.col("length") <= _SPARK_MAX_BYTES)


def _fixed_prefix(pattern: str) -> str:
    return re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0]


def _matches(spark: SparkSession, pattern: str) -> Iterator[Listed]:
    if not re.search(r"[*?\[{]", pattern):
        return
    files: Files = locate(spark, _fixed_prefix(pattern) + "/")[0]
    if isinstance(files, LocalFiles):
        # Matched first and walked then, as the pattern may name a link to a folder that a walk would meet elsewhere.
        patterns = [_python_glob(str(local_path(each))) for each in _without_braces(pattern)]
        matches = {match for each in patterns for match in glob.glob(each, include_hidden=True)}
        yield from dict.fromkeys(files.walk_all(matches))  # a file may match, and so may its folder
        return
    globs = [each.split("/") for each in _without_braces(pattern)]
    for found in files.walk(_fixed_prefix(pattern)):
        parts = found[0].split("/")
        if any(len(parts) >= len(each) and all(map(fnmatch.fnmatchcase, parts, each)) for each in globs):
            yield found


def _python_glob(hadoop_glob: str) -> str:
    return re.sub(r"\\(.)|\[\^", lambda found: glob.escape(found[1]) if found[1] else "[!", hadoop_glob)


def _without_braces(pattern: str) -> list[str]:
    if not (choice := re.search(r"(?<!\\)\{([^{}]*)\}", pattern)):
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
    # Many files to a row are far quicker to hand over. They are dealt in turn, so that neighbours spread over tasks.
    count = min(len(listed), _MOST_LISTING_ROWS)
    lots = spark.createDataFrame([(_as_json(listed[first::count]),) for first in range(count)], "lot string")
    listing = lots.select(F.inline(F.from_json("lot", "array<struct<path string, millis long, length long>>")))
    modified = F.timestamp_millis("millis").alias("modificationTime")
    return listing.select("path", modified, "length", _content_column().alias("content"))


def _as_json(listed: list[Listed]) -> str:
    return json.dumps([{"path": path, "millis": round(time * 1000), "length": size} for path, size, time in listed])


def _content_column() -> Column:
    """Spark moves filters below it and drops it where it is unused, so only the files that are needed are read."""

    @F.pandas_udf("binary")  # type: ignore[call-overload]
    def read_file(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for paths, sizes in batches:
            for path, size in zip(paths, sizes, strict=True):
                yield pd.Series([_content(path, size)], dtype=object)

    return read_file("path", "length")


def _content(path: str, size: int) -> bytes | None:
    """No bytes beside a length become an `unreadable` row. For a null, the SQL functions would give no error."""
    try:
        return None if size > _SPARK_MAX_BYTES else files_without_spark(path).read(path) if size else b""
    except (OSError, ValueError):
        return b""
