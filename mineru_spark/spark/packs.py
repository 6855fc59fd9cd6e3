"""Long lists, compressed to about ten bytes a row, so that millions of files or cells fit in memory."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType


def pack(rows: pa.Table) -> bytes:
    """Compress rows into a pack, which is a small Parquet file in memory."""
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return sink.getvalue().to_pybytes()


def unpack(packed: bytes) -> pa.Table:
    """The rows of a pack."""
    return pq.ParquetFile(pa.BufferReader(bytes(packed))).read(use_threads=False)


def frame_of_packs(spark: SparkSession, packs: Sequence[bytes], schema: StructType | str) -> DataFrame:
    """A DataFrame of the packs' rows, which tasks unpack."""

    def unpack_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for each in batch.column(0):
                yield from unpack(each.as_py()).to_batches()

    held = spark.createDataFrame([(each,) for each in packs], "pack binary").coalesce(max(1, len(packs)))
    return held.mapInArrow(unpack_batches, schema)
