"""Reads a PPT file with docvortex, and checks each slide against the bare text in the file's records."""

import io
import re
import struct
from collections.abc import Iterator

import olefile

from mineru_spark.core.errors import Code
from mineru_spark.core.records import Error
from mineru_spark.formats.finished_pages import FinishedPage
from mineru_spark.formats.members import damage_reported
from mineru_spark.formats.missing_letters import flag_missing_letters
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.slides.ppt_blocks import slide_pages

# The types of record, from Microsoft's [MS-PPT].
_SLIDE_LIST, _SLIDE_ENTRY, _OBJECT, _OBJECT_ID, _OBJECT_USE = 0x0FF0, 0x03F3, 0x0FCC, 0x0FC3, 0x0BC1
_ENCODING_OF_TEXT = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}
_HEADER = struct.Struct("<HHI")
# The names of programs whose objects show only a picture or an icon.
_WITHOUT_TEXT = re.compile(rb"clip|photo|paint|pbrush|image|sound|player|package|tclayout", re.IGNORECASE)
# The first byte of an object's entry, where it is shown as an icon.
_AS_ICON = 4
# A record's type, its instance and its content.
_Record = tuple[int, int, memoryview]


def read_deck(content: bytes, request: SplitRequest) -> list[FinishedPage]:
    """Returns a page for each slide, hidden ones too. Raises InputError if the deck is damaged or encrypted."""
    pages = slide_pages(content, request)
    with damage_reported("The deck"):
        document, slides = _slides(content)
        objects = {
            bytes(data[8:12])
            for kind, _, holder in document
            if kind == _OBJECT and not _WITHOUT_TEXT.search(bytes(holder).replace(b"\0", b""))
            for inner, _, data in _records(holder)
            if inner == _OBJECT_ID and data[0] != _AS_ICON
        }
    for page, records in zip(pages, slides, strict=False):
        shown = sum(kind == _OBJECT_USE and bytes(data) in objects for kind, _, data in records)
        if shown > sum(block.type in ("table", "equation") for block in page.blocks):
            page.error = Error.of(Code.MISSING_TEXT, "An embedded chart or file was not read. Save the deck as PPTX.")
        texts = [str(data, _ENCODING_OF_TEXT[kind], "ignore") for kind, _, data in records if kind in _ENCODING_OF_TEXT]
        flag_missing_letters(page, texts)
    return pages


def _slides(content: bytes) -> tuple[list[_Record], list[list[_Record]]]:
    """The records of the whole deck, and those of each slide."""
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        stream = memoryview(file.openstream("PowerPoint Document").read())
        (edit,) = struct.unpack_from("<I", file.openstream("Current User").read(), 16)
    places = _places(stream, edit)
    document = list(_records(_content(stream, places[struct.unpack_from("<I", stream, edit + 24)[0]])))
    slides: list[list[_Record]] = []
    for entries in (data for kind, instance, data in document if kind == _SLIDE_LIST and instance == 0):
        for record in _records(entries):
            if record[0] == _SLIDE_ENTRY:
                slides.append(list(_records(_content(stream, places[struct.unpack_from("<I", record[2])[0]]))))
            elif slides:
                slides[-1].append(record)
    return document, slides


def _places(stream: memoryview, edit: int) -> dict[int, int]:
    """Where the newest copy of each object starts. A quick save leaves the older copies in the file."""
    places: dict[int, int] = {}
    while edit:
        earlier, directory = struct.unpack_from("<II", stream, edit + 16)
        numbers = (number for (number,) in struct.iter_unpack("<I", _content(stream, directory)))
        for run in numbers:  # the first object's id in 20 bits, and how many follow
            for name, place in zip(range(run & 0xFFFFF, (run & 0xFFFFF) + (run >> 20)), numbers, strict=False):
                places.setdefault(name, place)
        edit = earlier if earlier < edit else 0
    return places


def _content(stream: memoryview, start: int) -> memoryview:
    return stream[start + _HEADER.size :][: _HEADER.unpack_from(stream, start)[2]]


def _records(data: memoryview) -> Iterator[_Record]:
    """Yields the records in `data` at every depth, in their order."""
    start = 0
    while start + _HEADER.size <= len(data):
        flags, kind, size = _HEADER.unpack_from(data, start)
        yield kind, flags >> 4, _content(data, start)
        start += _HEADER.size + (0 if flags & 15 == 15 else size)  # 15 marks one that holds others
