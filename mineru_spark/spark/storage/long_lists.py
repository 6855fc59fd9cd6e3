"""A document's long lists, compressed for the way to their tables.

Spark holds a row whole, and copies it at each step. A sheet's million cells would be 300 MB of that row, and are a
twentieth of that here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from mineru_spark.core.records import Document
from mineru_spark.spark.packs import pack, unpack
from mineru_spark.spark.schemas import adapter, spark_type

# For each list that can be long, the rows that make about 10 MB. A longer list is cut into slices of this length.
ROWS_PER_SLICE = {"cells": 30_000, "chunks": 3_000}
SLICES = "slices"


@dataclass
class Slice:
    """Some of a document's rows for one table, as a pack."""

    table: str
    rows: bytes


@dataclass
class SlicedDocument(Document):
    """A Document whose long lists are empty, since all their rows are in `slices`."""

    slices: list[Slice] = field(default_factory=list)


def sliced(document: Document, rows_per_slice: dict[str, int]) -> SlicedDocument:
    """Moves the rows of the document's long lists into slices."""
    result = SlicedDocument(**vars(document))
    for table, count in rows_per_slice.items():
        if len(rows := getattr(document, table)) > count:
            result.slices += (Slice(table, _compressed(rows[at : at + count])) for at in range(0, len(rows), count))
            rows.clear()
    return result


def _compressed(records: list[Any]) -> bytes:
    columns = {}
    for each in fields(records[0]):
        values = adapter(list[each.type]).dump_python(list(map(attrgetter(each.name), records)))  # type: ignore[name-defined]
        columns[each.name] = pa.array(values, to_arrow_type(spark_type(each.type)))
    return pack(pa.table(columns))


def rows_of_slices(documents: DataFrame, slices: Column, table: str, schema: T.StructType) -> DataFrame:
    """The rows that the documents' slices hold for a table. `schema` is that of the rows, with `doc_id` first."""

    def opened(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for doc_id, data in zip(*batch.columns, strict=True):
                rows = unpack(data.as_py())
                yield from rows.add_column(0, "doc_id", pa.repeat(doc_id, len(rows))).to_batches()

    of_table = documents.select("doc_id", F.inline(slices)).where(F.col("table") == table)
    return of_table.select("doc_id", "rows").mapInArrow(opened, schema)  # type: ignore[arg-type]
