"""Long lists, compressed to about ten bytes a row, so that millions of files or cells fit in memory."""

import pyarrow as pa
import pyarrow.parquet as pq


def pack(rows: pa.Table) -> bytes:
    """Compress rows into a pack, which is a small Parquet file in memory."""
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="zstd", use_dictionary=False, write_statistics=False)
    return sink.getvalue().to_pybytes()


def unpack(packed: bytes) -> pa.Table:
    """The rows of a pack."""
    return pq.ParquetFile(pa.BufferReader(bytes(packed))).read(use_threads=False)
