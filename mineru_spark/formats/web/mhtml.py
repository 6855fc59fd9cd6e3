"""Reads a web page that was saved as one file with its pictures and style sheets, in the format of a mail."""

import email
from email.message import Message
from typing import cast
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.web.source import parse
from mineru_spark.formats.web.styles import take_in_sheets


class SavedPage:
    """The parts of an MHTML file."""

    def __init__(self, content: bytes) -> None:
        self._parts = [
            part for part in email.message_from_bytes(content.lstrip(b"\xef\xbb\xbf")).walk() if not part.is_multipart()
        ]

    def trees(self) -> list[LexborHTMLParser]:
        """Returns the page and then those in its frames, as which Excel saves a workbook's sheets."""
        pages = [part for part in self._parts if part.get_content_type() == "text/html"]
        if not pages:
            raise InputError(Code.CORRUPT, "The saved web page has no part in HTML.")
        trees = [
            parse(_content(part), charset=part.get_content_charset())
            for part in pages
            if not part.get("Content-Location", "").endswith("/tabstrip.htm")  # Excel's row of tabs
        ]
        for tree in trees:
            take_in_sheets(tree, self.find)
        return [tree for tree in trees if not tree.css_first("frameset")]

    def find(self, address: str) -> bytes | None:
        """Returns the part at an address, which may be relative."""
        wanted = unquote(address).removeprefix("cid:").lstrip("./")
        for part in self._parts:
            names = (unquote(str(part.get(name, ""))).strip("<> ") for name in ("Content-Location", "Content-ID"))
            if wanted and any(name == wanted or name.endswith((f"/{wanted}", f":{wanted}")) for name in names):
                return _content(part)
        return None


def _content(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True))
