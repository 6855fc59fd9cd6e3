"""Format 2: every row belongs to a row of `documents`. A killed run of d75e703 could leave rows that do not."""

from functools import reduce

from mineru_spark.spark.storage.declared import DOCUMENT_TABLES
from mineru_spark.spark.storage.migrations.step import Step
from mineru_spark.spark.storage.tables import Tables


def _remove_orphans(tables: Tables) -> None:
    ids = {name: tables[name].read().select("doc_id") for name in DOCUMENT_TABLES if tables[name].exists()}
    whole = ids.pop("documents", None)
    if ids:
        parts = reduce(lambda some, more: some.union(more), ids.values()).distinct()
        tables.remove(parts if whole is None else parts.join(whole, "doc_id", "anti"))


STEP = Step(_remove_orphans)
