"""Reads the records of a .doc file that describe its lists, form fields, notes, comments and text boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from struct import iter_unpack, unpack_from

from mineru_spark.formats.word.doc.file import File, counted_text
from mineru_spark.formats.word.numbering import FORMAT_OF_CODE, Level, Numbering, pattern_of
from mineru_spark.formats.word.story import form_value

# The numbers of tables, and all layouts here, are from the specification [MS-DOC].
_LISTS, _LIST_USES, _AUTHORS, _DRAWINGS = 73, 74, 36, 50
# For each kind: its story, the table of its marks with the size of a record, and the table of its texts.
_NOTES = {"footnote": ("footnote", 2, 2, 3), "endnote": ("endnote", 46, 2, 47), "comment": ("annotation", 4, 30, 5)}
# For each story that has shapes: their table, and the story and the table of their texts.
_SHAPES = {"main": (40, "textbox", 56), "header": (41, "header_textbox", 58)}
# From [MS-ODRAW]: a shape's record with its id, and the start of the record of its properties, with their count.
_SHAPE = re.compile(rb"(?s)\x0a\xf0\x08\0\0\0(.{4}).{4}(..)\x0b\xf0.{4}")
# The property with a shape's flags, and the two bits that hide it.
_FLAGS, _HIDDEN = 0x03BF, 0x20002


@dataclass
class Anchored:
    """Text that is kept apart from the character that it belongs to: a "footnote", "endnote", "comment" or "box"."""

    kind: str
    indexes: range
    author: str = ""


def anchored_texts(file: File) -> Iterator[tuple[int, Anchored]]:
    """Each with the index of the character that it belongs to."""
    authors, at, table = [], 0, file.table(_AUTHORS)
    while at < len(table):
        author, at = counted_text(table, at)
        authors.append(author)
    for kind, (story, marks, size, texts) in _NOTES.items():
        for position, record, edges in zip(
            *file.positions(marks, size), pairwise(file.positions(texts, 0)[0]), strict=False
        ):
            author = "".join(authors[unpack_from("<H", record, 20)[0] :][:1]) if kind == "comment" else ""
            yield file.text.index_of_cp(position), Anchored(kind, file.indexes(story, *edges), author)
    hidden = set(_hidden_shapes(file.table(_DRAWINGS)))
    for owner, (shapes, story, texts) in _SHAPES.items():
        anchors = {unpack_from("<I", record)[0]: at for at, record in zip(*file.positions(shapes, 26), strict=False)}
        positions, boxes = file.positions(texts, 22)
        for edges, record in zip(pairwise(positions), boxes[:-1], strict=False):
            is_unused, shape = unpack_from("<H4xI", record, 8)
            if anchors and not is_unused and shape not in hidden:
                # A box within a group has no anchor of its own. The group's number is just below its own.
                at = anchors[max((each for each in anchors if each <= shape), default=min(anchors))]
                yield file.indexes(owner, at, at).start, Anchored("box", file.indexes(story, *edges))


def _hidden_shapes(drawings: bytes) -> Iterator[int]:
    for found in _SHAPE.finditer(drawings):
        count = min(int.from_bytes(found[2], "little") >> 4, (len(drawings) - found.end()) // 6)
        if (
            dict(iter_unpack("<HI", drawings[found.end() : found.end() + 6 * count])).get(_FLAGS, 0) & _HIDDEN
            == _HIDDEN
        ):
            yield int.from_bytes(found[1], "little")


def shown_by_form_field(data: bytes, at: int) -> str | None:
    """What the check box or the drop-down at this place shows. None for a field of text."""
    at += unpack_from("<H", data, at + 4)[0]
    version, bits = unpack_from("<IH", data, at)
    if version != 0xFFFFFFFF or not (kind := bits & 3):
        return None
    at = counted_text(data, at + 10)[1] + 2
    default, at, entries = unpack_from("<H", data, at)[0], at + 2, []
    if kind == 2:
        for _ in range(5):  # its format, two texts of help and two macros
            at = counted_text(data, at)[1] + 2
        count, at = unpack_from("<H", data, at + 2)[0], at + 6
        for _ in range(count):
            entry, at = counted_text(data, at)
            entries.append(entry)
    return form_value(kind, bits >> 2 & 31, default, entries)


def lists(file: File) -> dict[int, Numbering]:
    """The lists, by the number that paragraphs refer to them by."""
    table, uses, place = file.table(_LISTS), file.table(_LIST_USES), file.head.pair(_LISTS)
    if not table or not uses:
        return {}
    count = unpack_from("<H", table)[0]
    defined: dict[int, dict[int, Level]] = {}
    at = place.fc + 2 + 28 * count
    for key, flags in iter_unpack("<I22xBx", table[2 : 2 + 28 * count]):
        for depth in range(1 if flags & 1 else 9):
            defined.setdefault(key, {})[depth], at = _level(file, file.tables, at)
    found, at = {}, 4 + 16 * unpack_from("<I", uses)[0]
    for number, (key, changes) in enumerate(iter_unpack("<I8xB3x", uses[4:at]), 1):
        levels, restarts, at = dict(defined.get(key, {})), {}, at + 4
        for _ in range(changes):
            (start, flags), at = unpack_from("<iB", uses, at), at + 8
            depth = flags & 15
            if flags & 32:
                levels[depth], at = _level(file, uses, at)
                start = levels[depth].start
            if flags & 16:
                levels[depth], restarts[depth] = replace(levels.get(depth, Level()), start=start), start
        found[number] = Numbering(key, levels, restarts)
    return found


def _level(file: File, data: bytes, at: int) -> tuple[Level, int]:
    """The level of a list that is defined here, and where it ends."""
    start, form, flags, look_size, layout_size, limit = unpack_from("<iBB18xBBB", data, at)
    at += 28 + layout_size
    text, end = counted_text(data, at + look_size)
    form, font = FORMAT_OF_CODE.get(form, "decimal"), file.font(data[at : at + look_size])
    return Level(pattern_of(text), form, start, limit if flags & 8 else None, bool(flags & 4), font), end
