"""A change to all tables. It is written down whole before any table is touched, so a later run can finish it."""

import logging
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mineru_spark.spark.files.paths import literal
from mineru_spark.spark.hidden_columns import DOCUMENT
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.declared import TABLE_KEYS
from mineru_spark.spark.storage.formats import FORMATS
from mineru_spark.spark.storage.table import DocIds, Place, Table
from mineru_spark.spark.versions import inheriting

_log = logging.getLogger(__name__)
_COMMITS = "_commits"
_READY = "ready"


class Commit:
    """Rows of `documents`, each with its rows of the other tables in DOCUMENT; or ids alone, to be removed.

    With only an id and DOCUMENT, it changes just the tables that are in there.
    """

    def __init__(self, place: Place, format: str, folder: str, rows: DataFrame) -> None:
        self._place, self._format, self._folder, self.rows = place, format, folder, rows

    @classmethod
    def draft(cls, place: Place, format: str, rows: DataFrame) -> "Commit":
        """Computes the rows. Until `apply`, a crash leaves the tables as they were."""
        folder = f"{place.root}/{_COMMITS}/{uuid.uuid4().hex}"
        staging.write_parquet(place, rows, f"{folder}/rows")
        return cls(place, format, folder, place.spark.read.schema(rows.schema).parquet(literal(f"{folder}/rows")))

    def apply(self, *, all_new: bool = False) -> None:
        """Where no table has any of the ids, the rows are appended, which reads nothing."""
        self._place.files.write(f"{self._folder}/{_READY}", b"")
        ids = None if all_new else self._ids()
        names = self.rows.select(f"{DOCUMENT}.*").columns if DOCUMENT in self.rows.columns else TABLE_KEYS
        steps = [partial(self._change, name, ids) for name in names if name != "documents"]
        # Most of a small change is waiting for Spark, so they wait together.
        with ThreadPoolExecutor(len(steps)) as threads:
            for changed in [threads.submit(inheriting(self._place.spark, step)) for step in steps]:
                changed.result()
        if self.rows.columns != ["doc_id", DOCUMENT]:
            self._change("documents", ids)
        self.discard()

    def discard(self) -> None:
        self._place.files.delete(f"{self._folder}/{_READY}")
        self._place.files.delete(self._folder)

    def _change(self, name: str, ids: DocIds | None) -> None:
        table = FORMATS[self._format](self._place, name)
        if DOCUMENT in self.rows.columns or table.exists():
            rows = self._rows_of(table, name)
            if ids is None:
                table.append(rows)
            else:
                table.replace(ids, rows, TABLE_KEYS[name])

    def _ids(self) -> DocIds | None:
        """None where there are no rows, as in the commit that creates the tables."""
        first, last = self.rows.agg(F.min("doc_id"), F.max("doc_id")).collect()[0]
        return None if first is None else DocIds(self.rows.select("doc_id"), first, last)

    def _rows_of(self, table: Table, name: str) -> DataFrame:
        if DOCUMENT not in self.rows.columns:
            return table.read().limit(0)
        if name == "documents":
            return self.rows.drop(DOCUMENT)
        return self.rows.select("doc_id", F.inline(f"{DOCUMENT}.{name}"))


def finish_commits(place: Place, format: str) -> None:
    """Finish what a killed run had begun, whatever the next run is asked to do. The lock must be held."""
    staging.finish_swaps(place)
    commits = f"{place.root}/{_COMMITS}"
    for ready in [path for path, _, _ in place.files.walk(commits) if path.endswith(f"/{_READY}")]:
        _log.warning("Finishing a commit that an earlier run left half written in %s.", place.root)
        folder = ready.rpartition("/")[0]
        Commit(place, format, folder, place.spark.read.parquet(literal(f"{folder}/rows"))).apply()
    place.files.delete(commits)
