"""What every reader of files inside files shares: the limits, storable names, and errors for damaged input."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats.reader import FileLimits, Member

_UNSTORABLE = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
# Longer than any path that a file system gives, and short enough for an id.
_NAME_CHARACTERS = 1000


class Members:
    """The files found in one container so far. Adding one past a limit raises InputError."""

    def __init__(self, limits: FileLimits) -> None:
        self.found: list[Member] = []
        self.limits = limits
        self._size = 0

    def add(self, name: str, content: bytes = b"", *, error: Error | None = None, is_decoration: bool = False) -> None:
        self.check_room(count=1, size=len(content))
        self._size += len(content)
        name = storable(name).strip() or "unnamed"
        self.found.append(Member(name[-_NAME_CHARACTERS:], content, error, is_decoration))

    def check_room(self, *, count: int = 0, size: int = 0) -> None:
        """Raises InputError unless there is room for `count` more files, of `size` bytes together."""
        if len(self.found) + count > self.limits.max_members:
            raise InputError(Code.TOO_LARGE, f"It holds over {self.limits.max_members} files. Unpack it first.")
        if self._size + size > self.limits.max_unpacked_bytes:
            left = self.limits.max_unpacked_bytes / (1 << 20)
            raise InputError(Code.TOO_LARGE, f"It unpacks to over {left:.0f} MB, which is all that max_file_mb allows.")


def storable(text: str) -> str:
    """Returns one line of text with a mark in place of each character that a table cannot store or show."""
    return _UNSTORABLE.sub("\ufffd", text)


@contextmanager
def damage_reported(what: str) -> Iterator[None]:
    """Turns whatever a library raises on damaged bytes into InputError. Those libraries document no such list."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except MemoryError:
        raise InputError(Code.TOO_LARGE, f"{what} needs more memory than page_memory_mb allows.") from None
    except Exception as error:
        raise InputError(Code.CORRUPT, storable(f"{what} is cut off or damaged: {error}")[:500]) from None
