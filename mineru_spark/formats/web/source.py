"""Turns the bytes of an HTML or XHTML file into a tree."""

import json
import re
from contextlib import suppress

import webencodings
from selectolax.lexbor import LexborHTMLParser

from mineru_spark.formats import plain_text

# ISO-2022-JP changes to Japanese with this, and is valid as ASCII.
_ESCAPE = b"\x1b$B"
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_XML_START = re.compile(r"""\s*<\?xml\b(?:[^>]*?encoding=["']([\w:.-]+))?""")
_SELF_CLOSED = re.compile(r"""<(?!br\b)([A-Za-z][\w:.-]*+)((?:\s++[\w:.-]++\s*=\s*(?:"[^"<]*"|'[^'<]*'))*+)\s*/>""")
# Python's codecs of these names lack signs that browsers know, such as "①" and "€".
_WIDER = {"euc-jp": "euc_jis_2004", "gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}


def parse(content: bytes, *, is_xhtml: bool = False, charset: str | None = None) -> LexborHTMLParser:
    """Returns the tree that a browser builds. `charset` is the encoding that came with the page, if any."""
    markup = decode(content, charset)
    if is_xhtml or _XML_START.match(markup):  # HTML's rules would take all after <title/> for the title
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    return LexborHTMLParser(markup)


def decode(content: bytes, charset: str | None = None) -> str:
    """Returns a page's text, in the encoding that browsers mean by the name which it declares.

    An editor that saves a page in another encoding leaves its declaration. So valid Unicode is read as that whatever
    is declared, and a page that declares UTF-8 and has none, or declares nothing, is read as any text file is.
    """
    if _ESCAPE not in content:
        with suppress(UnicodeDecodeError):
            return content.decode(json.detect_encoding(content))
    declared = next(filter(None, map(webencodings.lookup, [charset or "", *_declared(content)])), None)
    if declared and not declared.name.startswith("utf") and not content.startswith(b"\xef\xbb\xbf"):
        if declared.name in _WIDER:
            return content.decode(_WIDER[declared.name], "replace")
        return str(webencodings.decode(content, declared)[0])
    text = content.decode(errors="replace")
    # A few stray bytes do not stop a browser.
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text if 2 * text.count("\ufffd") <= beyond_ascii else plain_text.decode(content)


def _declared(content: bytes) -> list[str]:
    """The names of encodings that a page gives, anywhere in it. The parser's own search ends after 1,024 bytes."""
    markup = content.decode("latin-1")
    tags = LexborHTMLParser(markup).css("meta[charset], meta[http-equiv=content-type i]")
    found = [*(_CHARSET.search(tag.html or "") for tag in tags), _XML_START.match(markup)]
    return [each[1] for each in found if each and each[1]]
