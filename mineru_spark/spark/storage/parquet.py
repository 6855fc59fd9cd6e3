"""Tables as folders of Parquet files."""

import uuid

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.hidden_columns import HOME_FILE, NEW_FILE
from mineru_spark.spark.storage.file_systems import literal
from mineru_spark.spark.storage.table import Table

STAGING_FOLDER = "_staging"


class ParquetTable(Table):
    """A document's rows lie in one file, and each file is swapped in one step.

    So at every instant, a crash included, a reader finds each document once: in its old form or its new.
    """

    FORMAT = "parquet"

    def exists(self) -> bool:
        return any(path.endswith(".parquet") for path, _, _ in self._files.walk(self._path))

    def read(self) -> DataFrame:
        # Only `documents` has the caller's columns, which may grow from run to run. Elsewhere one file gives `doc_id`.
        stored = self._spark.read.option("mergeSchema", self._name == "documents").parquet(literal(self._path)).schema
        theirs = [field for field in stored if field.name not in self._declared.names]
        return self._spark.read.schema(T.StructType([*theirs, *self._declared])).parquet(literal(self._path))

    def append(self, rows: DataFrame) -> None:
        folder, staged = self._stage(rows)
        for path in staged:
            self._files.move(path, f"{self._path}/{path.rpartition('/')[2]}")
        self._files.delete(folder)

    def replace(self, doc_ids: DataFrame, rows: DataFrame, key: list[str]) -> None:
        if not self.exists():
            return self.append(rows)
        old = self.read().withColumn(HOME_FILE, F.col("_metadata.file_name"))
        homes = old.join(doc_ids, "doc_id", "semi").select("doc_id", HOME_FILE).distinct()
        names = [row[0] for row in homes.select(HOME_FILE).distinct().collect()]
        if not names:
            return self.append(rows)
        new_file = F.concat(F.lit(f"part-{uuid.uuid4().hex}-"), F.spark_partition_id(), F.lit(".parquet"))
        placed = rows.withColumn(NEW_FILE, new_file).join(homes, "doc_id", "left")
        placed = placed.withColumn(HOME_FILE, F.coalesce(HOME_FILE, NEW_FILE)).drop(NEW_FILE)
        kept = old.where(F.col(HOME_FILE).isin(names)).join(doc_ids, "doc_id", "anti")
        folder, staged = self._stage(
            kept.unionByName(placed, allowMissingColumns=True).repartition(HOME_FILE), HOME_FILE
        )
        targets = {path.split("/")[-2].removeprefix(f"{HOME_FILE}="): path for path in staged}
        if not targets:  # the table may be left with no row, and must still have a schema
            self.append(old.drop(HOME_FILE).limit(0))
        for name, path in targets.items():
            self._files.move(path, f"{self._path}/{name}")
        for name in set(names) - set(targets):
            self._files.delete(f"{self._path}/{name}")
        self._files.delete(folder)

    def _stage(self, rows: DataFrame, *by: str) -> tuple[str, list[str]]:
        folder = f"{self._place.root}/{STAGING_FOLDER}/{uuid.uuid4().hex}"
        rows.write.option("maxRecordsPerFile", 0).partitionBy(*by).parquet(folder)
        if not self._files.exists(folder):
            raise MineruSparkError(f"Spark wrote to {folder}, which this client cannot see. Use shared storage.")
        return folder, [path for path, _, _ in self._files.walk(folder) if path.endswith(".parquet")]
