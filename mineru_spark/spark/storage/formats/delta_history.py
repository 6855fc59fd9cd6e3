"""Upkeep of a Delta table: merging its files, and removing its earlier versions."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from pyspark.errors import PySparkException
from pyspark.sql import Row

from mineru_spark.spark.cluster import setting
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.storage.formats.history import History, RefusedError, refusable

_LISTING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
# Only a property makes Delta write a checkpoint, and vacuum at once on every platform.
_WHILE_ERASING = {"delta.checkpointInterval": "1", "delta.deletedFileRetentionDuration": "interval 0 hours"}
# Set in the same commit as those, it holds the table's own values of them.
_OWN_PROPERTIES = "mineru-spark.propertiesToRestore"
_MANAGED_BY_CATALOG = {"catalogManaged", "catalogOwned-preview"}


class DeltaHistory(History):
    """The files and earlier versions of one Delta table."""

    def compact(self) -> None:
        self.restore_retention()
        self._change(f"OPTIMIZE {self._sql_name}")

    def expire(self) -> list[str]:
        """Delete the files that are past the table's own retention. Returns a sentence if that was refused."""
        try:
            self.restore_retention()
            self._vacuum()
        except RefusedError as error:
            return [f"The old versions of the table {self._name} were not removed: {error}"]
        return []

    def erase(self) -> list[str]:
        """Remove every earlier version. Returns a sentence for each thing that remains."""
        try:
            try:
                detail, checkpoint = self._vacuum_everything()
            finally:
                self.restore_retention()
        except RefusedError as error:
            return [f"The earlier versions of the table {self._name} keep the rows: {error}"]
        try:
            self._delete_log_before(checkpoint, detail)
        except RefusedError as error:
            return [f"The log of the table {self._name} may quote the rows until it expires: {error}"]
        return []

    def restore_retention(self) -> None:
        """Give the table its own retention and checkpoint interval back, if `erase` was killed while it had ours."""
        properties = self._detail()["properties"]
        if _OWN_PROPERTIES not in properties:
            return
        own = json.loads(bytes.fromhex(properties[_OWN_PROPERTIES]))
        # A value that is no longer ours was set since, and stays.
        ours = [name for name, value in _WHILE_ERASING.items() if properties.get(name) == value]
        self.set_properties({name: own[name] for name in ours if name in own})
        unset = ", ".join(f"'{name}'" for name in (*ours, _OWN_PROPERTIES) if name not in own)
        self._change(f"ALTER TABLE {self._sql_name} UNSET TBLPROPERTIES IF EXISTS ({unset})")

    def _vacuum_everything(self) -> tuple[Row, int]:
        """Returns the table's details, and the version of a checkpoint that names no deleted file."""
        self.restore_retention()
        detail = self._detail()
        if "deletionVectors" in (detail["tableFeatures"] or ()):
            self._change(f"REORG TABLE {self._sql_name} APPLY (PURGE)")
        own = {name: value for name, value in detail["properties"].items() if name in _WHILE_ERASING}
        self.set_properties(_WHILE_ERASING | {_OWN_PROPERTIES: json.dumps(own).encode().hex()})
        self._vacuum()
        self.set_properties(_WHILE_ERASING)
        return detail, self._query(f"DESCRIBE HISTORY {self._sql_name} LIMIT 1")[0]["version"]

    def _vacuum(self) -> None:
        """Delta lists a table's folders in 10,000 tasks, however few they are: over a minute on two cores."""
        if is_default := setting(self._spark, _LISTING_TASKS) in (None, "10000"):
            with suppress(PySparkException):  # some platforms fix it
                self._spark.conf.set(_LISTING_TASKS, "8")
        try:
            self._change(f"VACUUM {self._sql_name}")
        finally:
            if is_default:
                with suppress(PySparkException):
                    self._spark.conf.unset(_LISTING_TASKS)

    def _delete_log_before(self, checkpoint: int, detail: Row) -> None:
        """The log's statistics quote the rows too."""
        if _MANAGED_BY_CATALOG.intersection(detail["tableFeatures"] or ()):
            raise RefusedError("Its catalog manages it.")
        with refusable():
            files, folder = self._location.files, f"{self._location.root}/{self._name}"
            if self._location.catalog_schema:
                files, folder = locate(self._spark, unquote(detail["location"]))
            log = [path for path, _, _ in files.walk(f"{folder}/_delta_log")]
        if not any(f"/{checkpoint:020}.checkpoint." in path for path in log):
            raise RefusedError("No new checkpoint was found in it.")
        versions = {path: re.search(r"/\.?(\d{20})\.[^/]*$", path) for path in log}
        self._delete(files, [path for path, version in versions.items() if version and int(version[1]) < checkpoint])

    def _detail(self) -> Row:
        return self._query(f"DESCRIBE DETAIL {self._sql_name}")[0]

    def set_properties(self, properties: Mapping[str, str]) -> None:
        if properties:
            pairs = ", ".join(f"'{name}' = '{value}'" for name, value in properties.items())
            self._change(f"ALTER TABLE {self._sql_name} SET TBLPROPERTIES ({pairs})")
