"""Files in a store, through pyarrow: for tasks and for Spark Connect's clients, which have no JVM to ask."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow.fs
from pyspark import TaskContext

from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.stores import Store, connect, store_of


@dataclass
class ArrowFiles(Files):
    """A remote store, reached through pyarrow."""

    store: Store

    @property
    def _system(self) -> pyarrow.fs.FileSystem:
        return connect(self.store)

    @property
    def _root(self) -> str:
        return f"{self.store.scheme}://{self.store.authority}"

    def _inner(self, path: str) -> str:
        """A path as pyarrow spells it."""
        return self.store.top + path.removeprefix(self._root).rstrip("/")

    def exists(self, path: str) -> bool:
        return self._system.get_file_info(self._inner(path)).type != pyarrow.fs.FileType.NotFound

    def walk(self, path: str) -> Iterator[Listed]:
        itself = self._system.get_file_info(self._inner(path))
        below = pyarrow.fs.FileSelector(self._inner(path), allow_not_found=True, recursive=True)
        for found in [itself] if itself.is_file else self._system.get_file_info(below):
            if found.is_file:
                yield self._root + found.path.removeprefix(self.store.top), found.size, found.mtime.timestamp()

    def read(self, path: str) -> bytes:
        with self._system.open_input_file(self._inner(path)) as file:
            return file.read()

    def write(self, path: str, data: bytes) -> None:
        self._make_folder_for(path)
        with self._system.open_output_stream(self._inner(path), compression=None) as stream:
            stream.write(data)

    def move(self, source: str, target: str) -> None:
        self._make_folder_for(target)
        try:
            self._system.move(self._inner(source), self._inner(target))
        except NotImplementedError:  # on Azure without a hierarchical namespace
            self._system.copy_file(self._inner(source), self._inner(target))
            self.delete(source)

    def delete(self, path: str) -> None:
        found = self._system.get_file_info(self._inner(path))
        if found.type != pyarrow.fs.FileType.NotFound:
            (self._system.delete_file if found.is_file else self._system.delete_dir)(found.path)

    def _make_folder_for(self, path: str) -> None:
        if self._system.type_name not in ("s3", "gcs"):  # these have no folders, and would store a marker for each
            self._system.create_dir(self._inner(path).rpartition("/")[0])


@dataclass
class ArrowFilesInTask(ArrowFiles):
    """A remote store whose keys are looked up inside the task, since Spark Connect 4.3 hides them from its client."""

    clients_settings: dict[str, str | None] = field(repr=False)

    @property
    def _system(self) -> pyarrow.fs.FileSystem:
        store = store_of(self._root, self._setting) or self.store
        store.check_storage()  # the client may not have seen such a setting
        return connect(store)

    def _setting(self, name: str) -> str | None:
        task = TaskContext.get()
        return self.clients_settings.get(name) or (task.getLocalProperty(f"spark.hadoop.{name}") if task else None)
