"""Makes a page of a mail's texts, which are plain, HTML or RTF."""

import re
from dataclasses import replace
from email.message import Message

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Error
from mineru_spark.formats import plain_text, registry
from mineru_spark.formats.finished_pages import FinishedPage, unpack
from mineru_spark.formats.mail.headers import decode
from mineru_spark.formats.members import damage_reported
from mineru_spark.formats.reader import SplitRequest

TYPES = ("text/plain", "text/html", "text/rtf")


def read(part: Message, data: bytes, request: SplitRequest) -> FinishedPage:
    """Returns the page of one text part, whose bytes are `data`. A part that cannot be read gives the page's error."""
    try:
        with damage_reported("The mail's text"):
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


def _page(part: Message, data: bytes, request: SplitRequest) -> FinishedPage:
    if part.get_content_type() == "text/rtf":
        found = registry.WORD.reader.split(data, "rtf", replace(request, page_range=None, wants_windows=True))
        return joined([page for window in found.windows for page in unpack(window.pdf)])
    text = re.sub(r"\r\n?", "\n", decode(data, part.get_content_charset())).replace("\0", "")
    if part.get_content_type() == "text/html":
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
