"""A document whose newer file fails keeps the rows of its last good one, with the status `stale`."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import CODES_FOR_A_MODEL, Code
from mineru_spark.core.labels import Status
from mineru_spark.spark.hidden_columns import DOCUMENT, LAST_GOOD
from mineru_spark.spark.inputs import YIELDING_COLUMNS
from mineru_spark.spark.schemas import named
from mineru_spark.spark.storage.declared import DOCUMENT_COLUMNS

# What describes the kept rows. The error and the caller's columns are those of the newer file.
_KEPT_COLUMNS = [
    *(name for name in DOCUMENT_COLUMNS if name not in ("status", "error", *YIELDING_COLUMNS)),
    "parsed_at",
]


def has_failed() -> Column:
    return F.col("status") == Status.FAILED.value


def keeping_good_rows(new: DataFrame, stored: DataFrame) -> DataFrame | None:
    """The rows of a commit, in which each failure that would replace good rows is made `stale`. None if there is none.

    `stored` is the table `documents`.
    """
    good = stored.where(~has_failed()).select("doc_id", F.struct(*_KEPT_COLUMNS).alias(LAST_GOOD))
    is_other_file = ~F.col("content_sha256").eqNullSafe(F.col(LAST_GOOD)["content_sha256"])
    # The same file fails for good only where the run asks for that: with no model, or for pages that it has not.
    is_as_asked = F.col("error.code").isin(*CODES_FOR_A_MODEL, Code.EMPTY.value)
    failures = new.where(has_failed()).select("doc_id", "content_sha256", "error")
    kept = failures.join(good, "doc_id").where(is_other_file | ~is_as_asked).select("doc_id", LAST_GOOD)
    if kept.isEmpty():
        return None
    when_stale = {name: F.col(LAST_GOOD)[name] for name in _KEPT_COLUMNS}
    when_stale |= {"status": F.lit(Status.STALE.value), DOCUMENT: F.lit(None)}
    is_stale = F.isnotnull(LAST_GOOD)
    columns = (
        F.when(is_stale, when_stale[name]).otherwise(named(name)).alias(name) if name in when_stale else named(name)
        for name in new.columns
    )
    return new.join(kept, "doc_id", "left").select(*columns)
