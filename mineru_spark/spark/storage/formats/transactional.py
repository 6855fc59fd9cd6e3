"""What Delta and Iceberg share: catalogs, and MERGE."""

import uuid
from abc import abstractmethod
from contextlib import AbstractContextManager, nullcontext, suppress

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.spark.hidden_columns import GONE
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage.formats.history import History
from mineru_spark.spark.storage.table import Ids, Table


class TransactionalTable(Table):
    """A table whose format has transactions. A subclass's `append` must add the columns that the table lacks."""

    HAS_HISTORY = True
    _sql_name: str

    @abstractmethod
    def _stored(self) -> DataFrame:
        """The table with just the columns that it has stored."""

    @abstractmethod
    def _history(self) -> History:
        """What looks after the table's files and earlier versions."""

    def compact(self, key: list[str]) -> None:
        self._history().compact()

    def expire_history(self) -> list[str]:
        return self._history().expire()

    def erase_history(self) -> list[str]:
        return self._history().erase()

    def read(self) -> DataFrame:
        stored = self._stored()
        absent = [field for field in self._declared if field.name not in map(str.lower, stored.columns)]
        return (
            stored.withColumns({field.name: F.lit(None).cast(field.dataType) for field in absent}) if absent else stored
        )

    def stored_columns(self) -> list[str]:
        return self._stored().columns

    def _as_source(self, changes: DataFrame) -> AbstractContextManager[DataFrame]:
        """The changes in a form that a MERGE can read."""
        return nullcontext(changes)

    def replace(self, ids: Ids, rows: DataFrame, key: list[str]) -> None:
        if not self.exists():
            return self.append(rows)
        if set(rows.columns) - set(self._stored().columns):
            self.append(rows.limit(0))
        old = self._stored()
        # One MERGE writes the new rows and removes those that a shorter document no longer has.
        gone = ids.rows_in(old).select(*key).distinct().join(rows, key, "anti").withColumn(GONE, F.lit(True))
        changes = rows.unionByName(gone, allowMissingColumns=True).unionByName(old.limit(0), allowMissingColumns=True)
        with self._as_source(changes) as source:
            self._location.fence.check()
            self._merge(source, ids, key)

    def _merge(self, changes: DataFrame, ids: Ids, key: list[str]) -> None:
        """Update and insert the changed rows, and delete those marked GONE, in one MERGE."""
        columns = [quoted(name) for name in changes.columns if name != GONE]
        # A row that is the same is left alone. Maps do not compare, and a row of `documents` has a new time anyway.
        is_comparable = self._name != "documents" and "map<" not in changes.schema.simpleString()
        same = " AND ".join(f"t.{name} <=> s.{name}" for name in columns) if is_comparable else "false"
        view = f"mineru_spark_changes_{uuid.uuid4().hex}"
        changes.createTempView(view)
        try:
            changes.sparkSession.sql(
                f"MERGE INTO {self._sql_name} t USING {view} s "
                f"ON t.{ids.column} BETWEEN {_sql_value(ids.first)} AND {_sql_value(ids.last)} "
                f"AND {' AND '.join(f't.{name} = s.{name}' for name in key)} "
                f"WHEN MATCHED AND s.{GONE} THEN DELETE "
                f"WHEN MATCHED AND NOT ({same}) "
                f"THEN UPDATE SET {', '.join(f't.{name} = s.{name}' for name in columns)} "
                f"WHEN NOT MATCHED THEN INSERT ({', '.join(columns)}) VALUES ({', '.join(f's.{n}' for n in columns)})"
            ).collect()
        finally:
            changes.sparkSession.catalog.dropTempView(view)


def quoted_name(name: str) -> str:
    return ".".join(map(quoted, name.split(".")))


def existing_schema(spark: SparkSession, name: str) -> str | None:
    """The name quoted, if the session's catalog has such a schema; else None."""
    with suppress(AnalysisException):  # more parts than the catalog has levels
        if spark.catalog.databaseExists(quoted_name(name)):
            return quoted_name(name)
    return None


def _sql_value(doc_id: str | int) -> str:
    """An id as a SQL literal. Text is written in hex, so that no id is read as SQL."""
    return f"CAST(X'{doc_id.encode().hex()}' AS STRING)" if isinstance(doc_id, str) else str(doc_id)
