"""Delta tables, in a folder or a catalog."""

import logging
import re
import uuid
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.formats.delta_history import DeltaHistory
from mineru_spark.spark.storage.formats.history import RefusedError
from mineru_spark.spark.storage.formats.transactional import TransactionalTable, existing_schema
from mineru_spark.spark.storage.table import Location

_log = logging.getLogger(__name__)
_SETTINGS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "2",
}
_FENCE = "mineru-spark.fence"


class DeltaTable(TransactionalTable):
    """One table of an output in Delta."""

    FORMAT = "delta"
    PACKAGE = "delta-spark"

    def __init__(self, location: Location, name: str) -> None:
        super().__init__(location, name)
        self._catalog_name = f"{location.catalog_schema}.{name}" if location.catalog_schema else None
        self._sql_name = self._catalog_name or f"delta.{quoted(self._path)}"

    @classmethod
    def session_settings(cls) -> dict[str, str]:
        if not find_spec("delta"):
            raise UsageError("Format 'delta' needs delta-spark. Install the extra 'delta'.")
        from delta import configure_spark_with_delta_pip

        return _SETTINGS | configure_spark_with_delta_pip(SparkSession.Builder())._options

    @classmethod
    def catalog_schema(cls, spark: SparkSession, name: str | None, *, to_write: bool) -> str | None:
        if not name or name.count(".") > 1:
            return None
        if not (schema := existing_schema(spark, name)) and "." in name:
            raise UsageError(f"There is no schema {name}. Create it, or write './{name}' for a folder.")
        return schema

    @classmethod
    def is_in_folder(cls, folder: str) -> bool:
        return Path(folder, "documents", "_delta_log").is_dir()

    @classmethod
    def check_columns(cls, types: Mapping[str, str]) -> None:
        if odd := [name for name in types if re.search(r"[ ,;{}()\n\t=]", name)]:
            raise UsageError(f"Delta does not allow the column names {odd}. Rename them.")

    def exists(self) -> bool:
        if self._catalog_name:
            return self._spark.catalog.tableExists(self._catalog_name)
        return any(path.endswith(".json") for path, _, _ in self._files.walk(f"{self._path}/_delta_log"))

    def _stored(self) -> DataFrame:
        if self._catalog_name:
            return self._spark.table(self._catalog_name)
        return self._spark.read.format("delta").load(self._path)

    def append(self, rows: DataFrame) -> None:
        self._write(rows, "append", "mergeSchema")

    def rename_column(self, old: str, new: str) -> None:
        """By writing the table anew, since ALTER TABLE would need column mapping, which older readers lack."""
        rows, delete = staging.materialize(self._location, self._stored().withColumnRenamed(old, new))
        self.overwrite(rows)
        delete()

    def overwrite(self, rows: DataFrame) -> None:
        self._location.fence.check()
        self._write(rows, "overwrite", "overwriteSchema")

    def _write(self, rows: DataFrame, mode: str, schema_option: str) -> None:
        writer = rows.write.format("delta").mode(mode).option(schema_option, True)
        if self._catalog_name:
            writer.saveAsTable(self._catalog_name)
        else:
            writer.save(self._path)

    def abort_open_transactions(self) -> None:
        """Delta refuses every commit, even a blind append, that began before the table's metadata last changed."""
        if not self.exists():
            return
        try:
            self._history().restore_retention()  # the run that ended may have been erasing
            self._history().set_properties({_FENCE: uuid.uuid4().hex})
        except RefusedError as error:  # or else no run could ever follow a killed one
            _log.warning("A stalled run's open write to the table %s cannot be stopped: %s", self._name, error)

    def _history(self) -> DeltaHistory:
        return DeltaHistory(self._location, self._name, self._sql_name)
