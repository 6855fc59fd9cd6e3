"""The tables that describe runs and not documents: `runs` and `skipped`."""

from contextlib import ExitStack

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.core.records import INNER_MARK
from mineru_spark.spark.files.paths import as_text
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.declared import RUN_TABLES, TABLES
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.summary import Summary
from mineru_spark.spark.storage.table import Ids, Location, Table
from mineru_spark.spark.storage.tables import Tables

# Run ids are hexadecimal. A MERGE over all of them conflicts with whatever a later run has written.
_ALL_RUN_IDS = ("", "g")


def add_run(tables: Tables, summary: Summary) -> None:
    """Add the summary as a row of `runs`."""
    location, runs = tables.location, tables["runs"]
    if isinstance(runs, ParquetTable):
        # A path or a message may quote a file name that is not UTF-8.
        texts = {name: as_text(value) for name, value in vars(summary).items() if isinstance(value, str)}
        return runs.append_from_driver([vars(summary) | texts])
    row = F.from_json(F.lit(summary.to_json()), TABLES["runs"].schema, {"mode": "FAILFAST"})
    rows = location.spark.range(1, numPartitions=1).select(F.inline(F.array(row)))
    with ExitStack() as staged:
        rows = _staged(location, runs, rows, staged)
        if runs.APPENDS_CAN_BE_ABORTED:
            runs.append(rows)
        else:
            runs.replace(Ids(rows.select("run_id"), *_ALL_RUN_IDS), rows, RUN_TABLES["runs"].key)


def replace_skipped(tables: Tables, run_id: str, files: DataFrame | None) -> None:
    """Make `files`, which have a `path`, a `length` and a `reason`, the only rows of `skipped`."""
    location, skipped = tables.location, tables["skipped"]
    if files is None and isinstance(skipped, ParquetTable) and not skipped.exists():
        return skipped.append_from_driver([])
    if files is None and skipped.exists() and skipped.read().isEmpty():
        return
    if files is None:
        rows = location.spark.range(0, numPartitions=1).select(
            *(F.lit(None).cast(field.dataType).alias(field.name) for field in TABLES["skipped"].schema)
        )
    else:
        rows = files.select(F.lit(run_id).alias("run_id"), "path", "length", "reason").dropDuplicates(["path"])
    _overwrite(location, skipped, rows)


def drop_from_skipped(tables: Tables, paths: DataFrame) -> None:
    """Remove the rows of `skipped` that have one of these paths, and those of the files inside them."""
    skipped, named = tables["skipped"], F.broadcast(paths.toDF("named"))
    matches = F.concat("path", F.lit(INNER_MARK)).startswith(F.concat("named", F.lit(INNER_MARK)))
    if skipped.exists() and not skipped.read().join(named, matches, "semi").isEmpty():
        _overwrite(tables.location, skipped, skipped.read().join(named, matches, "anti"))


def _overwrite(location: Location, skipped: Table, rows: DataFrame) -> None:
    with ExitStack() as staged:
        rows = _staged(location, skipped, rows, staged)
        if not skipped.exists():
            return skipped.append(rows)
        earlier = _staged(location, skipped, skipped.read().select("run_id").distinct(), staged)
        skipped.replace(Ids(earlier, *_ALL_RUN_IDS), rows, RUN_TABLES["skipped"].key)


def _staged(location: Location, table: Table, rows: DataFrame, cleanup: ExitStack) -> DataFrame:
    """A transaction is fenced by reading staged rows. A Parquet table stages what it writes anyway."""
    if table.HAS_HISTORY:
        rows, delete = staging.materialize(location, rows)
        cleanup.callback(delete)
    return rows
