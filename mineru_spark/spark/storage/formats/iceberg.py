"""Iceberg tables, in a catalog's namespace."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.cluster import setting
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.formats.iceberg_history import IcebergHistory
from mineru_spark.spark.storage.formats.transactional import TransactionalTable, existing_schema, quoted_name
from mineru_spark.spark.storage.table import Location
from mineru_spark.spark.versions import iceberg_extensions, iceberg_package

_METADATA_COLUMNS = ("_file", "_pos", "_deleted", "_spec_id", "_partition")
# Iceberg lacks these, or stores them as another type, which the next run would take for a change.
_FOREIGN_TYPE = re.compile(r"(^|[<,:])(tinyint|smallint|void|interval|variant)\b(?!:)")


class IcebergTable(TransactionalTable):
    """One table of an output in Iceberg."""

    FORMAT = "iceberg"
    # Iceberg puts an append on top of whatever was committed meanwhile, whereas a MERGE conflicts with it.
    APPENDS_CAN_BE_ABORTED = False

    def __init__(self, location: Location, name: str) -> None:
        super().__init__(location, name)
        self._sql_name = f"{location.catalog_schema}.{name}"

    @classmethod
    def session_settings(cls) -> dict[str, str]:
        return {"spark.jars.packages": iceberg_package(), "spark.sql.extensions": iceberg_extensions()}

    @classmethod
    def check_session(cls, spark: SparkSession) -> None:
        try:
            _ = spark.read.format("iceberg").load().schema
        except Exception as error:  # with the jars, it is about the missing path
            if "DATA_SOURCE_NOT_FOUND" in str(error):
                raise UsageError(
                    f"This session has no Iceberg. Start it with the package {iceberg_package(spark.version)}, "
                    "as get_spark(iceberg=True) and --format iceberg do."
                ) from None

    @classmethod
    def catalog_schema(cls, spark: SparkSession, name: str | None, *, to_write: bool) -> str:
        cls.check_session(spark)
        if not name:
            raise UsageError("Iceberg tables live in a catalog. Give the output as CATALOG.NAMESPACE, not as a path.")
        named = name.partition(".")[0]
        catalog = named if "." in name and _is_configured(spark, named) else spark.catalog.currentCatalog()
        if catalog == "spark_catalog" and "Delta" in (setting(spark, "spark.sql.catalog.spark_catalog") or "Delta"):
            raise UsageError(
                f"{name} is in no Iceberg catalog. Set spark.sql.catalog.NAME to "
                "org.apache.iceberg.spark.SparkCatalog, and give the output as NAME.NAMESPACE."
            )
        if to_write and not existing_schema(spark, name):
            spark.sql(f"CREATE NAMESPACE IF NOT EXISTS {quoted_name(name)}").collect()
        if not (schema := existing_schema(spark, name)):
            raise UsageError(f"There is no namespace {name}. The first parse creates it.")
        return schema

    @classmethod
    def check_columns(cls, types: Mapping[str, str]) -> None:
        if taken := [name for name in types if name.lower() in _METADATA_COLUMNS]:
            raise UsageError(f"Iceberg keeps the column names {taken} for itself. Rename them.")
        if foreign := {name: kind for name, kind in types.items() if _FOREIGN_TYPE.search(kind)}:
            raise UsageError(f"Iceberg has no type for the columns {foreign}. Cast them.")

    def exists(self) -> bool:
        return self._spark.catalog.tableExists(self._sql_name)

    def _stored(self) -> DataFrame:
        # A catalog keeps what it knew of a table, which a stream or another session may have changed since.
        self._spark.catalog.refreshTable(self._sql_name)
        return self._spark.table(self._sql_name)

    def append(self, rows: DataFrame) -> None:
        if not self.exists():
            return rows.writeTo(self._sql_name).using("iceberg").create()
        old = self._stored()
        if added := [field for field in rows.schema if field.name.lower() not in map(str.lower, old.columns)]:
            columns = ", ".join(f"{quoted(field.name)} {_sql_type(field.dataType)}" for field in added)
            self._spark.sql(f"ALTER TABLE {self._sql_name} ADD COLUMNS ({columns})").collect()
        known = {name.lower() for name in rows.columns}
        absent = {
            field.name: F.lit(None).cast(field.dataType) for field in old.schema if field.name.lower() not in known
        }
        (rows.withColumns(absent) if absent else rows).writeTo(self._sql_name).append()

    def overwrite(self, rows: DataFrame) -> None:
        self._location.fence.check()
        rows.writeTo(self._sql_name).using("iceberg").createOrReplace()

    def rename_column(self, old: str, new: str) -> None:
        self._location.fence.check()
        self._spark.sql(f"ALTER TABLE {self._sql_name} RENAME COLUMN {quoted(old)} TO {quoted(new)}").collect()

    @contextmanager
    def _as_source(self, changes: DataFrame) -> Iterator[DataFrame]:
        """Stage a MERGE's source. Spark 4.1 cannot plan one from a view that reads a catalog's table."""
        source, drop = staging.materialize(self._location, changes)
        yield source
        drop()

    def _history(self) -> IcebergHistory:
        return IcebergHistory(self._location, self._name, self._sql_name)


def _is_configured(spark: SparkSession, catalog: str) -> bool:
    """Whether the session has this catalog. A platform may have catalogs that no setting names."""
    return bool(setting(spark, f"spark.sql.catalog.{catalog}")) or any(
        each.name == catalog for each in spark.catalog.listCatalogs()
    )


def _sql_type(kind: T.DataType) -> str:
    """A type in SQL, with its field names quoted, which `simpleString` does not do."""
    if isinstance(kind, T.StructType):
        return f"struct<{', '.join(f'{quoted(each.name)}: {_sql_type(each.dataType)}' for each in kind)}>"
    if isinstance(kind, T.ArrayType):
        return f"array<{_sql_type(kind.elementType)}>"
    if isinstance(kind, T.MapType):
        return f"map<{_sql_type(kind.keyType)}, {_sql_type(kind.valueType)}>"
    return kind.simpleString()
