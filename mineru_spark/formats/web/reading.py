"""Web pages and EPUB books as a kind of file."""

import json
import re

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Split
from mineru_spark.formats.file_types import DEFAULT_EXTENSIONS
from mineru_spark.formats.finished_pages import FinishedPage, split_finished
from mineru_spark.formats.office.detection import office_type
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import choose_title

# Web sites export HTML under these names, since Word and Excel open it.
_EXPORTED_AS = ("xls", "xlsx", "doc", "docx", "rtf")
_START = r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<"
_HTML = re.compile(rf"{_START}(?:!doctype\s+html|html|head|body)\b")
_TABLE_FRAGMENT = re.compile(rf"{_START}(?:table|meta|style)[\s>]")
_ANY_FRAGMENT = re.compile(
    rf"{_START}(?:(?:!doctype\s+html|html|head|body|title|link|meta|style|script|table|div|p|h[1-6]|center|form|font|span"
    r"|b|br|strong|img)[\s>/])|[^<\0\n]{0,200}\s*(?:<br[ /]*>\s*)*<table[\s>]"
)
_TEXT_TAG = re.compile(rb"<(?:p|h[1-6]|table|li|div|pre)[\s>]", re.I)
_ERROR_TITLE = re.compile(
    r"<(?:title|h1|html|body)[^>]*>\s*(?:http\s+)?(?:error\W*)?"
    r"(?:[45][0-2]\d\b|(?:page )?not found|forbidden|access denied|error\s*<)",
    re.I,
)
_SAVED_PAGE = re.compile(rb"(?im)\A(?:\xef\xbb\xbf)?[\w-]+:(?s:.*)^content-type:\s*multipart/related")
_OF_A_MAIL = re.compile(rb"(?im)^(?:to|cc|bcc|received|message-id):|^from:(?!.*saved by).*@")
_HEAD_BYTES = 4096
_LOWEST_LEVEL = 6


def identify(content: bytes, extension: str) -> str | None:
    """Returns "epub", "mhtml" or "html", or None for any other file."""
    if office_type(content) == "epub":
        return "epub"
    if is_saved_page(content):
        return "mhtml"
    return "html" if _is_web_page(content, extension) else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file, and packs its pages into windows."""
    from mineru_spark.formats.web.epub import read_book

    pages, title = read_book(content, request) if file_type == "epub" else _read_page(content, file_type, request)
    headings = [block for page in pages for block in page.blocks if block.level]
    if any(block.level == 1 for block in headings[1:]):  # <h1> marks sections, and what is below it stays below
        for block in headings:
            block.level = min((block.level or 0) + 1, _LOWEST_LEVEL)
    choose_title(headings)
    return split_finished(pages, file_type, request, " ".join(title.split()) or None)


def is_saved_page(content: bytes) -> bool:
    """Whether the file is MHTML. It is written as a mail is, but to nobody."""
    headers = re.split(rb"\n\r?\n", content[:_HEAD_BYTES])[0]
    return bool(_SAVED_PAGE.search(headers)) and not _OF_A_MAIL.search(headers)


def _read_page(content: bytes, file_type: str, request: SplitRequest) -> tuple[list[FinishedPage], str]:
    """Returns a web page's one page and its title. A saved one has a further page for each of its frames."""
    from mineru_spark.formats.web.html_reading import page_of
    from mineru_spark.formats.web.mhtml import SavedPage
    from mineru_spark.formats.web.source import parse

    saved = SavedPage(content) if file_type == "mhtml" else None
    trees = saved.trees() if saved else [parse(content)]
    request.limits.check_pages(len(trees))
    if not trees or trees[0].css_first("frameset"):
        raise InputError(Code.EMPTY, "The page only has frames that show other files. Read those, or save it as PDF.")
    title = node.text() if (node := trees[0].css_first("title:not(svg title)")) else ""
    return [page_of(tree, request, saved.find if saved else None) for tree in trees], title


def _is_web_page(content: bytes, extension: str) -> bool:
    """Whether the file is HTML, and not an error or sign-in page that a server sent in a document's place."""
    encoding = json.detect_encoding(content)
    head = content[:_HEAD_BYTES].decode(encoding, "replace")
    if extension in ("html", "htm", "xhtml"):
        return "<" in head and not head.startswith("%PDF-") and "\0" not in head
    if extension in DEFAULT_EXTENSIONS or _ERROR_TITLE.search(head) or b"%PDF-" in content:
        return False
    if extension in _EXPORTED_AS and _ANY_FRAGMENT.match(head):
        return True
    # Markdown may start with a table in HTML.
    starts_so = _HTML.match(head) or (extension not in ("md", "txt") and _TABLE_FRAGMENT.match(head))
    return bool(starts_so and (encoding.startswith("utf-16") or _TEXT_TAG.search(content)))
