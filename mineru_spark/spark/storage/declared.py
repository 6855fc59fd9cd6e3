"""The columns that each table has, whatever its files hold. They follow the records."""

from functools import cache

from pyspark.sql import types as T

from mineru_spark.core.records import Block, Cell, Chunk, Document, Field, Page, PageRow
from mineru_spark.spark.schemas import field_names, spark_type
from mineru_spark.spark.storage.summary import Summary

# `documents` is written last, so a document that is there is whole.
TABLE_KEYS = {
    "blocks": ["doc_id", "page_index", "block_index"],
    "pages": ["doc_id", "page_index"],
    "chunks": ["doc_id", "chunk_index"],
    "cells": ["doc_id", "table_id", "row_index", "column_index"],
    "fields": ["doc_id", "page_index", "field_index"],
    "documents": ["doc_id"],
}
RUN_TABLE_KEYS = {"runs": ["run_id"], "skipped": ["run_id", "path"]}
DOCUMENT_COLUMNS = [name for name in field_names(Document) if name not in TABLE_KEYS]
_RUN_ID = T.StructField("run_id", T.StringType())


@cache
def declared_schema(table: str) -> T.StructType:
    """Our own columns. `doc_id` and the rest of `documents` have the caller's types, so they are not among them."""
    if table == "documents":
        of_record = [spark_type(Document)[name] for name in DOCUMENT_COLUMNS]
        schema = T.StructType([T.StructField("input_key", T.StringType()), *of_record])
        return schema.add("parsed_at", T.TimestampType()).add("will_retry", T.BooleanType()).add(_RUN_ID)
    if table == "pages":
        return spark_type(PageRow).add(_RUN_ID)
    if table == "page_results":
        schema = T.StructType([T.StructField("content_sha256", T.StringType()), *spark_type(Page)])
        schema.add("will_retry", T.BooleanType()).add("fingerprint", T.StringType()).add("run_id", T.StringType())
        return schema.add("stored_at", T.TimestampType())
    if table == "page_owners":
        return T.StructType().add("owner", T.StringType()).add("content_sha256", T.StringType())
    if table == "skipped":
        schema = T.StructType([_RUN_ID]).add("path", T.StringType())
        return schema.add("length", T.LongType()).add("reason", T.StringType())
    if table == "runs":
        return spark_type(Summary, long=True)
    return spark_type({"blocks": Block, "chunks": Chunk, "cells": Cell, "fields": Field}[table])
