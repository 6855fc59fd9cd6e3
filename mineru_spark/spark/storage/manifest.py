"""`_mineru_spark.json`, the file that marks a folder as an output and says which format it has."""

import json
from typing import Any

from mineru_spark.core.errors import UsageError
from mineru_spark.core.records import FORMAT_VERSION
from mineru_spark.spark.storage.locking.fence import Fence


class Manifest:
    """It is read anew each time, since another run may have changed it."""

    def __init__(self, fence: Fence, output_name: str) -> None:
        self._fence, self._output_name = fence, output_name
        self.path = f"{fence.root}/_mineru_spark.json"

    def read(self) -> dict[str, Any]:
        """Its entries; none for a new output. Raises UsageError for the output of a later release."""
        if not self._fence.files.exists(self.path):
            return {}
        entries = json.loads(self._fence.files.read(self.path))
        if (version := entries["format_version"]) > FORMAT_VERSION:
            raise UsageError(f"{self._output_name} has format version {version}. Upgrade mineru-spark.")
        return entries

    def update(self, **changed: Any) -> None:
        """Set these entries, and remove those that are given as None."""
        before = self.read()
        after = {name: value for name, value in (before | changed).items() if value is not None}
        if after != before:
            self._fence.write(self.path, json.dumps(after, indent=2).encode())
