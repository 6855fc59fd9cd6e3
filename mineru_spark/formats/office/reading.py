"""Office files, HTML and EPUB as a kind of file. Each is read whole, into finished pages."""

import io
from typing import Any

from mineru_spark.core.errors import Code, InputError
from mineru_spark.core.records import Split
from mineru_spark.formats.finished_pages import split_finished
from mineru_spark.formats.office.detection import encrypted_error, identify
from mineru_spark.formats.reader import SplitRequest
from mineru_spark.formats.styled_blocks import choose_title

__all__ = ["identify", "split"]

_SHEETS, _SLIDES = ("xls", "xlsx", "ods"), ("ppt", "pptx", "odp")


def split(content: bytes, file_type: str, request: SplitRequest) -> Split:
    """Reads the whole file, and packs its pages into windows."""
    from mineru_spark.formats.office.blocks import Converter  # its libraries are of no use to other kinds

    content, title = _prepare_html(content) if file_type == "html" else (content, None)
    found = _entries(content, file_type)
    request.limits.check_pages(len(found))
    converter = Converter(keeps_pictures=request.keeps_pictures, first_row_is_header=file_type in _SHEETS)
    pages = list(map(converter.page, found))
    if file_type not in _SHEETS:
        choose_title([block for page in pages for block in page.blocks], always=file_type in _SLIDES)
    return split_finished(pages, file_type, request, title)


def _entries(content: bytes, file_type: str) -> list[list[dict[str, Any]]]:
    """Returns each page's entries from docvortex's reader for this type. Raises InputError if that refuses."""
    from docvortex.analyzers import native

    try:
        return getattr(native, f"{file_type.title()}Model")().predict(io.BytesIO(content))
    except ValueError as error:
        # Each format has classes of its own for these, and none of them is public.
        names = " ".join(each.__name__ for each in type(error).__mro__)
        if "EncryptedError" in names:
            raise encrypted_error() from None
        raise InputError(Code.TOO_LARGE if "LimitError" in names else Code.CORRUPT, str(error)[:500]) from None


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
