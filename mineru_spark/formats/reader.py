"""The interface that every kind of file implements, and what its functions are given."""

from dataclasses import dataclass, field
from typing import Protocol

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.page_range import selected_pages
from mineru_spark.core.records import Error, Split

# A year's invoices in one archive are some thousands.
MAX_MEMBERS = 10_000


@dataclass(frozen=True)
class FileLimits:
    """The largest file that is read, from the options `max_document_pages` and `max_image_megapixels`."""

    max_pages: int
    max_megapixels: int
    # What is left for the files inside this one. All that one input file holds, at any depth, shares these.
    max_members: int = MAX_MEMBERS
    max_unpacked_bytes: int = 1 << 30

    def check_pages(self, count: int) -> None:
        """Raises InputError if a file of `count` pages is too long."""
        if count > self.max_pages:
            raise InputError(Code.TOO_LARGE, f"The file has {count} pages; max_document_pages is {self.max_pages}.")


@dataclass(frozen=True)
class SplitRequest:
    """How a file is to be opened and split."""

    password: str | None
    page_range: str | None
    limits: FileLimits
    keeps_pictures: bool
    # If false, only the file's page count and title are wanted, and its windows may be left out.
    wants_windows: bool
    # The file's name or path, if it has one. `registry.split` fills it in.
    name: str = ""

    def wanted_pages(self, page_count: int) -> list[int]:
        """Returns the indexes of the pages that `page_range` picks. Raises InputError if it picks none."""
        if not (pages := selected_pages(self.page_range, page_count)):
            raise InputError(Code.EMPTY, f"page_range {self.page_range!r} picks none of the file's {page_count} pages.")
        return pages


@dataclass
class Member:
    """A file inside another: an archive's entry, or an attachment of a mail or a PDF."""

    # As its container gives it, folders included. It is only text, never a path, and two members may share it.
    name: str
    content: bytes = b""
    # Why it could not be unpacked.
    error: Error | None = None
    # Whether it is no document, as a logo in a mail's signature is none.
    is_decoration: bool = False


@dataclass
class Container(Split):
    """A split file with the files inside it, which are not opened yet. An archive has no pages of its own."""

    members: list[Member] = field(default_factory=list)


class FileReader(Protocol):
    """The module that reads one kind of file. Its functions run in the child process, and may raise InputError."""

    def identify(self, content: bytes, extension: str) -> str | None:
        """Returns the file's true type, such as "docx", or None if the file is not of this kind.

        `extension` is that of the file's name, in lower case. It is empty if the file has no name.
        """

    def split(self, content: bytes, file_type: str, request: SplitRequest) -> Split:
        """Describes a file that `identify` took for a `file_type`, and cuts it into windows.

        A kind whose pages have to be drawn gives windows of PDF, through `pdf.split.split_pdf`. One that states its
        own structure gives finished pages, through `finished_pages.split_finished`. One that holds other files
        returns a `Container`.
        """
