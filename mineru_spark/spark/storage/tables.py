"""The tables of one output, and the changes that span several of them."""

from pyspark.sql import DataFrame

from mineru_spark.spark.storage.commits import Commit
from mineru_spark.spark.storage.extractions import Extraction, extractions_in
from mineru_spark.spark.storage.formats.registry import FORMATS
from mineru_spark.spark.storage.owners import Owners
from mineru_spark.spark.storage.table import Location, Table


class Tables:
    """Gives each table by name, as it is stored, in the output's format."""

    def __init__(self, location: Location, format: str) -> None:
        self.location, self.format, self.owners = location, format, Owners(location)

    def __getitem__(self, name: str) -> Table:
        return FORMATS[self.format](self.location, name)

    def extraction(self, name: str) -> Extraction:
        return Extraction(self.location, self.format, name)

    @property
    def extractions(self) -> list[Extraction]:
        return extractions_in(self.location, self.format)

    def draft_commit(self, rows: DataFrame) -> Commit:
        """Compute a change to the tables, to be applied or discarded."""
        return Commit.draft(self.location, self.format, rows)

    def remove(self, doc_ids: DataFrame) -> int:
        """Take these documents out of every table, and say how many they were."""
        commit = self.draft_commit(doc_ids)
        count = int(commit.rows.count())  # numpy's, over Spark Connect 3.5
        if count:
            commit.apply()
        else:
            commit.discard()
        return count
