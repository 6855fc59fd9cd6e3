"""Reads the properties of an Outlook msg file, which is a tree of streams ([MS-OXMSG])."""

import io
import re
import struct
from typing import Any

import olefile

from mineru_spark.formats.mail import properties
from mineru_spark.formats.mail.properties import Item, Key
from mineru_spark.formats.members import Members

_TABLE = "__properties_version1.0"
_VALUE = re.compile(r"__substg1\.0_([0-9a-f]{4})([0-9a-f]{4})")
_KEYS = frozenset(Key)
# The bytes before the rows of a table of properties: of the file's mail, of an attached mail, and of anything else.
_TOP_HEADER, _INNER_HEADER, _SHORT_HEADER = 32, 24, 8
_ROW = struct.Struct("<HH4xQ")
_ATTACHMENT_COUNT = slice(20, 24)


def read(content: bytes, members: Members) -> Item:
    """Returns the file's mail. `members` only gives the limits."""
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        return _Reader(file, members, len(content)).item(file.root, [], _TOP_HEADER)


class _Reader:
    def __init__(self, file: olefile.OleFileIO, members: Members, size: int) -> None:
        self.file, self.members, self.bytes_left = file, members, size

    def item(self, folder: Any, path: list[str], header_bytes: int) -> Item:
        """Reads a mail, a recipient or an attachment from its folder."""
        properties.check_depth(len(path) // 2)
        item, entries = Item(), {entry.name.lower(): entry for entry in folder.kids}
        table = self.stream([*path, _TABLE]) or b""
        rows = table[header_bytes:]
        for kind, key, value in _ROW.iter_unpack(rows[: len(rows) - len(rows) % _ROW.size]):
            if kind in (properties.INTEGER, properties.TIME):
                item.values[key] = value if kind == properties.TIME else value & 0xFFFFFFFF
        self.members.check_room(count=sum(name.startswith("__attach") for name in entries))
        for name, entry in sorted(entries.items()):
            if name.startswith(("__attach", "__recip")):
                found = item.attachments if name.startswith("__attach") else item.recipients
                found.append(self.item(entry, [*path, name], _SHORT_HEADER))
            elif (tag := _VALUE.fullmatch(name)) and (key := int(tag[1], 16)) in _KEYS:
                if (value := self.value(entry, [*path, name], int(tag[2], 16))) is not None:
                    item.values[key] = value
                elif key != Key.CONTENT:  # an attachment without it gets an error of its own
                    raise ValueError(f"its property {Key(key).name} is incomplete")
        # olefile passes over the damaged branches of a tree.
        stated = int.from_bytes(table[_ATTACHMENT_COUNT], "little") if header_bytes > _SHORT_HEADER else 0
        if len(item.attachments) < stated:
            raise ValueError(f"it has {len(item.attachments)} of its {stated} attachments")
        return item

    def value(self, entry: Any, path: list[str], kind: int) -> str | bytes | Item | None:
        if kind != properties.OBJECT:
            data = self.stream(path)
            return data.decode("utf-16-le", "replace") if data and kind == properties.UNICODE_TEXT else data
        if self.file.exists([*path, _TABLE]):
            return self.item(entry, path, _INNER_HEADER)
        return self.stream(inner) if (inner := properties.object_stream(self.file, path)) else None

    def stream(self, path: list[str]) -> bytes | None:
        """Returns a stream's bytes, or None if it is missing or cut off."""
        if self.file.get_type(path) != olefile.STGTY_STREAM:
            return None
        self.bytes_left -= (size := self.file.get_size(path))
        if self.bytes_left < 0:
            raise ValueError("its parts are larger than the file")
        return data if len(data := self.file.openstream(path).read()) == size else None
