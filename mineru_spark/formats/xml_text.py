"""XML files, such as e-invoices. A file is one page with one block of code, which holds its text unchanged."""

import json
import re
from xml.parsers import expat

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.labels import BlockSource, FormatReason
from mineru_spark.core.records import Block, Split
from mineru_spark.formats.file_types import DEFAULT_EXTENSIONS
from mineru_spark.formats.finished_pages import FinishedPage, split_finished
from mineru_spark.formats.plain_text import wider_encoding
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.registry import MARKDOWN, PLAIN_TEXT

# Enough for the comment with a licence that many a file starts with.
_HEAD_BYTES = 1 << 16
_ROOT = re.compile(
    r"(?s)\s*+(?P<declared><\?xml\s)?(?(declared)[^>]*+>\s*+)"
    r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>\s*)*+"
    r"<(?:[\w.-]+:)?(?P<name>[^\W\d][\w.-]*+)(?P<attributes>[^>]*)"
)
_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
# Web pages, drawings and Office files, whose markup is not what people see of them.
_SHOWN_ROOTS = ("html", "svg")
_OFFICE_NAMESPACE = re.compile(
    r"schemas-microsoft-com:office:spreadsheet|/word/2003/wordml|/2006/xmlPackage|opendocument:xmlns:office"
)


def identify(content: bytes, extension: str) -> str | None:
    """Returns "xml" for a file that declares itself XML, has a namespace, or is named so and starts with a tag.

    What a server sent in a document's place is none.
    """
    if extension in (*DEFAULT_EXTENSIONS, *PLAIN_TEXT.extensions, *MARKDOWN.extensions):
        return None
    root = _ROOT.match(content[:_HEAD_BYTES].decode(json.detect_encoding(content), "replace"))
    if not root or root["name"].lower() in _SHOWN_ROOTS or _OFFICE_NAMESPACE.search(root["attributes"]):
        return None
    says_so = root["declared"] or "xmlns" in root["attributes"]
    return "xml" if extension == "xml" or (says_so and root["name"].lower() != "error") else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file into one window. Raises InputError if it is cut off or not well formed."""
    text = _decode(content).rstrip("\0")
    parser = expat.ParserCreate()
    # With this handler, entities are passed over, and not expanded.
    parser.DefaultHandler = lambda text: None
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(Code.CORRUPT, f"The XML is cut off or damaged: {error}.") from None
    block = Block(type="code", content=text, source=BlockSource.TEXT)
    return split_finished([FinishedPage([block], reason=FormatReason.XML)], file_type, request)


def _decode(content: bytes) -> str:
    """Goes by the byte order mark, or else by the declaration."""
    encoding: str = json.detect_encoding(content)
    try:
        if encoding == "utf-8" and (declared := _ENCODING.match(content)):
            # .NET declares UTF-16 in a text that is then saved as UTF-8. True UTF-16 would not have matched.
            encoding = re.sub(r"^utf-(?:16|32).*", "utf-8", wider_encoding(declared[1].decode()))
        return content.decode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(Code.CORRUPT, f"The XML is not in an encoding that it declares: {error}.") from None
