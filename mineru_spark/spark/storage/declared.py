"""Every table of an output: its columns, its key, and how its rows are built. A new table is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.records import Block, Cell, Chunk, Document, Field, Page, PageRow, SkippedMember
from mineru_spark.spark.schemas import spark_type
from mineru_spark.spark.storage.summary import Summary


@dataclass(frozen=True)
class DeclaredTable:
    """One table of an output, whatever its format."""

    # Our own columns. `doc_id` and the input's other columns have the caller's types, so they are not among them.
    schema: T.StructType
    key: list[str]
    # For a table with rows for each document: from an assembled Document and the run's id, the array of those rows.
    build: Callable[[Column, str], Column] | None = None


def _columns(*parts: T.StructType, **more: T.DataType) -> T.StructType:
    added = (T.StructField(name, kind) for name, kind in more.items())
    return T.StructType([*(field for part in parts for field in part), *added])


def _field(name: str) -> Callable[[Column, str], Column]:
    """Builds a table from the Document's list of that name, unchanged."""
    return lambda document, _: document[name]


def _pages_with_run_id(document: Column, run_id: str) -> Column:
    return F.transform(document["pages"], lambda page: page.withField("run_id", F.lit(run_id)))


_TEXT, _FLAG, _TIME = T.StringType(), T.BooleanType(), T.TimestampType()
# The fields of a Document that are columns of `documents`. Its lists are the other tables.
_OF_DOCUMENT = T.StructType([each for each in spark_type(Document) if not isinstance(each.dataType, T.ArrayType)])

# These change together, in one commit. `documents` is written last, so a document that is there is whole.
DOCUMENT_TABLES = {
    "blocks": DeclaredTable(spark_type(Block), ["doc_id", "page_index", "block_index"], _field("blocks")),
    "pages": DeclaredTable(_columns(spark_type(PageRow), run_id=_TEXT), ["doc_id", "page_index"], _pages_with_run_id),
    "chunks": DeclaredTable(spark_type(Chunk), ["doc_id", "chunk_index"], _field("chunks")),
    "cells": DeclaredTable(spark_type(Cell), ["doc_id", "table_id", "row_index", "column_index"], _field("cells")),
    "fields": DeclaredTable(spark_type(Field), ["doc_id", "page_index", "field_index"], _field("fields")),
    "documents": DeclaredTable(
        _columns(
            _columns(input_key=_TEXT),
            _OF_DOCUMENT,
            parsed_at=_TIME,
            will_retry=_FLAG,
            run_id=_TEXT,
            root_doc_id=_TEXT,
            skipped_members=spark_type(list[SkippedMember]),
        ),
        ["doc_id"],
    ),
}
# These are written when a run ends.
RUN_TABLES = {
    "runs": DeclaredTable(spark_type(Summary, long=True), ["run_id"]),
    "skipped": DeclaredTable(_columns(run_id=_TEXT, path=_TEXT, length=T.LongType(), reason=_TEXT), ["run_id", "path"]),
}
# What users query. These have the output's format.
PUBLIC_TABLES = DOCUMENT_TABLES | RUN_TABLES
# The job's own records, which are always Parquet.
_INTERNAL_TABLES = {
    "page_results": DeclaredTable(
        _columns(
            _columns(content_sha256=_TEXT),
            spark_type(Page),
            will_retry=_FLAG,
            fingerprint=_TEXT,
            run_id=_TEXT,
            stored_at=_TIME,
        ),
        ["content_sha256", "page_index", "fingerprint"],
    ),
    "page_owners": DeclaredTable(_columns(owner=_TEXT, content_sha256=_TEXT), ["owner", "content_sha256"]),
}
TABLES = PUBLIC_TABLES | _INTERNAL_TABLES
DOCUMENT_COLUMNS = _OF_DOCUMENT.names
