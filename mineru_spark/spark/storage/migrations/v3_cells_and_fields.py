"""Format 3: the tables `cells`, `fields` and `page_owners`, and the ids and token counts of `chunks`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.assemble.chunking.chunk_columns import set_chunk_columns
from mineru_spark.assemble.chunking.measure import Measure
from mineru_spark.assemble.fields.rows import fields_of
from mineru_spark.assemble.passages import passages_of
from mineru_spark.assemble.values.cells import cells_of
from mineru_spark.core.records import Cell, Chunk, Field, Page
from mineru_spark.spark import udfs
from mineru_spark.spark.hidden_columns import DOCUMENT
from mineru_spark.spark.schemas import adapter, field_names
from mineru_spark.spark.storage.migrations.step import Step
from mineru_spark.spark.storage.page_json import pages_with_blocks
from mineru_spark.spark.storage.repair import remove_doubled_rows
from mineru_spark.spark.storage.tables import Tables


@dataclass
class Additions:
    """The rows that one document gains."""

    chunks: list[Chunk]
    cells: list[Cell]
    fields: list[Field]


def additions(title: str | None, pages: list[Page], chunks: list[Chunk]) -> Additions:
    """Compute a document's cells and fields from its stored blocks. Each chunk keeps its text."""
    set_chunk_columns(chunks, pages, title, Measure(), 0)
    cells, conventions = cells_of(passages_of(pages), [block for page in pages for block in page.blocks])
    return Additions(chunks, cells, fields_of(pages, cells, conventions))


def _additions_of_rows(rows: udfs.Rows) -> Iterator[Additions]:
    for title, pages, chunks in rows:
        yield additions(title, adapter(list[Page]).validate_json(pages), adapter(list[Chunk]).validate_json(chunks))


def _commit_rows(tables: Tables) -> DataFrame:
    """Each `doc_id` with its Additions in DOCUMENT."""
    in_order = F.sort_array(F.collect_list(F.struct(*field_names(Chunk))))
    chunks = tables["chunks"].read().groupBy("doc_id").agg(F.to_json(in_order).alias("chunks"))
    pages = pages_with_blocks(tables["pages"].read(), tables["blocks"].read())
    rows = tables["documents"].read().select("doc_id", "title").join(pages, "doc_id").join(chunks, "doc_id", "left")
    columns = F.coalesce("title", F.lit("")), F.col("pages"), F.coalesce("chunks", F.lit("[]"))
    return rows.select("doc_id", udfs.row_udf("additions", Additions, _additions_of_rows)(*columns).alias(DOCUMENT))


def _add_tables(tables: Tables) -> None:
    if tables["documents"].exists():
        remove_doubled_rows(tables)  # their chunks could not be told apart
        tables.owners.record_all(tables["documents"].read())
        tables.draft_commit(_commit_rows(tables)).apply()


def _rows_before_migrating(name: str, tables: Tables) -> DataFrame:
    return _commit_rows(tables).select("doc_id", F.inline(f"{DOCUMENT}.{name}"))


STEP = Step(_add_tables, {name: partial(_rows_before_migrating, name) for name in ("cells", "fields")})
