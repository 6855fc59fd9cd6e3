"""Delta tables, in a folder or a catalog."""

import re
import uuid
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.hidden_columns import GONE
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage.table import DocIds, Place, Table

_SETTINGS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "2",
    "spark.jars.ivySettings": str(Path(__file__).with_name("ivysettings.xml")),
}


class DeltaTable(Table):
    FORMAT = "delta"
    PACKAGE = "delta-spark"
    LIVES_IN_CATALOGS = True

    def __init__(self, place: Place, name: str) -> None:
        super().__init__(place, name)
        self._catalog_name = f"{place.catalog_schema}.{name}" if place.catalog_schema else None
        self._sql_name = self._catalog_name or f"delta.{quoted(self._path)}"

    @classmethod
    def session_builder(cls, builder: SparkSession.Builder) -> SparkSession.Builder:
        if not find_spec("delta"):
            raise UsageError("Format 'delta' needs delta-spark. Install the extra 'delta'.")
        from delta import configure_spark_with_delta_pip

        return configure_spark_with_delta_pip(builder.config(map={**_SETTINGS}))

    @classmethod
    def is_in_folder(cls, folder: str) -> bool:
        return Path(folder, "documents", "_delta_log").is_dir()

    @classmethod
    def check_column_names(cls, names: Iterable[str]) -> None:
        if odd := [name for name in names if re.search(r"[ ,;{}()\n\t=]", name)]:
            raise UsageError(f"Delta does not allow the column names {odd}. Rename them.")

    def exists(self) -> bool:
        if self._catalog_name:
            return self._spark.catalog.tableExists(self._catalog_name)
        return any(path.endswith(".json") for path, _, _ in self._files.walk(f"{self._path}/_delta_log"))

    def read(self) -> DataFrame:
        stored = self._stored()
        absent = [field for field in self._declared if field.name not in stored.columns]
        return stored.withColumns({field.name: F.lit(None).cast(field.dataType) for field in absent})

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

    def replace(self, ids: DocIds, rows: DataFrame, key: list[str]) -> None:
        if not self.exists():
            return self.append(rows)
        old = self._stored()
        if set(rows.columns) - set(old.columns):
            self.append(rows.limit(0))
        # One MERGE writes the new rows and removes those that a shorter document no longer has.
        gone = ids.rows_in(old).select(*key).join(rows, key, "anti").withColumn(GONE, F.lit(True))
        changes = rows.unionByName(gone, allowMissingColumns=True).unionByName(old.limit(0), allowMissingColumns=True)
        columns = [quoted(name) for name in changes.columns if name != GONE]
        view = f"mineru_spark_changes_{uuid.uuid4().hex}"
        changes.createTempView(view)
        try:
            changes.sparkSession.sql(
                f"MERGE INTO {self._sql_name} t USING {view} s "
                f"ON t.doc_id BETWEEN {_sql_value(ids.first)} AND {_sql_value(ids.last)} "
                f"AND {' AND '.join(f't.{name} = s.{name}' for name in key)} "
                f"WHEN MATCHED AND s.{GONE} THEN DELETE "
                f"WHEN MATCHED THEN UPDATE SET {', '.join(f't.{name} = s.{name}' for name in columns)} "
                f"WHEN NOT MATCHED THEN INSERT ({', '.join(columns)}) VALUES ({', '.join(f's.{n}' for n in columns)})"
            ).collect()
        finally:
            changes.sparkSession.catalog.dropTempView(view)

    def compact(self, key: list[str]) -> None:
        """Old versions stay for as long as the table's own retention says."""
        for command in ("OPTIMIZE", "VACUUM"):
            self._spark.sql(f"{command} {self._sql_name}").collect()


def _sql_value(doc_id: str | int) -> str:
    """In hex, so that no id is read as SQL."""
    return f"CAST(X'{doc_id.encode().hex()}' AS STRING)" if isinstance(doc_id, str) else str(doc_id)
