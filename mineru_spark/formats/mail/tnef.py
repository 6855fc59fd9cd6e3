"""Reads the properties of a winmail.dat, into which Outlook packs a mail's text and attachments ([MS-OXTNEF])."""

import io
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import olefile

from mineru_spark.formats.mail import properties
from mineru_spark.formats.mail.properties import Item, Key
from mineru_spark.formats.members import Members
from mineru_spark.formats.office.detection import OLE_SIGNATURE

# The signature and a key come first. An attribute has a level, an id, a type and a size, and a checksum after it.
_START_BYTES, _ATTRIBUTE, _CHECKSUM_BYTES = 6, struct.Struct("<BH2xI"), 2
_OF_AN_ATTACHMENT = 2
_NEW_ATTACHMENT, _RECIPIENTS, _CODE_PAGE, _SENT, _PROPERTY_LISTS = 0x9002, 0x9004, 0x9007, 0x8005, (0x9003, 0x9005)
# The attributes that hold what a property otherwise does.
_KEY_OF_ATTRIBUTE = {0x8004: Key.SUBJECT, 0x800C: Key.TEXT, 0x800F: Key.CONTENT, 0x8010: Key.SHORT_FILE_NAME}
_IS_LIST, _FIRST_NAMED_KEY, _GUID_BYTES = 0x1000, 0x8000, 16
_WITH_OWN_SIZE = (properties.OBJECT, properties.ANSI_TEXT, properties.UNICODE_TEXT, properties.BYTES)
# Every other type of value takes four bytes.
_SIZE_OF_TYPE = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, properties.TIME: 8, 0x48: 16}


class _Bytes(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise ValueError("it ends early")
        return data

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def sized(self) -> bytes:
        """Reads a size, as many bytes, and their padding to a multiple of four."""
        data = self.take(self.number())
        self.read(-len(data) % 4)
        return data


def read(content: bytes, members: Members, depth: int = 0) -> Item:
    """Returns the file's mail. `members` only gives the limits."""
    properties.check_depth(depth)
    mail, file = Item(), _Bytes(content)
    file.take(_START_BYTES)
    # Gateways add a line end or zeros.
    end = len(content.rstrip(b"\0\r\n"))
    while file.tell() < end:
        level, attribute, size = _ATTRIBUTE.unpack(file.take(_ATTRIBUTE.size))
        data = file.take(size)
        file.read(_CHECKSUM_BYTES)  # sound files have wrong ones, or lack the last
        if attribute == _NEW_ATTACHMENT:
            mail.attachments.append(Item())
            members.check_room(count=len(mail.attachments))
        item = mail.attachments[-1] if level == _OF_AN_ATTACHMENT else mail
        if attribute in _KEY_OF_ATTRIBUTE:
            item.values.setdefault(_KEY_OF_ATTRIBUTE[attribute], data)
        elif attribute in _PROPERTY_LISTS:
            item.values |= _listed(_Bytes(data), members, depth).values
        elif attribute == _RECIPIENTS:
            rows = _Bytes(data)
            mail.recipients = [_listed(rows, members, depth) for _ in range(rows.number())]
        elif attribute == _CODE_PAGE:
            mail.values[Key.CODE_PAGE] = _Bytes(data).number()
        elif attribute == _SENT:
            with suppress(ValueError, struct.error):
                sent = datetime(*struct.unpack_from("<6H", data)).replace(tzinfo=UTC)
                mail.values.setdefault(Key.SENT, (sent - properties.START_OF_TIME) // timedelta(microseconds=1) * 10)
    return mail


def _listed(file: _Bytes, members: Members, depth: int) -> Item:
    """Reads a list of properties."""
    item = Item()
    for _ in range(file.number()):
        kind, key = file.number(2), file.number(2)
        if key >= _FIRST_NAMED_KEY:  # its name, a text or a number, comes first
            file.take(_GUID_BYTES)
            file.sized() if file.number() else file.number()
        is_list, kind = kind & _IS_LIST, kind & ~_IS_LIST
        for _ in range(file.number() if is_list or kind in _WITH_OWN_SIZE else 1):
            if kind not in _WITH_OWN_SIZE:
                item.values[key] = file.number(_SIZE_OF_TYPE.get(kind, 4))
            elif kind == properties.OBJECT:
                item.values[key] = _object(file.sized()[_GUID_BYTES:], members, depth)
            else:
                data = file.sized()
                item.values[key] = data.decode("utf-16-le", "replace") if kind == properties.UNICODE_TEXT else data
    return item


def _object(data: bytes, members: Members, depth: int) -> bytes | Item:
    """An attached mail, or the file of an OLE object."""
    if not data.startswith(OLE_SIGNATURE):
        return read(data, members, depth + 1)
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        return file.openstream(path).read() if (path := properties.object_stream(file, [])) else data
