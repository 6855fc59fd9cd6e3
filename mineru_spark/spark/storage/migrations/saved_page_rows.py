"""Rows of `parse_pages` that a user saved with an earlier release, brought up to date as they are read."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.records import Page
from mineru_spark.spark.schemas import spark_type

# What `parse_pages` has given in every release. Rows that lack one of these are no rows of it.
_FIRST_COLUMNS = (
    *("page_index", "status", "error", "route", "route_reason", "markdown", "width", "height", "seconds"),
    *("prompt_tokens", "completion_tokens", "model_revision", "blocks"),
)


def with_later_columns(pages: DataFrame) -> DataFrame:
    """The rows with a null in each column that was added after they were saved."""
    absent = [field for field in spark_type(Page) if field.name not in (*_FIRST_COLUMNS, *pages.columns)]
    return pages.withColumns({field.name: F.lit(None).cast(field.dataType) for field in absent}) if absent else pages
