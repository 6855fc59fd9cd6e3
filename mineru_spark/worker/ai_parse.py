"""Databricks' `ai_parse_document`: its options as ours, and our document in the shape of its result."""

import math
from dataclasses import dataclass
from typing import Any

from mineru_spark.core.errors import UsageError
from mineru_spark.core.records import Block, Document, Error, PageRow

VERSION = "2.0"
_TYPES = {
    "paragraph_title": "section_header",
    "doc_title": "title",
    "table": "table",
    "image": "figure",
    "chart": "figure",
    "header": "page_header",
    "footer": "page_footer",
    "page_number": "page_number",
    **dict.fromkeys(["caption", "table_caption", "image_caption", "code_caption"], "caption"),
    **dict.fromkeys(["footnote", "page_footnote", "table_footnote", "image_footnote"], "footnote"),
}


@dataclass
class Box:
    """Where an element lies: its corners in points, and its page."""

    coord: list[int] | None
    page_id: int


@dataclass
class Element:
    """One block of the document."""

    id: int
    type: str
    content: str | None
    bbox: list[Box]
    description: str | None = None


@dataclass
class PageEntry:
    """One page of the document. We save no picture of it, so `image_uri` is null."""

    id: int
    image_uri: str | None = None


@dataclass
class Body:
    """The result's field `document`."""

    pages: list[PageEntry]
    elements: list[Element]


@dataclass
class ErrorStatus:
    """The error of one page, or of the whole file if `page_id` is null."""

    error_message: str
    page_id: int | None


@dataclass
class Metadata:
    """The file's SHA-256, and the version of the result's shape."""

    id: str | None
    version: str = VERSION


@dataclass
class Parsed:
    """The result of `ai_parse_document`."""

    document: Body
    error_status: list[ErrorStatus] | None
    metadata: Metadata


def as_our_options(given: dict[str, Any]) -> dict[str, Any]:
    """Translates that function's options to ours, which may be mixed in. Raises UsageError for one we lack."""
    options = dict(given)
    if (version := options.pop("version", VERSION)) not in (VERSION, float(VERSION)):
        raise UsageError(f"version is '{VERSION}', the only shape that is made here, not {version!r}.")
    if options.pop("imageOutputPath", None):
        raise UsageError("imageOutputPath is not taken, as SQL functions store nothing. Use parse with images=True.")
    if options.pop("descriptionElementTypes", None):
        raise UsageError(
            "descriptionElementTypes takes only '', as figures are not described here. "
            "Save them with parse(images=True), and give those files to ai_query."
        )
    if "pageRange" in options:
        options["page_range"] = options.pop("pageRange")
    return options


def to_result(document: Document) -> Parsed:
    """Returns a document in the shape of that function's result."""
    pages = {page.page_index: page for page in document.pages}
    blocks = (block for block in document.blocks if block.type not in ("list", "image_block"))
    elements = [
        Element(at, _type_of(block), block.content, [_box(block, pages[block.page_index])])
        for at, block in enumerate(blocks)
    ]
    statuses = None
    if document.error:
        by_page = [_status(page.error, page.page_index) for page in document.pages if page.error]
        statuses = by_page or [_status(document.error, None)]
    return Parsed(Body([PageEntry(index) for index in pages], elements), statuses, Metadata(document.content_sha256))


def _type_of(block: Block) -> str:
    if block.type == "title":
        return "title" if block.level == 1 else "section_header"
    return _TYPES.get(block.type, "text")


def _box(block: Block, page: PageRow) -> Box:
    if block.bbox is None or page.width is None or page.height is None:
        return Box(None, block.page_index)
    sides = (page.width, page.height) * 2
    return Box(
        [math.floor(share * side + 0.5) for share, side in zip(block.bbox, sides, strict=False)], block.page_index
    )


def _status(error: Error, page_index: int | None) -> ErrorStatus:
    return ErrorStatus(f"{error.code}: {error.message}", page_index)
