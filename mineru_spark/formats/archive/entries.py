"""What the readers of ZIP and tar archives share."""

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats.reader import MAX_MEMBERS

LINK = Error.of(Code.NOT_PDF, "It is a link or a device, and is not followed.")
# Folders are no members, but they cost time too.
MAX_ENTRIES = 5 * MAX_MEMBERS
CHUNK_BYTES = 1 << 20


def check_entries(count: int) -> None:
    """Raises InputError if an archive lists too many files and folders."""
    if count > MAX_ENTRIES:
        raise InputError(Code.TOO_LARGE, f"It holds over {MAX_ENTRIES} files and folders. Unpack it first.")
