"""A mail as Outlook holds it: in numbered properties, which both msg and winmail.dat files store."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum

import olefile

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.mail.headers import best_text

# Times count from here, in ticks of 100 nanoseconds.
START_OF_TIME = datetime(1601, 1, 1, tzinfo=UTC)
# The types of value.
INTEGER, OBJECT, ANSI_TEXT, UNICODE_TEXT, TIME, BYTES = 0x03, 0x0D, 0x1E, 0x1F, 0x40, 0x102
# Deeper than any file inside another is read.
_MAX_DEPTH = 32
# Where an object in a mail's text keeps its file: a picture or a PDF, and an Office file.
_OBJECT_STREAMS = ("CONTENTS", "Package")


class Key(IntEnum):
    """The properties that are read, by their ids in Microsoft's [MS-OXPROPS]."""

    CLASS = 0x001A
    SUBJECT = 0x0037
    SENT = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    HEADERS = 0x007D
    RECIPIENT_KIND = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    SHOWN_BCC = 0x0E02
    SHOWN_CC = 0x0E03
    SHOWN_TO = 0x0E04
    DELIVERED = 0x0E06
    TEXT = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    NAME = 0x3001
    ADDRESS = 0x3003
    CONTENT = 0x3701
    SHORT_FILE_NAME = 0x3704
    ATTACHED_HOW = 0x3705
    FILE_NAME = 0x3707
    CONTENT_TYPE = 0x370E
    CONTENT_ID = 0x3712
    ATTACHMENT_FLAGS = 0x3714
    SMTP_ADDRESS = 0x39FE
    HTML_CODE_PAGE = 0x3FDE
    LOCALE = 0x3FF1
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


@dataclass
class Item:
    """A mail, or one of its recipients or attachments. A text that is not in Unicode is held as bytes."""

    values: dict[int, "str | bytes | int | Item"] = field(default_factory=dict)
    recipients: list["Item"] = field(default_factory=list)
    attachments: list["Item"] = field(default_factory=list)

    def number(self, key: Key) -> int:
        return value if isinstance(value := self.values.get(key), int) else 0

    def data(self, key: Key) -> bytes:
        return value if isinstance(value := self.values.get(key), bytes) else b""

    def texts(self, encoding: str, *keys: Key) -> list[str]:
        """The texts that it has under these keys."""
        values = (self.values.get(key) for key in keys)
        texts = (best_text(each, encoding) if isinstance(each, bytes) else each for each in values)
        return [text for each in texts if isinstance(each, str) and (text := each.rstrip("\0"))]

    def text(self, encoding: str, *keys: Key) -> str:
        """The first of `texts`, or an empty one."""
        return next(iter(self.texts(encoding, *keys)), "")


def check_depth(depth: int) -> None:
    """Raises InputError if a mail lies inside too many others."""
    if depth > _MAX_DEPTH:
        raise InputError(Code.TOO_LARGE, f"It holds mails inside mails, over {_MAX_DEPTH} deep.")


def object_stream(file: olefile.OleFileIO, path: list[str]) -> list[str] | None:
    """Returns the path of the file that the OLE object at `path` holds, if it holds one as it is."""
    return next(([*path, name] for name in _OBJECT_STREAMS if file.exists([*path, name])), None)
