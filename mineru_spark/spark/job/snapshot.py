"""A DataFrame's rows, computed now and held compressed on the driver, so that they outlast a change of their source."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from mineru_spark.spark.packs import frame_of_packs, pack, unpack


def packs_of(rows: DataFrame) -> list[bytes]:
    """The rows in their order, a pack for each of Arrow's batches."""

    def pack_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.record_batch([pa.array([pack(pa.Table.from_batches([batch]))])], names=["pack"])

    return [row[0] for row in rows.mapInArrow(pack_batches, "pack binary").collect()]


def snapshot(rows: DataFrame) -> tuple[DataFrame, int]:
    """The same rows in a frame that no longer reads their source, and their count."""
    packs = packs_of(rows)
    return frame_of_packs(rows.sparkSession, packs, rows.schema), sum(len(unpack(each)) for each in packs)
