"""Folders of files as a DataFrame, including the files that Spark's own reader passes over in silence."""

import os
from collections.abc import Sequence

from pyspark.sql import DataFrame, SparkSession

from mineru_spark.core.errors import UsageError
from mineru_spark.formats.file_types import extensions_of, passed_over_text
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import for_executors, locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.files.paths import scheme_of
from mineru_spark.spark.sources import origin
from mineru_spark.spark.sources.globs import has_wildcard
from mineru_spark.spark.sources.search import Findings, Search
from mineru_spark.spark.sources.spark_reader import SCHEMA, read_by_spark
from mineru_spark.spark.sources.watching import watch


def read_pdfs(
    spark: SparkSession,
    path: str | os.PathLike[str],
    *,
    streaming: bool = False,
    file_types: str | Sequence[str] | None = None,
    allow_empty: bool = False,
) -> DataFrame:
    """Read files as a DataFrame, also those that Spark's own reader passes over.

    Args:
        spark: The session.
        path: A file, a glob, or a folder with all below it.
        streaming: Give a stream, for `parse_stream`. Each of its batches lists all the files anew.
        file_types: "all", which adds mail, archives, Office files and others, or extensions. Default: PDFs and images.
        allow_empty: Give no rows where there is no such file, as `delete_missing` needs for an emptied folder.

    Returns:
        `path`, `modificationTime`, `length` and `content` of each such file.

    Raises:
        UsageError: There is no such file at the path, or a type is unknown.
    """
    extensions = extensions_of(file_types)
    files, root = locate(spark, path)
    exists = files.exists(root)
    search = Search(root, not exists and has_wildcard(root), list(extensions))
    if not (exists or search.is_glob or allow_empty):
        raise UsageError(f"Nothing is at {os.fspath(path)}.")
    if streaming:
        return watch(spark, files, search)

    findings = Findings.of(search, files)
    if not (findings.documents or allow_empty):
        if not (exists or findings.others):
            raise UsageError(f"Nothing is at {os.fspath(path)}.")
        kinds = "PDF or image" if file_types is None else ", ".join(extensions)
        others = f"({findings.other_types.total()} other files). Passed over: {passed_over_text(findings.other_types)}"
        raise UsageError(f"There is no {kinds} file at {os.fspath(path)} {others}.")
    pdfs, reader = _rows_of(spark, files, search, findings)
    took_all = {} if findings.others else {origin.TOOK_ALL: True}
    pdfs = pdfs.withMetadata("path", {origin.SEARCH: search.to_json(), **took_all})
    origin.FINDINGS[pdfs] = findings
    origin.READERS.pop(search.root, None)
    if reader:
        origin.READERS[search.root] = reader
    return pdfs


def _rows_of(spark: SparkSession, files: Files, search: Search, findings: Findings) -> tuple[DataFrame, Files | None]:
    """The documents' rows, and the file system through which tasks read them, unless Spark's reader does."""
    if not findings.documents:
        return spark.createDataFrame([], SCHEMA), None
    # Spark's reader keeps the whole listing in the JVM, and fails on a file that has gone. On a disk it also loses
    # names that its locale cannot spell, follows links in circles, and trusts a stale checksum.
    reader = LocalFiles() if scheme_of(search.root) == "file" else for_executors(spark, files, findings.example)
    if not reader:
        return read_by_spark(spark, files, search, findings), None
    tasks = min(findings.document_count, max(task_slots(spark), len(findings.documents)))
    return listing.rows_of(listing.paths_of(spark, findings.documents).repartition(tasks), reader), reader
