"""Delta tables, in a folder or a catalog."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, Row, SparkSession

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.cluster import setting
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage.table import Place
from mineru_spark.spark.storage.transactional import TransactionalTable, existing_schema

_SETTINGS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "2",
}
_LISTING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
_OWN_PROPERTIES = "mineru-spark.propertiesToRestore"


class DeltaTable(TransactionalTable):
    FORMAT = "delta"
    PACKAGE = "delta-spark"

    def __init__(self, place: Place, name: str) -> None:
        super().__init__(place, name)
        self._catalog_name = f"{place.catalog_schema}.{name}" if place.catalog_schema else None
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
        writer = rows.write.format("delta").mode("append").option("mergeSchema", True)
        if self._catalog_name:
            writer.saveAsTable(self._catalog_name)
        else:
            writer.save(self._path)

    def compact(self, key: list[str]) -> None:
        """Old versions stay for as long as the table's own retention says."""
        self._sql("OPTIMIZE {}")
        self._vacuum()

    def _vacuum(self) -> None:
        """Delta lists a table's folders in 10,000 tasks, however few they are: over a minute on two cores."""
        if setting(self._spark, _LISTING_TASKS) not in (None, "10000"):
            self._sql("VACUUM {}")
            return
        with suppress(PySparkException):  # some platforms fix it
            self._spark.conf.set(_LISTING_TASKS, "8")
        try:
            self._sql("VACUUM {}")
        finally:
            with suppress(PySparkException):
                self._spark.conf.unset(_LISTING_TASKS)

    def erase_history(self) -> list[str]:
        """The log's statistics quote the rows too, so all of it before a new checkpoint goes."""
        detail = self._sql("DESCRIBE DETAIL {}")[0]
        if "deletionVectors" in (detail["tableFeatures"] or ()):
            self._sql("REORG TABLE {} APPLY (PURGE)")
        # Only a property makes Delta write a checkpoint, and vacuum at once on every platform.
        for_now = {"delta.checkpointInterval": "1", "delta.deletedFileRetentionDuration": "interval 0 hours"}
        own = self._properties_to_restore(detail["properties"], for_now)
        self._set(for_now | {_OWN_PROPERTIES: json.dumps(own).encode().hex()})
        self._vacuum()
        self._set(for_now)
        checkpoint = self._sql("DESCRIBE HISTORY {} LIMIT 1")[0]["version"]
        self._set(own)
        unset = ", ".join(f"'{name}'" for name in (*for_now, _OWN_PROPERTIES) if name not in own)
        self._sql(f"ALTER TABLE {{}} UNSET TBLPROPERTIES IF EXISTS ({unset})")
        return self._delete_log_before(checkpoint, detail["location"])

    @staticmethod
    def _properties_to_restore(properties: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
        """After a crash the table still has ours, and the user's beside them."""
        if _OWN_PROPERTIES in properties:
            return json.loads(bytes.fromhex(properties[_OWN_PROPERTIES]))
        return {name: properties[name] for name in names if name in properties}

    def _delete_log_before(self, checkpoint: int, location: str) -> list[str]:
        remains = [f"The log of the table {self._name} is out of reach. It may quote the rows until it expires."]
        try:
            files, root = locate(self._spark, unquote(location)) if self._catalog_name else (self._files, self._path)
            log = [path for path, _, _ in files.walk(f"{root}/_delta_log")]
        except Exception:  # a managed table's files are its platform's, which has its own way to refuse
            return remains
        if not any(f"/{checkpoint:020}.checkpoint." in path for path in log):
            return remains
        for path in sorted(log):
            if (version := re.search(r"/\.?(\d{20})\.[^/]*$", path)) and int(version[1]) < checkpoint:
                files.delete(path)
        return []

    def _set(self, properties: Mapping[str, str]) -> None:
        if properties:
            pairs = ", ".join(f"'{name}' = '{value}'" for name, value in properties.items())
            self._sql(f"ALTER TABLE {{}} SET TBLPROPERTIES ({pairs})")

    def _sql(self, command: str) -> list[Row]:
        return self._spark.sql(command.replace("{}", self._sql_name, 1)).collect()
