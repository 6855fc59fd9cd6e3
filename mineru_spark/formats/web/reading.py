"""Web pages and EPUB books as a kind of file."""

import codecs
import re

from mineru_spark.core.records import Split
from mineru_spark.formats.file_types import DEFAULT_EXTENSIONS
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.office.detection import office_type
from mineru_spark.formats.office.docvortex_reading import docvortex_pages
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import choose_title

_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype\s+html|html|head|body)\b", re.I | re.DOTALL)
_TEXT_TAG = re.compile(rb"<(?:p|h[1-6]|table|li|div|pre)[\s>]", re.I)
_ERROR_TITLE = re.compile(
    r"<(?:title|h1|html|body)[^>]*>\s*(?:http\s+)?(?:error\W*)?"
    r"(?:[45][0-2]\d\b|(?:page )?not found|forbidden|access denied|error\s*<)",
    re.I,
)
_HEAD_BYTES = 4096


def identify(content: bytes, extension: str) -> str | None:
    """Returns "epub" or "html", or None for any other file."""
    if office_type(content) == "epub":
        return "epub"
    return "html" if _is_web_page(content, extension) else None


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file, and packs its pages into windows."""
    content, title = _prepare_html(content) if file_type == "html" else (content, None)
    pages = docvortex_pages(content, file_type, request)
    choose_title([block for page in pages for block in page.blocks])
    return split_finished(pages, file_type, request, title)


def _is_web_page(content: bytes, extension: str) -> bool:
    """Whether the file is HTML, and not an error or sign-in page that a server sent in a document's place."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    head = content[:_HEAD_BYTES].decode("utf-16" if is_wide else "utf-8-sig", "replace")
    if extension in ("html", "htm", "xhtml"):
        return "<" in head and not head.startswith("%PDF-") and "\0" not in head
    is_in_place_of_one = extension in DEFAULT_EXTENSIONS or _ERROR_TITLE.search(head) or b"%PDF-" in content
    return bool(_HTML.match(head) and (is_wide or _TEXT_TAG.search(content))) and not is_in_place_of_one


def _prepare_html(content: bytes) -> tuple[bytes, str | None]:
    """Returns a web page rewritten for docvortex, and its title.

    Otherwise that reader would keep only what it takes for the main text, and give a second `h1` the level of an `h2`.
    """
    from bs4 import BeautifulSoup

    page = BeautifulSoup(content, "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for tag in page.find_all(["title", "meta"]):
        tag.decompose()
    for tag in page.find_all():
        if tag.name in ("article", "div", "main", "section"):
            tag.name = "address"  # a plain container too, but never taken for the main text
        elif tag.name in ("h1", "h2", "h3", "h4", "h5"):
            tag.name = f"h{int(tag.name[1]) + 1}"
        tag.attrs = {name: value for name, value in tag.attrs.items() if name not in ("role", "itemprop")}
    return page.encode("utf-8-sig"), title or None
