"""Databricks' `dbfs:` paths, which its machines have mounted as folders."""

from collections.abc import Iterator
from dataclasses import dataclass

from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.local import LocalFiles

VOLUMES = "/Volumes"
# What Spark's paths begin with, and where that is mounted. The first that matches counts.
MOUNTS = {f"dbfs:{VOLUMES}/": f"file:{VOLUMES}/", "dbfs:/": "file:/dbfs/"}
_DISK = LocalFiles()


@dataclass
class MountedFiles(Files):
    """Paths that begin with `prefix`, reached through the local folder `mount`."""

    prefix: str
    mount: str

    @classmethod
    def of(cls, path: str) -> "MountedFiles | None":
        """The mount that a path lies in, or None."""
        return next((cls(prefix, mount) for prefix, mount in MOUNTS.items() if path.startswith(prefix)), None)

    def _on_disk(self, path: str) -> str:
        return self.mount + path.removeprefix(self.prefix)

    def exists(self, path: str) -> bool:
        return _DISK.exists(self._on_disk(path))

    def walk(self, path: str) -> Iterator[Listed]:
        for found, size, modified in _DISK.walk(self._on_disk(path)):
            yield self.prefix + found.removeprefix(self.mount), size, modified

    def read(self, path: str) -> bytes:
        return _DISK.read(self._on_disk(path))

    def write(self, path: str, data: bytes) -> None:
        _DISK.write(self._on_disk(path), data)

    def move(self, source: str, target: str) -> None:
        _DISK.move(self._on_disk(source), self._on_disk(target))

    def delete(self, path: str) -> None:
        _DISK.delete(self._on_disk(path))
