"""Folders of files as a DataFrame, including the files that Spark's own reader passes over in silence."""

import fnmatch
import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.file_types import OFFICE, extensions_of, passed_over_text
from mineru_spark.spark.cluster import task_slots
from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import for_executors, locate
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.listing import SPARK_MAX_BYTES
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.files.paths import literal, local_path, scheme_of

PASSED_OVER, PASSED_OVER_TYPES = "mineru_spark_files_passed_over", "mineru_spark_types_passed_over"
_SCHEMA = "path string, modificationTime timestamp, length long, content binary"
# "2401.12345" has no extension. Java and Python read this alike.
_NO_EXTENSION = r"/[^/._][^/]*\.([^a-z/][^/.]*|[^/.]{9,})|/[^/._][^/.]*"
_MOST_TYPES_NAMED = 20
# Spark hides names that start with "." or "_", and Hadoop cannot open one with a colon.
_NOT_FOR_SPARK = r"/(\.|_[^/=]*(/|$))|:[^/]*$"
# macOS leaves a "._name.pdf" beside each file on a foreign disk, and Office a "~$name.docx" beside an open one.
_COMPANION = r"(?i)/\._[^/]*$|/~\$[^/]*\.(doc|xls|ppt)[xm]?$"
# They travel inside a task, which Spark limits to 128 MB. Files past this become `unreadable` rows.
_MOST_BYTES_THROUGH_DRIVER = 64 << 20


@dataclass
class _Tally:
    """Counts a listing as it goes by, since it is never held whole."""

    root: str
    base: str
    extensions: Sequence[str]
    wanted: int = 0
    others: int = 0
    example: str = ""
    other_types: Counter[str] = field(default_factory=Counter)

    def documents_among(self, listed: Iterable[Listed]) -> Iterator[Listed]:
        for found in listed:
            if found[0] == self.root or _is_document(found[0], self.base, self.extensions):
                self.wanted, self.example = self.wanted + 1, found[0]
                yield found
            else:
                self.others += 1
                kind = os.path.splitext(found[0])[1][1:].lower()
                is_named = kind in (*OFFICE, *self.other_types) or len(self.other_types) < _MOST_TYPES_NAMED
                self.other_types[kind if kind and is_named and not re.search(_COMPANION, found[0]) else "other"] += 1


def read_pdfs(
    spark: SparkSession,
    path: str | os.PathLike[str],
    *,
    streaming: bool = False,
    file_types: str | Sequence[str] | None = None,
) -> DataFrame:
    """Read files as a DataFrame, also those that Spark's own reader passes over.

    Args:
        spark: The session.
        path: A file, a glob, or a folder with all below it.
        streaming: Give a stream, for `parse_stream`.
        file_types: "all", which adds Office files, HTML and EPUB, or extensions. Default: PDF, PNG, JPEG and TIFF.

    Returns:
        `path`, `modificationTime`, `length` and `content` of each such file.

    Raises:
        UsageError: There is no such file at the path, or a type is unknown.
    """
    extensions = extensions_of(file_types)
    files, root = locate(spark, path)
    exists = files.exists(root)
    pattern, is_on_disk = literal(root) if exists else root, scheme_of(root) == "file"
    if streaming:
        stream = _scan(spark, path, pattern, extensions, streaming=True)
        return stream.withColumn("content", listing.content_column(LocalFiles())) if is_on_disk else stream

    tally = _Tally(root, root if exists else _fixed_prefix(root), extensions)
    packs = list(listing.packed(tally.documents_among(files.walk(root) if exists else _matches(files, root))))
    if not (exists or tally.wanted or tally.others):
        raise UsageError(f"Nothing is at {os.fspath(path)}.")
    if not tally.wanted:
        kinds = "PDF, PNG, JPEG or TIFF" if file_types is None else ", ".join(extensions)
        others = f"({tally.others} other files). Passed over: {passed_over_text(tally.other_types)}"
        raise UsageError(f"There is no {kinds} file at {os.fspath(path)} {others}.")
    # Spark's reader keeps the whole listing in the JVM, and fails on a file that has gone. On a disk it also loses
    # names that its locale cannot spell, follows links in circles, and trusts a stale checksum.
    reader = LocalFiles() if is_on_disk else for_executors(spark, files, tally.example)
    if reader:
        pdfs = listing.rows_of(spark, packs, reader, min(tally.wanted, max(task_slots(spark), len(packs))))
    else:
        pdfs = _read_by_spark(spark, files, path, pattern, tally, packs)
    pdfs = pdfs.withMetadata("path", {PASSED_OVER: tally.others, PASSED_OVER_TYPES: json.dumps(tally.other_types)})
    if reader:
        listing.READERS[pdfs] = reader
    return pdfs


