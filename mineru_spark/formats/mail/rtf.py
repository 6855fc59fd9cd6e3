"""Outlook's RTF: it is compressed, and most often only wraps the mail's HTML or plain text ([MS-OXRTFEX])."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from compressed_rtf import decompress

from mineru_spark.formats.mail.code_pages import encoding_of

_WRAPS = re.compile(rb"\{\\rtf1[^{]{0,200}?\\from(html|text)")
_TOKEN = re.compile(rb"\\'([0-9a-fA-F]{2})|\\([a-zA-Z]+)(-?\d{1,10})? ?|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_FONT = re.compile(rb"\\f(\d{1,10})[^;{}]{0,80}?\\fcharset(\d{1,3})")
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{1,5})")
_CODE_PAGE_OF_CHARSET = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGE_OF_CHARSET |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_CHARACTERS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"lquote": "\u2018", b"rquote": "\u2019", b"bullet": "•"}
_CHARACTERS |= {b"ldblquote": "“", b"rdblquote": "”", b"endash": "\u2013", b"emdash": "—", b"~": "\xa0", b"_": "-"}
_CHARACTERS |= {b"\n": "\n", b"\r": "\n"}
# Groups that hold no text of the mail.
_NO_TEXT = (b"*", b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"pntext")


@dataclass
class _Group:
    """What holds within a pair of braces."""

    encoding: str
    is_skipped: bool = False
    # Whether what follows is there only for a reader of RTF.
    is_only_rtf: bool = False
    # How many characters follow each one in Unicode, for readers that lack it.
    stand_ins: int = 1


def unpacked(data: bytes) -> bytes:
    """Returns RTF that may be compressed as it was before."""
    return decompress(data).rstrip(b"\0") if data[8:12] in (b"LZFu", b"MELA") else data


def wrapped_text(rtf: bytes) -> tuple[str, str] | None:
    """Returns the content type and the text that the RTF wraps, or None if it was written as RTF."""
    if not (wraps := _WRAPS.match(rtf)):
        return None
    # Bytes are decoded in runs, since a character may have two.
    runs = ((encoding, b"".join(data for _, data in run)) for encoding, run in groupby(_pieces(rtf), lambda x: x[0]))
    text = "".join(data.decode(encoding, "replace") for encoding, data in runs)
    return "text/html" if wraps[1] == b"html" else "text/plain", text


def _pieces(rtf: bytes) -> list[tuple[str, bytes]]:
    """Returns the wrapped text in pieces, each with its encoding."""
    default = encoding_of(int(stated[1]) if (stated := _CODE_PAGE.search(rtf)) else 0) or "cp1252"
    fonts = {font: encoding_of(_CODE_PAGE_OF_CHARSET.get(int(charset), 0)) for font, charset in _FONT.findall(rtf)}
    groups, pieces, to_skip = [_Group(default)], [], 0
    for code, word, number, symbol, brace, text in _TOKEN.findall(rtf):
        group, control, piece = groups[-1], word or symbol, None
        if brace:
            groups[-1:], to_skip = [group, replace(group)] if brace == b"{" else [group][: len(groups) == 1], 0
        elif control in _NO_TEXT:
            group.is_skipped = True
        elif control == b"htmltag":
            group.is_skipped, group.is_only_rtf, group.encoding = False, False, default
        elif control == b"htmlrtf":
            group.is_only_rtf = number != b"0"
        elif control == b"f":
            group.encoding = fonts.get(number) or default
        elif control == b"uc":
            group.stand_ins = max(0, int(number or 1))
        elif control == b"u":
            piece, to_skip = ("utf-16-le", (int(number or 0) % 0x10000).to_bytes(2, "little")), group.stand_ins
        elif control in _CHARACTERS:
            piece = ("utf-8", _CHARACTERS[control].encode())
        elif data := bytes.fromhex(code.decode()) or text or (symbol if symbol in b"\\{}" else b""):
            piece, to_skip = (group.encoding, data[to_skip:]), max(0, to_skip - len(data))
        if piece and piece[1] and not (group.is_skipped or group.is_only_rtf):
            pieces.append(piece)
    return pieces
