"""Format 4: the column `run_id` is ours, and so is the table `skipped`, which the next run writes."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.storage.declared import TABLES
from mineru_spark.spark.storage.migrations.step import Step
from mineru_spark.spark.storage.tables import Tables


def _rename_users_run_id(tables: Tables) -> None:
    """A column of the input that was called `run_id` keeps its values as `input_run_id`."""
    documents = tables["documents"]
    if not documents.exists():
        return
    stored = {name.lower(): name for name in documents.stored_columns()}
    if "run_id" not in stored:
        return
    rows = documents.read()
    # Finishing a killed run's commit may have added our own column, with nothing in it.
    if dict(rows.dtypes)[stored["run_id"]] != "string" or not rows.where(F.isnotnull("run_id")).isEmpty():
        name = "input_run_id"
        while name in stored:
            name = f"input_{name}"
        documents.rename_column(stored["run_id"], name)


def _nothing_skipped(tables: Tables) -> DataFrame:
    return tables.location.spark.createDataFrame([], TABLES["skipped"].schema)


STEP = Step(_rename_users_run_id, {"skipped": _nothing_skipped})
