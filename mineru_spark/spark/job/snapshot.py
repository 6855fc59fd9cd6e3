"""A DataFrame's rows, computed now and held compressed on the driver, so that they outlast a change of their source."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from mineru_spark.spark.packs import pack, unpack


def packs_of(rows: DataFrame) -> list[bytes]:
    """The rows in their order, a pack for each of Arrow's batches."""

    def pack_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.record_batch([pa.array([pack(pa.Table.from_batches([batch]))])], names=["pack"])

    return [row[0] for row in rows.mapInArrow(pack_batches, "pack binary").collect()]


def snapshot(rows: DataFrame) -> tuple[DataFrame, int]:
    """The same rows in a frame that no longer reads their source, and their count."""

    def unpack_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for each in batch.column(0):
                yield from unpack(each.as_py()).to_batches()

    packs = packs_of(rows)
    held = rows.sparkSession.createDataFrame([(each,) for each in packs], "pack binary").coalesce(max(1, len(packs)))
    return held.mapInArrow(unpack_batches, rows.schema), sum(len(unpack(each)) for each in packs)
