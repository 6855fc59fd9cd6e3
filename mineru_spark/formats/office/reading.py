"""An Office file as windows of finished pages."""

import io
from itertools import groupby
from typing import Any

from mineru_spark.core import ready_pages
from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.page_range import selected_pages
from mineru_spark.core.ready_pages import ReadyPage
from mineru_spark.core.records import Source, Split, Window
from mineru_spark.core.sections import section_number
from mineru_spark.formats.office.kinds import encrypted
from mineru_spark.formats.pdf.opening import FileLimits

_SHEETS, _SLIDES = ("xls", "xlsx", "ods"), ("ppt", "pptx", "odp")


def split_office(content: bytes, kind: str, page_range: str | None, limits: FileLimits, images: bool) -> Split:
    from mineru_spark.formats.office.blocks import Converter  # its libraries are of no use to a PDF

    content, title = _whole_page(content) if kind == "html" else (content, None)
    found = _entries(content, kind)
    limits.check_pages(len(found))
    converter = Converter(keeps_pictures=images, first_row_is_header=kind in _SHEETS)
    pages = list(map(converter.page, found))
    if not any(page.blocks for page in pages):
        raise InputError(Code.EMPTY, f"The {kind} file holds no text and no picture.")
    if not (wanted := selected_pages(page_range, len(pages))):
        raise InputError(Code.EMPTY, f"page_range {page_range!r} picks none of the file's {len(pages)} pages.")
    _choose_title(pages, kind)
    windows = []
    for _, group in groupby(wanted, lambda index: section_number(index, len(pages))):
        indexes = list(group)
        windows.append(Window(indexes[0], len(pages), indexes, ready_pages.packed(pages[indexes[0] : indexes[-1] + 1])))
    return Split(Source(page_count=len(pages), pages_wanted=len(wanted), title=title), windows)


def _entries(content: bytes, kind: str) -> list[list[dict[str, Any]]]:
    from docvortex.analyzers import native

    try:
        return getattr(native, f"{kind.title()}Model")().predict(io.BytesIO(content))
    except ValueError as error:
        # Each format has classes of its own for these, and none of them is public.
        names = " ".join(each.__name__ for each in type(error).__mro__)
        if "EncryptedError" in names:
            raise encrypted() from None
        raise InputError(Code.TOO_LARGE if "LimitError" in names else Code.CORRUPT, str(error)[:500]) from None


def _whole_page(content: bytes) -> tuple[bytes, str | None]:
    """The reader would keep only what it takes for the main text, and give a second `h1` the level of an `h2`."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(content, "lxml")
    title = " ".join(page.title.get_text().split()) if page.title else ""
    for tag in page.find_all(["title", "meta"]):
        tag.decompose()
    for tag in page.find_all():
        if tag.name in ("article", "div", "main", "section"):
            tag.name = "address"  # as plain a box, but no candidate
        elif tag.name in ("h1", "h2", "h3", "h4", "h5"):
            tag.name = f"h{int(tag.name[1]) + 1}"
        tag.attrs = {name: value for name, value in tag.attrs.items() if name not in ("role", "itemprop")}
    return page.encode("utf-8-sig"), title or None


def _choose_title(pages: list[ReadyPage], kind: str) -> None:
    """As in a PDF, the first heading is the title if none other has its rank. A deck's always is."""
    headings = [block for page in pages for block in page.blocks if block.level]
    if headings and kind not in _SHEETS:
        first, *others = headings
        is_title = kind in _SLIDES or all((each.level or 0) > (first.level or 0) for each in others)
        for each in headings:
            each.level = 1 if each is first and is_title else max(2, each.level or 0)
