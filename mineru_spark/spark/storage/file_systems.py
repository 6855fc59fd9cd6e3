"""Plain files beside the tables: listing, figure crops, the lock, and swapping Parquet files.

Spark has no public call for these. Local paths use the operating system; other paths use the session's own
Hadoop file systems, or pyarrow's over Spark Connect, where there is no JVM to ask.
"""

import os
import re
import shutil
import stat
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

import pyarrow.fs
from pyspark.sql import SparkSession

from mineru_spark.core.errors import MineruSparkError

_SCHEME = re.compile(r"^([a-zA-Z][\w+.-]+):(?=/)")
# What Java and Unicode put for a byte that is no text.
_REPLACEMENT = "\ufffd"


class Files(Protocol):
    def exists(self, path: str) -> bool: ...

    def walk(self, path: str) -> Iterator[tuple[str, int, float]]:
        """The path, size and modification time of a file, or of each file below a folder."""
        ...

    def read(self, path: str) -> bytes: ...

    def write(self, path: str, data: bytes) -> None: ...

    def move(self, source: str, target: str) -> None:
        """Replace the target in one step, where the file system can."""
        ...

    def delete(self, path: str) -> None: ...


def locate(spark: SparkSession, path: str | os.PathLike[str]) -> tuple[Files, str]:
    """The file system of a path, and the path in full as Spark spells it."""
    text = _as_text(os.path.expanduser(os.fspath(path)))
    jvm = _jvm(spark)
    if jvm:
        hadoop = HadoopFiles(jvm, spark._jsparkSession.sessionState().newHadoopConf(), text)
        text = hadoop.qualified
    if text.startswith("file:") or not _SCHEME.match(text):
        return LocalFiles(), f"file:{_as_text(os.path.abspath(local_path(text)))}"
    return hadoop if jvm else ArrowFiles(text), text.rstrip("/")


def _jvm(spark: SparkSession) -> Any:
    return None if ".connect." in type(spark).__module__ else spark._jvm


def local_path(path: str) -> Path:
    text = re.sub(r"^file:/*", "/", path)
    if _REPLACEMENT in text and not os.path.lexists(text):  # it may come from `_as_text`
        text = re.sub(f"{_REPLACEMENT}([89A-F][0-9A-F])", lambda byte: os.fsdecode(bytes.fromhex(byte[1])), text)
    return Path(text)


def _as_text(path: str) -> str:
    """No table can hold a byte that is not UTF-8. It is spelled in hex, so that such names stay apart."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"{_REPLACEMENT}{os.fsencode(byte[0]).hex().upper()}", path)


@contextmanager
def plain_disk_errors(path: str) -> Iterator[None]:
    """One line for a disk that is full, read-only or not ours."""
    try:
        yield
    except OSError as error:
        raise MineruSparkError(f"Cannot write {path}: {error.strerror or error}.") from None


def literal(path: str) -> str:
    """A path as Spark's readers must be given it, since they take it for a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def files_without_spark(path: str) -> Files:
    return LocalFiles() if path.startswith("file:") or not _SCHEME.match(path) else ArrowFiles(path)


