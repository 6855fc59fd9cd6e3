"""What every file system offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

# A file's path, its size, and its modification time in seconds.
Listed = tuple[str, int, float]


class Files(ABC):
    """A file system. Paths are spelled in full, as Spark spells them."""

    # An object store takes a good part of a second for a rename, and a large cluster leaves a file for each task.
    CALLS_AT_ONCE: ClassVar[int] = 16

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def walk(self, path: str) -> Iterator[Listed]:
        """List a file, or each file below a folder; nothing if the path does not exist."""

    @abstractmethod
    def read(self, path: str) -> bytes: ...

    @abstractmethod
    def write(self, path: str, data: bytes) -> None:
        """Create or replace a file, with the folders above it."""

    @abstractmethod
    def move(self, source: str, target: str) -> None:
        """Rename a file. The target is replaced in one step, where the file system can do that."""

    @abstractmethod
    def delete(self, path: str) -> None:
        """Delete a file, or a folder with all below it. A path that does not exist is no error."""

    def swap(self, moves: Sequence[tuple[str, str]], outdated: Sequence[str]) -> None:
        """Move files to their targets, and only then delete those that they replace. It can be repeated."""

        def move_once(pair: tuple[str, str]) -> None:
            try:
                if self.exists(pair[0]):
                    self.move(*pair)
            except Exception:  # each file system has its own
                if self.exists(pair[0]) or not self.exists(pair[1]):  # else another run has just moved it
                    raise

        with ThreadPoolExecutor(self.CALLS_AT_ONCE) as threads:
            each = threads.map if self.CALLS_AT_ONCE > 1 and len(moves) + len(outdated) > 1 else map
            list(each(move_once, moves))
            list(each(self.delete, outdated))
