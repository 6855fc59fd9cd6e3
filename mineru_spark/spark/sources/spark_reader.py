"""Files read by Spark's `binaryFile` reader, for a store that a task's Python cannot reach."""

import re

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.spark.files import listing
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.files.listing import SPARK_MAX_BYTES
from mineru_spark.spark.files.paths import literal
from mineru_spark.spark.sources.search import COMPANION, Findings, Search

SCHEMA = "path string, modificationTime timestamp, length long, content binary"
# Spark hides names that start with "." or "_", and Hadoop cannot open one with a colon.
_NOT_FOR_SPARK = r"/(\.|_[^/=]*(/|$))|:[^/]*$"
# They travel inside a task, which Spark limits to 128 MB. Files past this become `unreadable` rows.
_MOST_BYTES_THROUGH_DRIVER = 64 << 20


def read_by_spark(spark: SparkSession, files: Files, search: Search, findings: Findings) -> DataFrame:
    """A row for each document that was found. The few files that Spark would pass over are read by the driver."""
    is_one_file = findings.example == search.root
    base = search.root.rpartition("/")[0] if is_one_file else search.base
    pdfs = _scan(spark, search.root if search.is_glob else literal(search.root))
    if not is_one_file:
        pdfs = pdfs.where(F.col("path").rlike(search.name_pattern) & ~F.col("path").rlike(COMPANION))
    pdfs = pdfs.where(~F.substring("path", len(base) + 1, 1 << 20).rlike(_NOT_FOR_SPARK))
    hidden, room = [], _MOST_BYTES_THROUGH_DRIVER
    for path, size, time in listing.unpacked(findings.documents):
        if re.search(_NOT_FOR_SPARK, path.removeprefix(base)) or not 0 < size <= SPARK_MAX_BYTES:
            content = None if size > SPARK_MAX_BYTES else files.read(path) if 0 < size <= room else b""
            room -= len(content or b"")
            hidden.append((path, round(time * 1000), size, content))
    if not hidden:
        return pdfs
    rows = spark.createDataFrame(hidden, "path string, modificationTime long, length long, content binary")
    return pdfs.unionByName(rows.withColumn("modificationTime", F.timestamp_millis("modificationTime")))


def _scan(spark: SparkSession, pattern: str) -> DataFrame:
    scan = spark.read.format("binaryFile").schema(SCHEMA).option("recursiveFileLookup", True).load(pattern)
    # Filters on what comes from `_metadata` prune the listing, so other files are never opened.
    decoded = F.url_decode(F.replace(F.col("_metadata.file_path"), F.lit("+"), F.lit("%2B")))
    found_at, length = F.regexp_replace(decoded, "^file:/+", "file:/"), F.col("_metadata.file_size")
    scan = scan.select(found_at.alias("path"), "modificationTime", length.alias("length"), "content")
    return scan.where(F.col("length") <= SPARK_MAX_BYTES)
