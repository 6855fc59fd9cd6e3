"""Which contents each document has ever had. `forget` finds by it what a changed or removed one left behind."""

import uuid
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.packs import pack
from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.table import Place


class Owners(ParquetTable):
    """`owner` is a `doc_id` as text."""

    def __init__(self, place: Place) -> None:
        super().__init__(place, "page_owners")

    def note(self, hashes: Mapping[Any, str | None]) -> None:
        """Before any page of these documents is stored. The driver has them all, so this takes no Spark job."""
        if hashes:
            columns = [pa.array(map(str, hashes), pa.string()), pa.array(hashes.values(), pa.string())]
            rows = pack(pa.table(columns, names=self._declared.names))
            self._place.fence.write(f"{self._path}/part-{uuid.uuid4().hex}.parquet", rows)

    def note_all(self, documents: DataFrame) -> None:
        self.append(documents.select(F.col("doc_id").cast("string").alias("owner"), "content_sha256"))

    def read(self) -> DataFrame:
        return super().read() if self.exists() else self._spark.createDataFrame([], self._declared)
