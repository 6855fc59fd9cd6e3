"""Plain text files. A file is one page, whose blocks are its paragraphs."""

import codecs
import json
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, FormatReason
from mineru_spark.core.records import Block, Split
from mineru_spark.core.text.inline import escape_text, tidy_lines
from mineru_spark.formats.finished_pages import FinishedPage, split_finished
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import PLAIN_TEXT

_UNKNOWN_ENCODING = "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
# Programs name the standard, and write Windows' extension of it, with the euro sign among others.
_WIDER = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "big5": "cp950",
}
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\f")
_BEFORE_ITEM = re.compile(r"^(?=(?:[-•]|[0-9]{1,3}[.)]) )", re.MULTILINE)


def identify(content: bytes, extension: str) -> str | None:
    """Goes by the name alone, since nothing in the content tells a text from what a server sent in a PDF's place."""
    return extension if extension in PLAIN_TEXT.extensions else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file into one window."""
    page = FinishedPage(text_blocks(decode(content)), reason=FormatReason.TEXT_FILE)
    return split_finished([page], file_type, request)


def text_blocks(text: str) -> list[Block]:
    """Returns a block for each paragraph of a plain text."""
    return [Block(content=each, markdown=escape_text(each), source=BlockSource.TEXT) for each in _paragraphs(text)]


def wider_encoding(label: str) -> str:
    """Returns the codec for the encoding that a file names. Raises LookupError if there is none."""
    name = codecs.lookup(re.sub(r"^(?:x-|windows-(?=874))|(?<=8859-8)-i$", "", label.lower().strip())).name
    return _WIDER.get(name, name)


def decode(content: bytes) -> str:
    """Returns a file's text, with "\\n" for every line end. Raises InputError if its encoding is none that we read."""
    # It goes by a byte order mark, and gives UTF-8 where there is no sign of UTF-16 or UTF-32.
    encoding = json.detect_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        # Given a free choice, charset-normalizer misreads short texts, even valid UTF-8. So it judges one guess only.
        if encoding != "utf-8" or not (guess := from_bytes(content, cp_isolation=["cp1252"]).best()):
            raise InputError(Code.CORRUPT, _UNKNOWN_ENCODING) from None
        text = str(guess)
    if "\0" in text:
        raise InputError(Code.CORRUPT, "The file has NUL characters, so it is damaged or is not text.")
    return re.sub(r"\r\n?", "\n", text)


def _paragraphs(text: str) -> Iterator[str]:
    """Yields the runs of lines between blank ones. A run that is a list is parted into its items."""
    for run in _PARAGRAPH_BREAK.split(text):
        paragraph = tidy_lines(run).strip()
        parts = _BEFORE_ITEM.split(paragraph) if _BEFORE_ITEM.match(paragraph) else [paragraph]
        yield from filter(None, map(str.strip, parts))
