"""Tables as folders of Parquet files."""

import math
import uuid
from collections.abc import Collection
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from mineru_spark.spark.files.paths import literal
from mineru_spark.spark.hidden_columns import HOME_FILE, NEW_FILE
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.table import Ids, Table

# A changed document costs the rewriting of its file, so files are kept smaller than Spark's usual 128 MB.
COMPACT_BYTES = 64 << 20
# Of the tables that the driver writes to. pyspark's own conversion differs between its versions.
_ARROW_TYPES = {
    "string": pa.string(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "timestamp": pa.timestamp("us", "UTC"),
    "map<string,bigint>": pa.map_(pa.string(), pa.int64()),
}


class ParquetTable(Table):
    """One table as a folder of Parquet files.

    A document's rows lie in one file, which goes only once its replacement is there.
    """

    FORMAT = "parquet"

    def exists(self) -> bool:
        return any(path.endswith(".parquet") for path, _, _ in self._files.walk(self._path))

    def read(self) -> DataFrame:
        stored = self._stored_schema()
        # A column of the caller's from before we had one of that name keeps its type until it is migrated.
        types = {field.name.lower(): field for field in stored} if self._name == "documents" else {}
        ours = [types.get(field.name, field) for field in self._declared]
        fields = [*(field for field in stored if field.name.lower() not in self._declared.names), *ours]
        return self._spark.read.schema(T.StructType(fields)).parquet(literal(self._path))

    def stored_columns(self) -> list[str]:
        return self._stored_schema().names

    def _stored_schema(self) -> T.StructType:
        # Only `documents` has the caller's columns, which may grow from run to run. Elsewhere one file gives `doc_id`.
        return self._spark.read.option("mergeSchema", self._name == "documents").parquet(literal(self._path)).schema

    def rename_column(self, old: str, new: str) -> None:
        self.keep_only(self.read().withColumnRenamed(old, new), by="doc_id")

    def read_files(self, names: Collection[str]) -> DataFrame:
        """Our own columns of just these files."""
        return self._spark.read.schema(self._declared).parquet(*(literal(f"{self._path}/{name}") for name in names))

    def append(self, rows: DataFrame) -> None:
        self.append_files(rows)

    def append_from_driver(self, rows: list[dict[str, Any]]) -> None:
        """Add a few rows of the declared columns, with no Spark job."""
        schema = pa.schema([(each.name, _ARROW_TYPES[each.dataType.simpleString()]) for each in self._declared])
        table, file = pa.Table.from_pylist(rows, schema), pa.BufferOutputStream()
        # Times as Spark writes them, so that other readers find one type in all the files.
        pq.write_table(table, file, compression="zstd", use_deprecated_int96_timestamps=True, store_schema=False)
        self._location.fence.write(f"{self._path}/part-{uuid.uuid4().hex}.parquet", file.getvalue().to_pybytes())

    def overwrite(self, rows: DataFrame) -> None:
        self.append_files(rows, in_place_of=self._file_names())

    def _file_names(self) -> list[str]:
        return [path.rpartition("/")[2] for path, _, _ in self._files.walk(self._path) if path.endswith(".parquet")]

    def append_files(self, rows: DataFrame, in_place_of: Collection[str] = ()) -> list[str]:
        """Add the rows as new files, in place of those named. Returns the names of the new files."""
        folder = self._location.fence.new_folder()
        names = {path: path.rpartition("/")[2] for path in staging.write_parquet(self._location, rows, folder)}
        moves = {path: f"{self._path}/{name}" for path, name in names.items()}
        staging.swap(self._location, folder, moves, [f"{self._path}/{name}" for name in in_place_of])
        return list(names.values())

    def replace(self, ids: Ids, rows: DataFrame, key: list[str]) -> None:
        if not self.exists():
            return self.append(rows)
        old = self._with_file_names()
        homes = ids.rows_in(old).select(ids.column, HOME_FILE).distinct()
        names = [row[0] for row in homes.select(HOME_FILE).distinct().collect()]
        if not names:
            return None if rows.isEmpty() else self.append(rows)
        new_file = F.concat(F.lit(f"part-{uuid.uuid4().hex}-"), F.spark_partition_id(), F.lit(".parquet"))
        # A document whose rows were doubled lies in two files.
        home = homes.groupBy(ids.column).agg(F.min(HOME_FILE).alias(HOME_FILE))
        placed = rows.withColumn(NEW_FILE, new_file).join(home, ids.column, "left")
        placed = placed.withColumn(HOME_FILE, F.coalesce(HOME_FILE, NEW_FILE)).drop(NEW_FILE)
        kept = old.where(F.col(HOME_FILE).isin(names)).join(ids.frame, ids.column, "anti")
        self._rewrite(kept.unionByName(placed, allowMissingColumns=True), names)

    def delete(self, keys: DataFrame) -> int:
        """Drop the rows that have one of these values in the column of that name, and say how many they were."""
        if not self.exists():
            return 0
        old = self._with_file_names()
        counts = {row[0]: row[1] for row in old.join(keys, keys.columns, "semi").groupBy(HOME_FILE).count().collect()}
        if counts:
            self._rewrite(old.where(F.col(HOME_FILE).isin(*counts)).join(keys, keys.columns, "anti"), list(counts))
        return int(sum(counts.values()))

    def compact(self, key: list[str]) -> None:
        sizes = {path.rpartition("/")[2]: size for path, size, _ in self._files.walk(self._path)}
        small = [name for name, size in sizes.items() if name.endswith(".parquet") and size < COMPACT_BYTES / 2]
        if len(small) > 1:
            self._repack(self._with_file_names().where(F.col(HOME_FILE).isin(small)), small, key[0])

    def merge_files(self, names: Collection[str], count: int) -> list[str]:
        """Put the rows of these files into that many new ones, whose names are returned."""
        return self.append_files(self.read_files(names).repartition(count), in_place_of=names)

    def keep_only(self, rows: DataFrame, by: str) -> None:
        """Make `rows`, which may come from this table, all that it holds."""
        self._repack(rows, self._file_names(), by)

    def _repack(self, rows: DataFrame, names: list[str], by: str) -> None:
        """Write the rows into few large files, in place of those named. Rows with the same `by` stay in one file."""
        wanted = set(names)
        size = sum(size for path, size, _ in self._files.walk(self._path) if path.rpartition("/")[2] in wanted)
        number = F.pmod(F.xxhash64(by), F.lit(math.ceil(size / COMPACT_BYTES)))
        home = F.concat(F.lit(f"part-{uuid.uuid4().hex}-"), number, F.lit(".parquet"))
        self._rewrite(rows.withColumn(HOME_FILE, home), names)

    def _with_file_names(self) -> DataFrame:
        rows = self.read()
        return rows.withColumn(HOME_FILE, file_name(rows))

    def _rewrite(self, rows: DataFrame, names: list[str]) -> None:
        """Put each row in its HOME_FILE, in place of the files named."""
        folder = self._location.fence.new_folder()
        staged = staging.write_parquet(self._location, rows.repartition(HOME_FILE), folder, HOME_FILE)
        if not staged:  # the table may be left with no row, and must still have a schema
            self.append(rows.drop(HOME_FILE).limit(0))
        targets = {path: path.split("/")[-2].removeprefix(f"{HOME_FILE}=") for path in staged}
        if not staging.may_overwrite(self._location):
            targets = {path: f"part-{uuid.uuid4().hex}.parquet" for path in staged}
        outdated = [f"{self._path}/{name}" for name in set(names) - set(targets.values())]
        staging.swap(self._location, folder, {path: f"{self._path}/{name}" for path, name in targets.items()}, outdated)


def file_name(rows: DataFrame) -> Column:
    """The name of each row's file, for a table just read. It also works where the caller has a column `_metadata`."""
    name, taken = "_metadata", {each.lower() for each in rows.columns}
    while name in taken:  # Spark then gives its own one more underscore
        name = f"_{name}"
    return F.col(f"{name}.file_name")
