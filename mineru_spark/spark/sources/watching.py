"""A stream of which each batch is a new listing of all the documents at a path.

Spark's own file stream gives a path once, so it never shows a change, and it omits empty and hidden files. Here a
source of one row for each trigger is the clock, and a task lists the files. The caller's filters and columns then apply
to the whole listing, as they do in a batch job, and `parse_stream` picks out the files that need work.
"""

import base64
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial, reduce

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.options import digest
from mineru_spark.spark.cluster import is_connect, task_slots
from mineru_spark.spark.files import listing
from mineru_spark.spark.files.access import for_executors, locate
from mineru_spark.spark.files.base import Files
from mineru_spark.spark.packs import unpack
from mineru_spark.spark.schemas import named
from mineru_spark.spark.sources.origin import LISTED_BY_DRIVER, SEARCH, STREAMED, STREAMED_CONTENT
from mineru_spark.spark.sources.search import Findings, Search
from mineru_spark.spark.sources.spark_reader import read_by_spark

# Begins the name of each query of `parse_stream`. Spark puts the name into the description of the query's jobs.
QUERY_NAME = "mineru_spark_stream_"
_USE_SPARKS_OWN = 'Use spark.readStream.format("binaryFile") for this.'


def watch(spark: SparkSession, files: Files, search: Search) -> DataFrame:
    """The stream, with the columns of Spark's `binaryFile` reader."""
    reader = for_executors(spark, files, search.base)
    if not reader and is_connect(spark):
        raise UsageError(f"The executors cannot list {search.base}, which a stream over Spark Connect needs.")
    ticks = spark.readStream.format("rate-micro-batch").options(rowsPerBatch=1, numPartitions=1).load()
    listed = ticks.select("value").mapInArrow(partial(_list_files, search.to_json(), reader), listing.PACK_SCHEMA)
    unreachable = f"In this store only parse_stream may use a stream's column content. {_USE_SPARKS_OWN}"
    content = listing.content_column(reader) if reader else F.raise_error(unreachable).cast("binary")
    mark, by_driver = {STREAMED: True}, {} if reader else {LISTED_BY_DRIVER: True}
    return listed.select(
        F.col("path").alias("path", metadata={SEARCH: search.to_json(), **mark, **by_driver}),
        F.timestamp_millis("millis").alias("modificationTime", metadata=mark),
        F.col("length").alias("length", metadata=mark),
        content.alias("content", metadata={STREAMED_CONTENT: True, **mark}),
    )


def _list_files(search_json: str, reader: Files | None, ticks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """In a task: the search's documents. With no `reader`, they are those that `listing_handed_over` gave."""
    search, task = Search.from_json(search_json), TaskContext.get()
    if not (numbers := [number for batch in ticks for number in batch.column(0).to_pylist()]) or not task:
        return
    is_in_a_query = task.getLocalProperty("sql.streaming.queryId")
    if max(numbers) and is_in_a_query and QUERY_NAME not in (task.getLocalProperty("spark.job.description") or ""):
        raise UsageError(f"Any sink but parse_stream would now get every file a second time. {_USE_SPARKS_OWN}")
    if reader:
        packs = listing.packed(found for found in search.walk(reader) if search.takes(found[0]))
    elif (handed := task.getLocalProperty(_property_for(search))) is not None:
        packs = map(base64.b64decode, handed.split())
    else:
        raise UsageError(f"Only the driver can list {search.base}. Give its stream to a parse_stream of its own.")
    for each in packs:
        yield from unpack(each).to_batches()


def _property_for(search: Search) -> str:
    return f"mineru_spark.listing.{digest(search.to_json())}"


@contextmanager
def listing_handed_over(spark: SparkSession, search: Search) -> Iterator[None]:
    """List the files on the driver, for a store that no task reaches. The jobs of this thread carry the listing."""
    packs = Findings.of(search, locate(spark, search.base)[0]).documents
    spark.sparkContext.setLocalProperty(_property_for(search), b" ".join(map(base64.b64encode, packs)).decode())
    try:
        yield
    finally:
        spark.sparkContext.setLocalProperty(_property_for(search), None)  # type: ignore[arg-type]


def with_content(rows: DataFrame, search: Search, path: str, content: str) -> DataFrame:
    """Listed rows with their files' bytes in the column `content`. A union may have rows from several stores."""
    spark, store = rows.sparkSession, F.regexp_extract(named(path), "^[^/]*(//[^/]*)?", 0)
    length = F.col("length") if "length" in rows.columns else F.lit(1)
    parts = []
    for name, example in rows.groupBy(store).agg(F.max(named(path))).collect():
        files, some = locate(spark, example)[0], rows.where(store == name)
        # Look for the search's folder where possible, since the one file may have just been deleted.
        if reader := for_executors(spark, files, search.base if search.covers(example) else example):
            bytes_of_file = listing.content_column(reader, named(path), length)
            parts.append(some.repartition(task_slots(spark)).withColumn(content, bytes_of_file))
        else:
            read = read_by_spark(spark, files, search, Findings.of(search, files))
            read = read.withColumnsRenamed({"path": path, "content": content})
            # Joined on the length too, so that a limit on it keeps Spark from reading a file that is too large.
            keys = [path, *({"length"} & set(rows.columns))]
            parts.append(some.join(read.select(*map(named, [*keys, content])), keys))
    return reduce(lambda one, other: one.unionByName(other), parts or [without_content(rows, content)])


def without_content(rows: DataFrame, content: str) -> DataFrame:
    """Listed rows with nulls in the column `content`, for work that needs no file's bytes."""
    return rows.withColumn(content, F.lit(None).cast("binary"))
