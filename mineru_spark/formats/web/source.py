"""Turns the bytes of an HTML or XHTML file into a tree."""

import json
import re
from contextlib import suppress

import turbohtml
from selectolax.lexbor import LexborHTMLParser
from turbohtml.detect import Detection, detect

from mineru_spark.formats import plain_text

# Without this hint of a Western reader, the "£" in a page that declares nothing is taken for the Polish "Ł".
_WESTERN = Detection(tld="uk")
# ISO-2022-JP changes to Japanese with this, and is valid as ASCII.
_ESCAPE = b"\x1b$B"
_XML_START = re.compile(r"\s*<\?xml\b")
_SELF_CLOSED = re.compile(r"""<(?!br\b)([A-Za-z][\w:.-]*+)((?:\s++[\w:.-]++\s*=\s*(?:"[^"<]*"|'[^'<]*'))*+)\s*/>""")


def parse(content: bytes, *, is_xhtml: bool = False) -> LexborHTMLParser:
    """Returns the tree that a browser builds. The parser of turbohtml is not used, since it flattens deep pages."""
    markup = decode(content)
    if is_xhtml or _XML_START.match(markup):  # HTML's rules would take all after <title/> for the title
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    return LexborHTMLParser(markup)


def decode(content: bytes) -> str:
    """Returns a page's text as a browser decodes it.

    An editor that saves a page in another encoding leaves its declaration. So valid Unicode is read as that whatever
    is declared, and a page that declares UTF-8 and has none is read as any text file is.
    """
    if _ESCAPE not in content:
        with suppress(UnicodeDecodeError):
            return content.decode(json.detect_encoding(content))
    page = turbohtml.parse(content, positions=False)
    if page.encoding == "UTF-8" and content.decode(errors="ignore").isascii():
        return plain_text.decode(content)
    is_declared = page.encoding_confidence == "certain"
    return content.decode(f"whatwg-{page.encoding}" if is_declared else detect(content, _WESTERN).codec or "utf-8")