class LocalFiles:
    def exists(self, path: str) -> bool:
        return local_path(path).exists()

    def walk(self, path: str) -> Iterator[tuple[str, int, float]]:
        return self.walk_all([str(local_path(path))])

    def walk_all(self, roots: Iterable[str]) -> Iterator[tuple[str, int, float]]:
        for file in _each_folder_once(roots):
            try:
                found = os.stat(file)
            except OSError:  # deleted just now, or a link to nothing
                continue
            if stat.S_ISREG(found.st_mode):
                yield f"file:{_as_text(file)}", found.st_size, found.st_mtime_ns // 1_000_000 / 1000

    def read(self, path: str) -> bytes:
        return local_path(path).read_bytes()

    def write(self, path: str, data: bytes) -> None:
        target = local_path(path)
        unfinished = target.with_name(f".{uuid.uuid4().hex}")
        with plain_disk_errors(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                unfinished.write_bytes(data)
                unfinished.replace(target)
            except OSError:
                unfinished.unlink(missing_ok=True)
                raise

    def move(self, source: str, target: str) -> None:
        file = local_path(target)
        with plain_disk_errors(target):
            file.parent.mkdir(parents=True, exist_ok=True)
            # Where Hadoop wrote or copied the old file, its checksum would make the new one unreadable.
            file.with_name(f".{file.name}.crc").unlink(missing_ok=True)
            local_path(source).replace(file)

    def delete(self, path: str) -> None:
        target = local_path(path)
        if target.is_dir():
            shutil.rmtree(target)
        target.unlink(missing_ok=True)


def _each_folder_once(roots: Iterable[str]) -> Iterator[str]:
    """The files at and below the roots. Links to folders come last, so that a file keeps its own path if it can."""
    waiting, seen = deque(sorted(roots, key=lambda root: (os.path.realpath(root) != root, root))), set()
    while waiting:
        path = waiting.popleft()
        if not os.path.isdir(path):
            yield path
        elif (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            for name in _names_in(path):
                below = os.path.join(path, name)
                if not os.path.isdir(below):
                    yield below
                elif os.path.islink(below):
                    waiting.append(below)
                else:
                    waiting.appendleft(below)


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError as error:
        # To pass over any other folder would make its documents look deleted.
        if isinstance(error, FileNotFoundError) or os.path.basename(folder).startswith((".", "_")):
            return []
        raise MineruSparkError(f"Cannot list {_as_text(folder)}: {error.strerror}.") from None


class HadoopFiles:
    def __init__(self, jvm: Any, conf: Any, root: str) -> None:
        self._jvm, self._hadoop = jvm, jvm.org.apache.hadoop.fs
        self._path = self._hadoop.Path
        self._system = self._path(root).getFileSystem(conf)
        self.qualified: str = self._system.makeQualified(self._path(root)).toString()

    def exists(self, path: str) -> bool:
        return self._system.exists(self._path(path))

    def walk(self, path: str) -> Iterator[tuple[str, int, float]]:
        listing = self._system.listFiles(self._path(path), True) if self.exists(path) else None
        while listing and listing.hasNext():
            found = listing.next()
            yield found.getPath().toString(), found.getLen(), found.getModificationTime() / 1000

    def read(self, path: str) -> bytes:
        stream = self._system.open(self._path(path))
        try:
            return bytes(stream.readAllBytes())
        finally:
            stream.close()

    def write(self, path: str, data: bytes) -> None:
        stream = self._system.create(self._path(path), True)
        try:
            stream.write(bytearray(data))
        finally:
            stream.close()

    def move(self, source: str, target: str) -> None:
        self._system.mkdirs(self._path(target).getParent())
        from pyspark import SparkContext

        flag = self._hadoop.Options.Rename
        flags = SparkContext._gateway.new_array(flag, 1)  # type: ignore[union-attr]
        flags[0] = flag.OVERWRITE
        self._hadoop.FileUtil.rename(self._system, self._path(source), self._path(target), flags)

    def delete(self, path: str) -> None:
        self._system.delete(self._path(path), True)


class ArrowFiles:
    def __init__(self, root: str) -> None:
        self._system, inner = pyarrow.fs.FileSystem.from_uri(quote(re.sub(r"^s3[an]:", "s3:", root), safe="/:@"))
        self._root, self._inner_root = root.rstrip("/"), inner.rstrip("/")

    def _inner(self, path: str) -> str:
        return self._inner_root + path.removeprefix(self._root)

    def exists(self, path: str) -> bool:
        return self._system.get_file_info(self._inner(path)).type != pyarrow.fs.FileType.NotFound

    def walk(self, path: str) -> Iterator[tuple[str, int, float]]:
        itself = self._system.get_file_info(self._inner(path))
        below = pyarrow.fs.FileSelector(self._inner(path), allow_not_found=True, recursive=True)
        for found in [itself] if itself.is_file else self._system.get_file_info(below):
            if found.is_file:
                yield self._root + found.path.removeprefix(self._inner_root), found.size, found.mtime.timestamp()

    def read(self, path: str) -> bytes:
        with self._system.open_input_stream(self._inner(path), compression=None) as stream:
            return stream.read()

    def write(self, path: str, data: bytes) -> None:
        self._system.create_dir(self._inner(path).rpartition("/")[0])
        with self._system.open_output_stream(self._inner(path), compression=None) as stream:
            stream.write(data)

    def move(self, source: str, target: str) -> None:
        self._system.create_dir(self._inner(target).rpartition("/")[0])
        self._system.move(self._inner(source), self._inner(target))

    def delete(self, path: str) -> None:
        found = self._system.get_file_info(self._inner(path))
        if found.type != pyarrow.fs.FileType.NotFound:
            (self._system.delete_file if found.is_file else self._system.delete_dir)(found.path)
