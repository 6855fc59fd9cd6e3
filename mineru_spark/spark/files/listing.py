"""A listing as a DataFrame, whose tasks read the files in Python."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from weakref import WeakKeyDictionary

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.packs import pack, unpack

SPARK_MAX_BYTES = 2**31 - 16
FILES_PER_PACK = 10_000
PACK_SCHEMA = "path string, length long, millis long"
_COLUMNS = pa.schema([("path", pa.string()), ("length", pa.int64()), ("millis", pa.int64())])

# The frames that are a whole listing and nothing else. Any of their rows can be made again without a scan.
READERS: WeakKeyDictionary[DataFrame, Files] = WeakKeyDictionary()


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

    def list_files(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for each in batch.column(0):
                yield from unpack(each.as_py()).to_batches()

    held = spark.createDataFrame([(each,) for each in packs], "pack binary").coalesce(len(packs))
    return held.mapInArrow(list_files, PACK_SCHEMA)


def rows_of(spark: SparkSession, packs: Sequence[bytes], files: Files, tasks: int) -> DataFrame:
    """The columns of Spark's `binaryFile` reader. `files` must be those that a task reaches."""
    listing, modified = paths_of(spark, packs).repartition(tasks), F.timestamp_millis("millis")
    return listing.select("path", modified.alias("modificationTime"), "length", content_column(files).alias("content"))


def content_column(files: Files, path: Column | str = "path", length: Column | str = "length") -> Column:
    """A column that reads each file's bytes. Spark moves filters below it and drops it where it is unused."""

    @F.pandas_udf("binary")  # type: ignore[call-overload]
    def read_file(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        for paths, sizes in batches:
            for file, size in zip(paths, sizes, strict=True):
                yield pd.Series([_content(files, file, size)], dtype=object)

    return read_file(path, length)


def _content(files: Files, path: str, size: int) -> bytes | None:
    """A file's bytes; empty if it cannot be read, which beside a length becomes the error `unreadable`."""
    try:
        return None if size > SPARK_MAX_BYTES else files.read(path) if size else b""
    except (OSError, ValueError):
        return b""
