"""Puts the rows of `pages` and `blocks` together again, for work on whole documents."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.records import Block, PageRow
from mineru_spark.spark.schemas import field_names


def pages_with_blocks(pages: DataFrame, blocks: DataFrame) -> DataFrame:
    """`doc_id`, and its pages in order with their blocks, as JSON."""
    # Both structs begin with their index, by which they sort.
    of_page = F.sort_array(F.collect_list(F.struct(*field_names(Block)))).alias("blocks")
    key = ["doc_id", "page_index"]
    joined = pages.join(blocks.groupBy(*key).agg(of_page), key, "left")
    in_order = F.sort_array(F.collect_list(F.struct(*field_names(PageRow), "blocks")))
    return joined.groupBy("doc_id").agg(F.to_json(in_order).alias("pages"))
