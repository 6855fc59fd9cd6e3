"""A listing as a DataFrame, whose tasks read the files in Python."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.spark.cluster import frame_of
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.packs import frame_of_packs, pack, unpack

SPARK_MAX_BYTES = 2**31 - 16
FILES_PER_PACK = 10_000
# The optimizer copies and compares a plan many times, so a longer list costs more than it saves.
FILES_IN_A_PLAN = 1000
PACK_SCHEMA = "path string, length long, millis long"
_COLUMNS = pa.schema([("path", pa.string()), ("length", pa.int64()), ("millis", pa.int64())])


def packed(listed: Iterable[Listed]) -> Iterator[bytes]:
    """Compress a listing into packs of FILES_PER_PACK files each."""
    remaining = iter(listed)
    while some := list(islice(remaining, FILES_PER_PACK)):
        paths, sizes, times = zip(*some, strict=True)
        yield pack(pa.table([paths, sizes, [round(time * 1000) for time in times]], schema=_COLUMNS))


def unpacked(packs: Iterable[bytes]) -> Iterator[Listed]:
    """The listing that `packed` compressed."""
    for each in packs:
        for path, size, millis in zip(*unpack(each).to_pydict().values(), strict=True):
            yield path, size, millis / 1000


def paths_of(spark: SparkSession, packs: Sequence[bytes]) -> DataFrame:
    """A DataFrame of the packed files' `path`, `length` and `millis`, their modification time."""
    return frame_of_packs(spark, packs, PACK_SCHEMA)


def paths_in_plan(spark: SparkSession, packs: Sequence[bytes]) -> DataFrame:
    """The same for a job's own use: a short listing is written into the plan, which saves two Python workers.

    Spark takes such a frame for tiny, and would broadcast its files in a caller's join.
    """
    if len(packs) > 1 or len(rows := unpack(packs[0])) > FILES_IN_A_PLAN:
        return paths_of(spark, packs)
    schema = T.StructType().add("path", T.StringType()).add("length", T.LongType()).add("millis", T.LongType())
    return frame_of(spark, rows.to_pylist(), schema)


def rows_of(paths: DataFrame, files: Files, most_bytes: int = SPARK_MAX_BYTES) -> DataFrame:
    """The columns of Spark's `binaryFile` reader. `files` must be those that a task reaches."""
    modified, content = F.timestamp_millis("millis"), content_column(files, most_bytes=most_bytes)
    return paths.select("path", modified.alias("modificationTime"), "length", content.alias("content"))


def content_column(
    files: Files, path: Column | str = "path", length: Column | str = "length", most_bytes: int = SPARK_MAX_BYTES
) -> Column:
    """A column that reads each file's bytes, or is null for one that is too long.

    Spark moves filters below it and drops it where it is unused.
    """

    @F.pandas_udf(T.BinaryType())  # type: ignore[call-overload]
    def read_file(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for paths, sizes in batches:
            for file, size in zip(paths, sizes, strict=True):
                yield pd.Series([None if size > most_bytes else _content(files, file, size)], dtype=object)

    return read_file(path, length)


def _content(files: Files, path: str, size: int) -> bytes:
    """A file's bytes; empty if it cannot be read, which beside a length becomes the error `unreadable`."""
    try:
        return files.read(path) if size else b""
    except (OSError, ValueError):
        return b""
