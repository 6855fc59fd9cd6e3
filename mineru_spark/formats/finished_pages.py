"""Windows for the kinds of file that state their own structure, and so are read whole when they are split.

Such a window holds its pages' blocks as JSON. Users save the rows of `explode_pages`, which hold these bytes, so the
signature, the fields' names and their defaults must not change.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from pydantic import ConfigDict, TypeAdapter

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import FormatReason
from mineru_spark.core.records import Block, Error, Source, Split, Window
from mineru_spark.core.sections import section_number
from mineru_spark.formats.reader import SplitRequest

SIGNATURE = b"mineru-spark pages\n"


@dataclass
class FinishedPage:
    """A page whose blocks the file itself gave, so that it needs no layout analysis and no model."""

    blocks: list[Block] = field(default_factory=list)
    # With `images`: each picture as JPEG, by the position of its block.
    jpegs: dict[int, bytes] = field(default_factory=dict)
    # It becomes the page's `route_reason`.
    reason: FormatReason = FormatReason.OFFICE
    # Each pasted scan as a PDF of one page, by the position of its picture's block. What it says follows that block.
    scans: dict[int, bytes] = field(default_factory=dict)
    # A fault of the page that belongs to none of its blocks.
    error: Error | None = None


def split_finished(pages: list[FinishedPage], file_type: str, request: SplitRequest, title: str | None = None) -> Split:
    """Packs a file's pages into windows, one for each section. Raises InputError if no page has a block."""
    if not any(page.blocks for page in pages):
        raise InputError(Code.EMPTY, f"The {file_type} file holds no text and no picture.")
    wanted, windows = request.wanted_pages(len(pages)), []
    for _, group in groupby(wanted, lambda index: section_number(index, len(pages))):
        indexes = list(group)
        windows.append(Window(indexes[0], len(pages), indexes, pack(pages[indexes[0] : indexes[-1] + 1])))
    return Split(Source(page_count=len(pages), pages_wanted=len(wanted), title=title), windows)


def pack(pages: list[FinishedPage]) -> bytes:
    """Returns the bytes of a window that holds these pages."""
    return SIGNATURE + _adapter().dump_json(pages, exclude_defaults=True)


def unpack(data: bytes) -> list[FinishedPage]:
    """Returns the pages in bytes that `pack` made."""
    return _adapter().validate_json(data[len(SIGNATURE) :])


@cache
def _adapter() -> TypeAdapter[list[FinishedPage]]:
    return TypeAdapter(list[FinishedPage], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
