"""Mends an output whose rows were doubled, as two runs of an earlier release could do when one had stalled."""

from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.errors import Code
from mineru_spark.core.labels import Status
from mineru_spark.spark.hidden_columns import DOCUMENT, SHARED
from mineru_spark.spark.schemas import named
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.declared import DOCUMENT_TABLES
from mineru_spark.spark.storage.tables import Tables

# Two runs give different values here for the very same reading.
_OF_THE_RUN = {"seconds", "cpu_seconds", "prompt_tokens", "completion_tokens", "run_id"}
_MIXED = "Two runs wrote different rows for this document at once. The next parse builds them again from stored pages."


def remove_doubled_rows(tables: Tables) -> int:
    """Leave one row for each key in every table. Returns how many documents were mended.

    Where the doubles differ, nothing tells which row goes with which. Such a document becomes `partial`, and the
    next run builds it again.
    """
    if not tables["documents"].exists():
        return 0
    rows = {name: tables[name].read() for name in DOCUMENT_TABLES if tables[name].exists()}
    suspects = reduce(
        lambda some, more: some.union(more), (_doubled(rows[name], DOCUMENT_TABLES[name].key) for name in rows)
    )
    doubled, delete = staging.materialize(tables.location, suspects.distinct())
    if count := int(doubled.count()):
        affected = {name: each.join(doubled, "doc_id", "semi") for name, each in rows.items()}
        tables.draft_commit(_once_each(affected)).apply(remove_first=True)
    delete()
    return count


def _doubled(rows: DataFrame, key: list[str]) -> DataFrame:
    """The `doc_id` of each key that has several rows."""
    return rows.groupBy(*key).count().where("count > 1").select("doc_id")


def _once_each(rows: dict[str, DataFrame]) -> DataFrame:
    """Rows for a commit: the newest row of each document, with one row for each key of the other tables."""
    documents = rows.pop("documents")
    newest = F.max_by(F.struct(*map(named, documents.columns)), "parsed_at").alias(SHARED)
    differs = F.count_distinct(F.struct("content_sha256", "markdown", "input_key")) > 1
    joined = documents.groupBy("doc_id").agg(newest, differs.alias("differs"))
    for name, each in rows.items():
        columns = [column for column in each.columns if column != "doc_id"]
        versions = F.count_distinct(F.to_json(F.struct(*(named(c) for c in columns if c not in _OF_THE_RUN))))
        by_key = each.groupBy(*DOCUMENT_TABLES[name].key).agg(
            F.first(F.struct(*map(named, columns))).alias("row"), versions.alias("versions")
        )
        parts = by_key.groupBy("doc_id").agg(F.collect_list("row").alias(name), F.max("versions").alias("versions"))
        joined = joined.join(parts, "doc_id", "left")
        joined = joined.withColumn("differs", F.col("differs") | F.coalesce(F.col("versions") > 1, F.lit(False)))
        joined = joined.drop("versions")
    error = F.struct(F.lit(Code.CRASHED.value).alias("code"), F.lit(_MIXED).alias("message"))
    flagged = {"status": F.lit(Status.PARTIAL.value), "error": error, "will_retry": F.lit(True)}

    def value(name: str) -> Column:
        stored = F.col(SHARED)[name]
        return F.when(F.col("differs"), flagged[name]).otherwise(stored) if name in flagged else stored

    return joined.select(*(value(name).alias(name) for name in documents.columns), F.struct(*rows).alias(DOCUMENT))
