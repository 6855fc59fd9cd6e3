"""Tables in which a document's rows can be replaced, in Parquet or Delta."""

import uuid
from abc import ABC, abstractmethod

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.schemas import quoted
from mineru_spark.spark.storage.file_systems import Files, literal


class Table(ABC):
    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def read(self) -> DataFrame: ...

    @abstractmethod
    def append(self, rows: DataFrame) -> None: ...

    @abstractmethod
    def replace(self, doc_ids: DataFrame, rows: DataFrame, key: list[str]) -> None:
        """Make `rows` the only rows of these documents."""


class ParquetTable(Table):
    """A document's rows lie in one file, and each file is swapped in one step.

    So at every instant, a crash included, a reader finds each document once: in its old form or its new.
    """

    def __init__(self, spark: SparkSession, files: Files, root: str, name: str) -> None:
        self._spark, self._files = spark, files
        self._path, self._staging = f"{root}/{name}", f"{root}/_staging"
        # Only `documents` has the caller's columns, which may grow from run to run.
        self._merge_schemas = name in ("documents", "runs")

    def exists(self) -> bool:
        return any(path.endswith(".parquet") for path, _, _ in self._files.walk(self._path))

    def read(self) -> DataFrame:
        return self._spark.read.option("mergeSchema", self._merge_schemas).parquet(literal(self._path))

    def append(self, rows: DataFrame) -> None:
        folder, staged = self._stage(rows)
        for path in staged:
            self._files.move(path, f"{self._path}/{path.rpartition('/')[2]}")
        self._files.delete(folder)

    def replace(self, doc_ids: DataFrame, rows: DataFrame, key: list[str]) -> None:
        if not self.exists():
            return self.append(rows)
        old = self.read().withColumn("_file", F.col("_metadata.file_name"))
        homes = old.join(doc_ids, "doc_id", "semi").select("doc_id", "_file").distinct()
        names = [row[0] for row in homes.select("_file").distinct().collect()]
        if not names:
            return self.append(rows)
        new_file = F.concat(F.lit(f"part-{uuid.uuid4().hex}-"), F.spark_partition_id(), F.lit(".parquet"))
        placed = rows.withColumn("_new", new_file).join(homes, "doc_id", "left")
        placed = placed.withColumn("_file", F.coalesce("_file", "_new")).drop("_new")
        kept = old.where(F.col("_file").isin(names)).join(doc_ids, "doc_id", "anti")
        folder, staged = self._stage(kept.unionByName(placed, allowMissingColumns=True).repartition("_file"), "_file")
        targets = {path.split("/")[-2].removeprefix("_file="): path for path in staged}
        if not targets:  # the table may be left with no row, and must still have a schema
            self.append(old.drop("_file").limit(0))
        for name, path in targets.items():
            self._files.move(path, f"{self._path}/{name}")
        for name in set(names) - set(targets):
            self._files.delete(f"{self._path}/{name}")
        self._files.delete(folder)

    def _stage(self, rows: DataFrame, *by: str) -> tuple[str, list[str]]:
        folder = f"{self._staging}/{uuid.uuid4().hex}"
        rows.write.option("maxRecordsPerFile", 0).partitionBy(*by).parquet(folder)
        if not self._files.exists(folder):
            raise MineruSparkError(f"Spark wrote to {folder}, which this client cannot see. Use shared storage.")
        return folder, [path for path, _, _ in self._files.walk(folder) if path.endswith(".parquet")]


class DeltaTable(Table):
    def __init__(self, spark: SparkSession, files: Files, root: str, name: str, schema: str | None) -> None:
        self._spark, self._files, self._path = spark, files, f"{root}/{name}"
        self._catalog_name = f"{schema}.{name}" if schema else None

    def exists(self) -> bool:
        if self._catalog_name:
            return self._spark.catalog.tableExists(self._catalog_name)
        return any(path.endswith(".json") for path, _, _ in self._files.walk(f"{self._path}/_delta_log"))

    def read(self) -> DataFrame:
        if self._catalog_name:
            return self._spark.table(self._catalog_name)
        return self._spark.read.format("delta").load(self._path)

    def append(self, rows: DataFrame) -> None:
        writer = rows.write.format("delta").mode("append").option("mergeSchema", True)
        if self._catalog_name:
            writer.saveAsTable(self._catalog_name)
        else:
            writer.save(self._path)

    def replace(self, doc_ids: DataFrame, rows: DataFrame, key: list[str]) -> None:
        if not self.exists():
            return self.append(rows)
        old = self.read()
        if set(rows.columns) - set(old.columns):
            self.append(rows.limit(0))
        # One MERGE writes the new rows and removes those that a shorter document no longer has.
        gone = old.join(doc_ids, "doc_id", "semi").select(*key).join(rows, key, "anti").withColumn("_gone", F.lit(True))
        changes = rows.unionByName(gone, allowMissingColumns=True).unionByName(old.limit(0), allowMissingColumns=True)
        columns = [quoted(name) for name in changes.columns if name != "_gone"]
        view = f"mineru_spark_changes_{uuid.uuid4().hex}"
        changes.createTempView(view)
        try:
            changes.sparkSession.sql(
                f"MERGE INTO {self._catalog_name or f'delta.{quoted(self._path)}'} t USING {view} s "
                f"ON {' AND '.join(f't.{name} = s.{name}' for name in key)} "
                "WHEN MATCHED AND s._gone THEN DELETE "
                f"WHEN MATCHED THEN UPDATE SET {', '.join(f't.{name} = s.{name}' for name in columns)} "
                f"WHEN NOT MATCHED THEN INSERT ({', '.join(columns)}) VALUES ({', '.join(f's.{n}' for n in columns)})"
            ).collect()
        finally:
            changes.sparkSession.catalog.dropTempView(view)
