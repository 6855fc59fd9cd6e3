"""Which contents each document has ever had. `forget` finds by it what a changed or removed one left behind."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.storage.formats.parquet import ParquetTable
from mineru_spark.spark.storage.table import Location


class Owners(ParquetTable):
    """The table `page_owners`: pairs of a `doc_id` as text, called `owner`, and the hash of a file that it has had."""

    def __init__(self, location: Location) -> None:
        super().__init__(location, "page_owners")

    def record(self, hashes: Mapping[Any, str | None]) -> None:
        """Record each document's hash, before any of its pages is stored."""
        if hashes:
            self.append_from_driver([{"owner": str(owner), "content_sha256": each} for owner, each in hashes.items()])

    def record_all(self, documents: DataFrame) -> None:
        """Record the hash of every row of `documents`."""
        self.append(documents.select(F.col("doc_id").cast("string").alias("owner"), "content_sha256"))

    def read(self) -> DataFrame:
        return super().read() if self.exists() else self._spark.createDataFrame([], self._declared)
