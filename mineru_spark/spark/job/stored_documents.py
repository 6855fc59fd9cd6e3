"""Gathers each document's rows from an output's tables, as the one JSON text that extraction reads."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import Code
from mineru_spark.core.labels import FormatReason
from mineru_spark.spark.storage.output import Output
from mineru_spark.spark.storage.table import Ids

# About a thousand pages. A document's rows go to one task in one piece.
MAX_CHARACTERS = 3_000_000
_COLUMNS = {
    "pages": "page_index route_reason width height",
    "blocks": "page_index block_index block_id type bbox content source error confidence spans",
    "cells": "table_id row_index column_index row_span column_span text number unit is_header row_header "
    "column_header page_index block_id error date scale bbox confidence",
    "fields": "page_index field_index name label value kind checked bbox block_id confidence",
}


def with_records(output: Output) -> DataFrame:
    """The rows of `documents` that get a record: all but sound archives, and the XML that an e-invoice carries."""
    documents = output.documents.where("page_count > 0 OR status != 'ok'")
    return documents.join(_xml_inside(output).select("doc_id"), "doc_id", "anti")


def gathered(output: Output, ids: Ids) -> DataFrame:
    """`doc_id`, and `document`, which is a StoredDocument as JSON."""
    is_too_long = F.coalesce(F.length("markdown") > MAX_CHARACTERS, F.lit(False))
    message = f"The document has over {MAX_CHARACTERS} characters, so nothing is extracted from it."
    refusal = F.struct(F.lit(Code.TOO_LARGE.value).alias("code"), F.lit(message).alias("message"))
    documents = ids.rows_in(output.documents)
    rows = documents.select("doc_id", F.when(is_too_long, refusal).otherwise(F.col("error")).alias("error"))
    readable = Ids(documents.where(~is_too_long).select("doc_id"), ids.first, ids.last)
    for name, columns in _COLUMNS.items():
        of_table = readable.rows_in(getattr(output, name)).groupBy("doc_id")
        rows = rows.join(of_table.agg(F.collect_list(F.struct(*columns.split())).alias(name)), "doc_id", "left")
    inner = _xml_inside(output).join(ids.frame.toDF("holder"), "holder", "semi").join(output.blocks, "doc_id")
    xml = inner.groupBy(F.col("holder").alias("doc_id")).agg(F.sort_array(F.collect_list("content")).alias("xml"))
    whole = F.to_json(F.struct("error", *_COLUMNS, "xml"))
    return rows.join(xml, "doc_id", "left").select("doc_id", whole.alias("document"))


def _xml_inside(output: Output) -> DataFrame:
    """The `doc_id` of each XML file that lies inside a PDF, and the id of that `holder`."""
    xml = output.pages.where(F.col("route_reason") == FormatReason.XML.value).select("doc_id")
    inner = output.documents.where(F.isnotnull("root_doc_id")).join(xml, "doc_id", "semi")
    # Ours yields its name to a column of the caller's.
    parent = "mineru_parent_id" if "mineru_parent_id" in inner.columns else "parent_id"
    inner = inner.select("doc_id", F.col(parent).cast(inner.schema["doc_id"].dataType).alias("holder"))
    pdfs = output.pages.where(~F.split("route_reason", ",")[0].isin([each.value for each in FormatReason]))
    return inner.join(pdfs.select(F.col("doc_id").alias("holder")), "holder", "semi")
