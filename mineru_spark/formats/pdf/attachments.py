"""The files inside a PDF: its attachments, those pinned to its pages, and those of a portfolio.

pypdf finds them, since PDFium unpacks a file with no limit, hides that one is damaged, and misses associated files.
"""

import io
import logging
import zlib
from collections.abc import Iterator
from typing import Any

from pypdf import PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, StreamObject

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.members import Members, damage_reported, name_text

# The keys under which a file's description gives its name and its stream, the best first.
_KEYS = ("/UF", "/F", "/Unix", "/DOS", "/Mac")
_CHECKSUM_BYTES = 4
# They unpack to a thousand times as many at most.
_STEP_BYTES = 1 << 14

# It would print a line for each oddity of a file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def add_attachments(pdf: bytes, members: Members) -> None:
    """Adds each file of an unencrypted PDF once, however many places name it. Raises InputError past a limit."""
    streams: set[int] = set()
    files: set[tuple[str, bytes]] = set()
    # What was unpacked of damaged or repeated files counts toward the limit too, as it took as long.
    wasted_bytes = 0
    with damage_reported("The list of attachments"):
        for description in _descriptions(PdfReader(io.BytesIO(pdf))):
            if not (embedded := _entry(description, "/EF", DictionaryObject)):
                continue  # a link to a file elsewhere
            name = _name(description)
            stream = next((each for key in _KEYS if (each := _entry(embedded, key, StreamObject)) is not None), None)
            if stream is not None and id(stream) in streams:
                continue
            streams.add(id(stream))
            file = io.BytesIO()
            try:
                with damage_reported("The file"):
                    for piece in _pieces(stream):
                        file.write(piece)
                        members.check_room(size=wasted_bytes + file.tell())
            except InputError as error:
                if error.code == Code.TOO_LARGE:
                    raise
                members.add_failed(name, error)
            else:
                if (found := (name, file.getvalue())) not in files:
                    files.add(found)
                    members.add(*found)
                    continue
            wasted_bytes += file.tell()


def _entry(holder: object, key: str, kind: type) -> Any:
    """The value of a dictionary's key, or None if it is missing or of another kind."""
    value = holder[key] if isinstance(holder, DictionaryObject) and key in holder else None
    return value if isinstance(value, kind) else None


def _items(holder: object, key: str) -> list[object]:
    """The dictionaries in the array under a key, or the one that stands there alone."""
    found = _entry(holder, key, ArrayObject) or [_entry(holder, key, DictionaryObject)]
    resolved = (each.get_object() if isinstance(each, IndirectObject) else each for each in found)
    return [each for each in resolved if isinstance(each, DictionaryObject)]


def _nodes(roots: list[object]) -> Iterator[object]:
    """Yields the nodes of a tree of names or pages in their order. Each comes once, even if the tree has a loop."""
    waiting, seen = roots[::-1], set()
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen.add(id(node))
            yield node
            waiting += _items(node, "/Kids")[::-1]


def _descriptions(reader: PdfReader) -> Iterator[object]:
    catalog = reader.root_object
    for node in _nodes(_items(_entry(catalog, "/Names", DictionaryObject), "/EmbeddedFiles")):
        yield from _items(node, "/Names")
    yield from _items(catalog, "/AF")
    for page in _nodes(_items(catalog, "/Pages")):
        yield from _items(page, "/AF")
        for annotation in _items(page, "/Annots"):
            yield from _items(annotation, "/FS")


def _name(description: object) -> str:
    names = (_entry(description, key, str) or _entry(description, key, bytes) for key in _KEYS)
    name = next(filter(None, names), "attachment")
    stored = name if isinstance(name, bytes) else getattr(name, "original_bytes", None)
    # Many programs write UTF-8 here without the mark that says so.
    if stored is None or stored.startswith((b"\xfe\xff", b"\xff\xfe")):
        return str(name)
    return name_text(stored, "cp1252").removeprefix("\ufeff").rstrip("\0")


def _pieces(stream: StreamObject | None) -> Iterator[bytes]:
    """Yields a file's bytes, a few megabytes at a time if they are deflated."""
    if stream is None:
        raise InputError(Code.CORRUPT, "The PDF names the file, but does not hold it.")
    filters = _entry(stream, "/Filter", ArrayObject) or [_entry(stream, "/Filter", str)]
    if filters != ["/FlateDecode"] or _entry(_entry(stream, "/DecodeParms", dict), "/Predictor", int):
        yield stream.get_data()
        return
    # pypdf would give what it can of a damaged file, without a word.
    packed, unpacker, checksum = StreamObject.get_data(stream), zlib.decompressobj(), zlib.adler32(b"")
    for start in range(0, len(packed), _STEP_BYTES):
        yield (piece := unpacker.decompress(packed[start : start + _STEP_BYTES]))
        checksum = zlib.adler32(piece, checksum)
        if unpacker.eof:
            return
    # Some programs leave out the checksum at the end.
    unpacker.decompress(checksum.to_bytes(_CHECKSUM_BYTES))
    if packed and not unpacker.eof:
        raise zlib.error("it ends early")
