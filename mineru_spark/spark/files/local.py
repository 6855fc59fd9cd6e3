"""Files on a disk that the operating system reaches."""

import os
import shutil
import stat
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mineru_spark.core.errors import MineruSparkError
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.paths import as_text, local_path


@contextmanager
def plain_disk_errors(path: str) -> Iterator[None]:
    """Turn an OSError, as from a full or read-only disk, into a MineruSparkError of one line."""
    try:
        yield
    except OSError as error:
        raise MineruSparkError(f"Cannot write {path}: {error.strerror or error}.") from None


class LocalFiles(Files):
    """A disk that the operating system reaches."""

    CALLS_AT_ONCE = 1

    def exists(self, path: str) -> bool:
        return local_path(path).exists()

    def walk(self, path: str) -> Iterator[Listed]:
        return self.walk_all([str(local_path(path))])

    def walk_all(self, roots: Iterable[str]) -> Iterator[Listed]:
        """List the files at or below several local paths, each folder once."""
        for file in _each_folder_once(roots):
            try:
                found = os.stat(file)
            except OSError:  # deleted just now, or a link to nothing
                continue
            if stat.S_ISREG(found.st_mode):
                yield f"file:{as_text(file)}", found.st_size, found.st_mtime_ns // 1_000_000 / 1000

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
    """A folder's entries, sorted. Raises MineruSparkError if a folder that is not hidden cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except OSError as error:
        # To pass over any other folder would make its documents look deleted.
        if isinstance(error, FileNotFoundError) or os.path.basename(folder).startswith((".", "_")):
            return []
        raise MineruSparkError(f"Cannot list {as_text(folder)}: {error.strerror}.") from None
