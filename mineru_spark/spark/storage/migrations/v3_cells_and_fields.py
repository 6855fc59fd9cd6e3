"""Format 3: the tables `cells`, `fields` and `page_owners`, and the ids and token counts of `chunks`."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.hidden_columns import DOCUMENT
from mineru_spark.spark.storage.migrations.step import Step
from mineru_spark.spark.storage.repair import remove_doubled_rows
from mineru_spark.spark.storage.tables import Tables
from mineru_spark.spark.storage.upgrade import additions


def _add_tables(tables: Tables) -> None:
    if tables["documents"].exists():
        remove_doubled_rows(tables)  # their chunks could not be told apart
        tables.owners.note_all(tables["documents"].read())
        tables.draft_commit(additions(tables.__getitem__)).apply()


def _computed(name: str, tables: Tables) -> DataFrame:
    return additions(tables.__getitem__).select("doc_id", F.inline(f"{DOCUMENT}.{name}"))


STEP = Step(_add_tables, {name: partial(_computed, name) for name in ("cells", "fields")})
