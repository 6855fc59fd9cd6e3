"""The rows of files inside files. They are written, tried again and removed with the input file that holds them."""

from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.records import INNER_MARK


def input_id(documents: DataFrame) -> Column:
    """For each row of `documents`, the id of the input's row that it came from."""
    is_text = documents.schema["doc_id"].dataType.simpleString() == "string"
    return F.coalesce("root_doc_id", "doc_id") if is_text else F.col("doc_id")


def of_inputs(documents: DataFrame, ids: DataFrame) -> DataFrame:
    """The documents that came from the input's rows with these ids, inner ones included."""
    given = ids.select(F.col("doc_id").alias("_mineru_input_id"))
    return documents.join(given, input_id(documents) == F.col("_mineru_input_id"), "semi")


def is_inside_any(doc_id: str, outer_ids: set[Any]) -> bool:
    """Whether an id is that of a file inside one of these, at any depth."""
    while doc_id := doc_id.rpartition(INNER_MARK)[0]:
        if doc_id in outer_ids:
            return True
    return False
