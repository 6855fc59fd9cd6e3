"""What an output of an earlier release lacks: `cells`, `fields` and the newer columns of `chunks`."""

from collections.abc import Callable

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.records import Block, Chunk, PageRow
from mineru_spark.spark import udfs
from mineru_spark.spark.hidden_columns import DOCUMENT
from mineru_spark.spark.schemas import field_names
from mineru_spark.spark.storage.table import Table

ADDED_TABLES = ("cells", "fields")


def pages_with_blocks(pages: DataFrame, blocks: DataFrame) -> DataFrame:
    """`doc_id`, and its pages in order with their blocks, as JSON."""
    # Both structs begin with their index, by which they sort.
    of_page = F.sort_array(F.collect_list(F.struct(*field_names(Block)))).alias("blocks")
    key = ["doc_id", "page_index"]
    joined = pages.join(blocks.groupBy(*key).agg(of_page), key, "left")
    in_order = F.sort_array(F.collect_list(F.struct(*field_names(PageRow), "blocks")))
    return joined.groupBy("doc_id").agg(F.to_json(in_order).alias("pages"))


def additions(table: Callable[[str], Table]) -> DataFrame:
    """Rows for a commit. They come from the tables alone, so no file is read, and each chunk keeps its text."""
    in_order = F.sort_array(F.collect_list(F.struct(*field_names(Chunk))))
    chunks = table("chunks").read().groupBy("doc_id").agg(F.to_json(in_order).alias("chunks"))
    pages = pages_with_blocks(table("pages").read(), table("blocks").read())
    rows = table("documents").read().select("doc_id", "title").join(pages, "doc_id").join(chunks, "doc_id", "left")
    return rows.select("doc_id", udfs.additions(F.col("title"), F.col("pages"), F.col("chunks")).alias(DOCUMENT))