def _read_by_spark(
    spark: SparkSession, files: Files, given: str | os.PathLike[str], pattern: str, tally: _Tally, packs: list[bytes]
) -> DataFrame:
    """For a store that a task's Python cannot reach. The few files that Spark would pass over come through here."""
    is_one_file = tally.example == tally.root
    base = tally.root.rpartition("/")[0] if is_one_file else tally.base
    pdfs = _scan(spark, given, pattern, tally.extensions, any_name=is_one_file)
    pdfs = pdfs.where(~F.substring("path", len(base) + 1, 1 << 20).rlike(_NOT_FOR_SPARK))
    skipped, room = [], _MOST_BYTES_THROUGH_DRIVER
    for path, size, time in listing.unpacked(packs):
        if re.search(_NOT_FOR_SPARK, path.removeprefix(base)) or not 0 < size <= SPARK_MAX_BYTES:
            content = None if size > SPARK_MAX_BYTES else files.read(path) if 0 < size <= room else b""
            room -= len(content or b"")
            skipped.append((path, round(time * 1000), size, content))
    if not skipped:
        return pdfs
    rows = spark.createDataFrame(skipped, "path string, modificationTime long, length long, content binary")
    return pdfs.unionByName(rows.withColumn("modificationTime", F.timestamp_millis("modificationTime")))


def _scan(
    spark: SparkSession,
    given: str | os.PathLike[str],
    pattern: str,
    extensions: Sequence[str],
    *,
    streaming: bool = False,
    any_name: bool = False,
) -> DataFrame:
    reader = (spark.readStream if streaming else spark.read).format("binaryFile").schema(_SCHEMA)
    try:
        scan = reader.option("recursiveFileLookup", True).load(pattern)
    except AnalysisException as error:
        if "[PATH_NOT_FOUND]" not in str(error):
            raise
        raise UsageError(f"Nothing is at {os.fspath(given)}.") from None
    # Filters on what comes from `_metadata` prune the listing, so other files are never opened.
    decoded = F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))
    found_at, length = F.regexp_replace(decoded, "^file:/+", "file:/"), F.col("_metadata.file_size")
    scan = scan.select(found_at.alias("path"), "modificationTime", length.alias("length"), "content")
    if not any_name:
        scan = scan.where(F.col("path").rlike(_document_pattern(extensions)) & ~F.col("path").rlike(_COMPANION))
    return scan.where(F.col("length") <= SPARK_MAX_BYTES)


def _fixed_prefix(pattern: str) -> str:
    return re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0]


def _matches(files: Files, pattern: str) -> Iterator[Listed]:
    if not re.search(r"[*?\[{]", pattern):
        return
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


def _document_pattern(extensions: Sequence[str]) -> str:
    """A file with no extension is most often a PDF."""
    return rf"(?is)(\.({'|'.join(extensions)}){f'|{_NO_EXTENSION}' if 'pdf' in extensions else ''})$"


def _is_document(path: str, base: str, extensions: Sequence[str]) -> bool:
    if re.search(_COMPANION, path):
        return False
    # In a hidden folder such as .git, only a document's extension counts.
    if "/." in path.removeprefix(base):
        return path.rpartition(".")[2].lower() in extensions
    return bool(re.search(_document_pattern(extensions), path))
