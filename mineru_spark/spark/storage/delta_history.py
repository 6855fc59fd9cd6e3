"""Upkeep of a Delta table: merging its files, and removing its earlier versions."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import unquote

from pyspark.errors import PySparkException
from pyspark.sql import Row

from mineru_spark.spark.cluster import setting
from mineru_spark.spark.files.access import locate
from mineru_spark.spark.storage.table import Place

_LISTING_TASKS = "spark.sql.sources.parallelPartitionDiscovery.parallelism"
_OWN_PROPERTIES = "mineru-spark.propertiesToRestore"


class DeltaHistory:
    """The files and earlier versions of one Delta table. The output's lock must be held."""

    def __init__(self, place: Place, name: str, sql_name: str) -> None:
        self._place, self._spark, self._name, self._sql_name = place, place.spark, name, sql_name
        self._files, self._path, self._catalog_name = place.files, f"{place.root}/{name}", place.catalog_schema

    def compact(self) -> None:
        self._sql("OPTIMIZE {}")

    def expire(self) -> list[str]:
        """Old versions stay for as long as the table's own retention says."""
        self._vacuum()
        return []

    def _vacuum(self) -> None:
        """Delta lists a table's folders in 10,000 tasks, however few they are: over a minute on two cores."""
        if setting(self._spark, _LISTING_TASKS) not in (None, "10000"):
            self._sql("VACUUM {}")
            return
        with suppress(PySparkException):  # some platforms fix it
            self._spark.conf.set(_LISTING_TASKS, "8")
        try:
            self._sql("VACUUM {}")
        finally:
            with suppress(PySparkException):
                self._spark.conf.unset(_LISTING_TASKS)

    def erase(self) -> list[str]:
        """The log's statistics quote the rows too, so all of it before a new checkpoint goes."""
        detail = self._sql("DESCRIBE DETAIL {}")[0]
        if "deletionVectors" in (detail["tableFeatures"] or ()):
            self._sql("REORG TABLE {} APPLY (PURGE)")
        # Only a property makes Delta write a checkpoint, and vacuum at once on every platform.
        for_now = {"delta.checkpointInterval": "1", "delta.deletedFileRetentionDuration": "interval 0 hours"}
        own = self._properties_to_restore(detail["properties"], for_now)
        self._set(for_now | {_OWN_PROPERTIES: json.dumps(own).encode().hex()})
        self._vacuum()
        self._set(for_now)
        checkpoint = self._sql("DESCRIBE HISTORY {} LIMIT 1")[0]["version"]
        self._set(own)
        unset = ", ".join(f"'{name}'" for name in (*for_now, _OWN_PROPERTIES) if name not in own)
        self._sql(f"ALTER TABLE {{}} UNSET TBLPROPERTIES IF EXISTS ({unset})")
        return self._delete_log_before(checkpoint, detail["location"])

    @staticmethod
    def _properties_to_restore(properties: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
        """After a crash the table still has ours, and the user's beside them."""
        if _OWN_PROPERTIES in properties:
            return json.loads(bytes.fromhex(properties[_OWN_PROPERTIES]))
        return {name: properties[name] for name in names if name in properties}

    def _delete_log_before(self, checkpoint: int, location: str) -> list[str]:
        remains = [f"The log of the table {self._name} is out of reach. It may quote the rows until it expires."]
        try:
            files, root = locate(self._spark, unquote(location)) if self._catalog_name else (self._files, self._path)
            log = [path for path, _, _ in files.walk(f"{root}/_delta_log")]
        except Exception:  # a managed table's files are its platform's, which has its own way to refuse
            return remains
        if not any(f"/{checkpoint:020}.checkpoint." in path for path in log):
            return remains
        for path in sorted(log):
            if (version := re.search(r"/\.?(\d{20})\.[^/]*$", path)) and int(version[1]) < checkpoint:
                files.delete(path)
        return []

    def _set(self, properties: Mapping[str, str]) -> None:
        if properties:
            pairs = ", ".join(f"'{name}' = '{value}'" for name, value in properties.items())
            self._sql(f"ALTER TABLE {{}} SET TBLPROPERTIES ({pairs})")

    def _sql(self, command: str) -> list[Row]:
        return self._spark.sql(command.replace("{}", self._sql_name, 1)).collect()
