"""Makes a page of a mail's texts, which are plain, HTML or RTF."""

import binascii
import re
from dataclasses import replace
from email.message import Message

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.core.table import all_text
from mineru_spark.formats import plain_text, registry
from mineru_spark.formats.finished_pages import FinishedPage, unpack
from mineru_spark.formats.mail import rtf
from mineru_spark.formats.mail.headers import decode
from mineru_spark.formats.members import Members, damage_reported, name_text
from mineru_spark.formats.reader import SplitRequest

TYPES = ("text/plain", "text/html", "text/rtf")
_META_CHARSET = re.compile(rb"""<meta[^<>]*charset=["']?([\w-]+)""", re.I)
# Scripts still send files so, with `uuencode | mail`.
_UUENCODED = re.compile(rb"^begin [0-7]{3,4} ([^\r\n]+)\r?\n((?:[ -`]*\r?\n)*+)end\r?$", re.MULTILINE)


def read(part: Message, data: bytes, members: Members, request: SplitRequest) -> FinishedPage:
    """Returns the page of one text part, whose bytes are `data`. A part that cannot be read gives the page's error.

    Files that are uuencoded in the text are added to `members`.
    """
    try:
        with damage_reported("The mail's text"):
            data = _without_files(data, members) if part.get_content_type() == "text/plain" else data
            return _page(part, data, request) if data.strip() else FinishedPage()
    except InputError as error:
        return FinishedPage(error=None if error.code == Code.EMPTY else Error.caught(error))


def joined(pages: list[FinishedPage]) -> FinishedPage:
    """Returns one page with the blocks of them all."""
    whole = FinishedPage()
    for page in pages:
        start = len(whole.blocks)
        whole.jpegs |= {start + position: jpeg for position, jpeg in page.jpegs.items()}
        whole.scans |= {start + position: scan for position, scan in page.scans.items()}
        whole.blocks += page.blocks
        whole.error = whole.error or page.error
    return whole


def merged(plain: FinishedPage, rich: FinishedPage) -> FinishedPage:
    """Returns the one of two forms of a text that has all the other's words, or else both."""
    if _words(plain) <= _words(rich) and rich.blocks and not (plain.error or plain.scans):
        return rich
    return plain if _words(rich) <= _words(plain) and not (rich.error or rich.scans) else joined([plain, rich])


def _words(page: FinishedPage) -> set[str]:
    texts = (all_text(each.content or "") if each.type == "table" else each.content or "" for each in page.blocks)
    # Outlook writes a link's target, in angle brackets, into the plain text alone.
    return set(re.findall(r"\w+", re.sub(r"<(?:https?|mailto|tel):[^<>]*>", "", " ".join(texts))))


def _without_files(text: bytes, members: Members) -> bytes:
    def moved(file: re.Match[bytes]) -> bytes:
        # A line's first character gives its count of bytes, and some programs pad the line beyond those.
        lines = (line[: 1 + (((line[0] - 32) % 64) * 4 + 2) // 3] for line in file[2].splitlines() if line)
        members.add(name_text(file[1], "cp1252"), b"".join(map(binascii.a2b_uu, lines)))
        return b""

    return _UUENCODED.sub(moved, text)


def _page(part: Message, data: bytes, request: SplitRequest) -> FinishedPage:
    kind, charset = part.get_content_type(), part.get_content_charset()
    if kind == "text/rtf":
        if (wrapped := rtf.wrapped_text(data := rtf.unpacked(data))) is None:
            found = registry.WORD.reader.split(data, "rtf", replace(request, page_range=None, wants_windows=True))
            return joined([page for window in found.windows for page in unpack(window.pdf)])
        kind, text = wrapped
    else:
        in_markup = _META_CHARSET.search(data) if kind == "text/html" and not charset else None
        text = decode(data, in_markup[1].decode() if in_markup else charset)
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "")
    if kind == "text/html":
        from mineru_spark.formats.web.html_reading import html_page

        return html_page(text, request)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return FinishedPage(plain_text.text_blocks(text))


def _unflowed(text: str, deletes_space: bool) -> str:
    """Joins the lines that the sender broke only to fit, which it marks with a space at their end (RFC 3676)."""
    pieces, open_quote = [], None
    for line in text.split("\n"):
        quote = line[: len(line) - len(line.lstrip(">"))]
        words = line[len(quote) :].removeprefix(" ")
        if quote != open_quote:
            pieces.append(f"\n{quote} " if quote else "\n")
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and deletes_space else words)
        open_quote = quote if flows else None
    return "".join(pieces)
